-- What the spatial workloads share: a crowd on a square, in Keel and in the peer's spatial hash.
local measure = require "measure"

local CELL = 100
local SIDE = CELL * math.floor(100 * math.sqrt(measure.scale)) -- a larger crowd is as dense
local MARGIN = 4 -- cells around the square, farther than anyone walks or looks
local COLUMNS = SIDE / CELL + 2 * MARGIN
local floor = math.floor

local crowd = { RADIUS = 100, CELL = CELL, MARGIN = MARGIN, COLUMNS = COLUMNS }

-- Returns a function that draws numbers in [0, limit), by default across the square.
function crowd.coordinates()
  local random = measure.random_source()
  return function(limit)
    return random() % ((limit or SIDE) * 16) / 16
  end
end

-- Two lists, of x and of y.
function crowd.points(count, coordinate)
  local xs, ys = {}, {}
  for i = 1, count do
    xs[i] = coordinate()
    ys[i] = coordinate()
  end
  return xs, ys
end

function crowd.spawn(xs, ys)
  local actors = {}
  for i = 1, #xs do
    actors[i] = keel.world.spawn { position = { xs[i], ys[i] } }
  end
  return actors
end

-- The peer, as a Lua game would write it: objects are tables, and cells are lists of them. It knows
-- the bounds of the world, and its cells are as large as the radius.
local function file(cells, object)
  local cx, cy = floor(object.x / CELL), floor(object.y / CELL)
  local cell = cells[(cy + MARGIN) * COLUMNS + cx + MARGIN + 1]
  local place = #cell + 1
  cell[place] = object
  object.cell, object.place, object.left, object.bottom = cell, place, cx * CELL, cy * CELL
end

-- Returns the cells and the objects.
function crowd.hash(xs, ys)
  local cells, objects = {}, {}
  for i = 1, COLUMNS * COLUMNS do
    cells[i] = {}
  end
  for i = 1, #xs do
    objects[i] =
      { x = xs[i], y = ys[i], vx = 0, vy = 0, cell = false, place = 0, left = 0, bottom = 0 }
    file(cells, objects[i])
  end
  return cells, objects
end

function crowd.move(cells, object, x, y)
  object.x, object.y = x, y
  local dx, dy = x - object.left, y - object.bottom
  if dx < 0 or dy < 0 or dx >= CELL or dy >= CELL then
    local cell, place = object.cell, object.place
    local count = #cell
    local last = cell[count]
    cell[place], last.place = last, place
    cell[count] = nil
    file(cells, object)
  end
end

function crowd.query(cells, x, y, radius, found)
  local reach, count = radius * radius, 0
  local first, last = floor((x - radius) / CELL), floor((x + radius) / CELL)
  for cy = floor((y - radius) / CELL), floor((y + radius) / CELL) do
    local row = (cy + MARGIN) * COLUMNS + MARGIN + 1
    for index = row + first, row + last do
      local cell = cells[index]
      for i = 1, #cell do
        local object = cell[i]
        local dx, dy = object.x - x, object.y - y
        if dx * dx + dy * dy <= reach then
          count = count + 1
          found[count] = object
        end
      end
    end
  end
  return count
end

-- The peer's side of W1r and W1b: it adds up the `x` of the hits around every point.
function crowd.sum_hits(xs, ys, cells)
  local query, radius, found, sum = crowd.query, crowd.RADIUS, {}, 0
  for i = 1, #xs do
    for hit = 1, query(cells, xs[i], ys[i], radius, found) do
      sum = sum + found[hit].x
    end
  end
  return sum * 16
end

local function new_ffi_grid(xs, ys)
  return require("ffi_grid").new(xs, ys)
end

-- A workload of 20,000 queries among 100,000 actors. `keel(xs, ys, actors)` and
-- `peer(xs, ys, cells, objects)` each make one at every point, and return a checksum. So does
-- `second_peer(xs, ys, grid)`, if there is one.
function crowd.query_workload(workload)
  local function timed(build, work)
    return function()
      local coordinate = crowd.coordinates()
      local built = { build(crowd.points(100000 * measure.scale, coordinate)) }
      local xs, ys = crowd.points(20000, coordinate)
      local seconds, checksum = measure.repeated(function()
        return work(xs, ys, built[1], built[2])
      end)
      return seconds / #xs, checksum
    end
  end
  workload.keel = { host = "keel", run = timed(crowd.spawn, workload.keel) }
  workload.peer =
    { host = "luajit", name = "Spatial hash on LuaJIT", run = timed(crowd.hash, workload.peer) }
  if workload.second_peer then
    local run = timed(new_ffi_grid, workload.second_peer)
    workload.second_peer = { host = "luajit", name = "FFI grid on LuaJIT", aim = 1, run = run }
  end
  workload.grows = "each"
  return workload
end

return crowd
