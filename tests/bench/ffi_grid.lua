-- The fastest peer that we could write for the spatial workloads: flat C arrays on LuaJIT, sorted
-- by cell after every move. It knows the bounds, the radius and the number of objects.
local bit = require "bit"
local crowd = require "crowd"
local ffi = require "ffi"

local CELL, MARGIN, COLUMNS = crowd.CELL, crowd.MARGIN, crowd.COLUMNS
local CELLS, PER_CELL, ORIGIN = COLUMNS * COLUMNS, 1 / CELL, MARGIN * COLUMNS + MARGIN
local floor, rshift = math.floor, bit.rshift

local ffi_grid = {}

-- A counting sort. `starts[cell]` ends as the place of the cell's first entry.
local function sort(grid)
  local bodies, cells, starts, entries = grid.bodies, grid.cells, grid.starts, grid.entries
  ffi.fill(starts, ffi.sizeof(starts))
  for i = 1, grid.count do
    local cell = floor(bodies[i].y * PER_CELL) * COLUMNS + floor(bodies[i].x * PER_CELL) + ORIGIN
    cells[i], starts[cell] = cell, starts[cell] + 1
  end
  local total = 0
  for cell = 0, CELLS do
    total = total + starts[cell]
    starts[cell] = total
  end
  for i = 1, grid.count do
    local place = starts[cells[i]] - 1
    starts[cells[i]] = place
    entries[place].x, entries[place].y, grid.ids[place] = bodies[i].x, bodies[i].y, i
  end
end

-- The velocities are optional.
function ffi_grid.new(xs, ys, vxs, vys)
  local count = #xs
  local grid = {
    count = count,
    objects = {},
    bodies = ffi.new("struct { double x, y, vx, vy; }[?]", count + 1),
    entries = ffi.new("struct { double x, y; }[?]", count),
    ids = ffi.new("int[?]", count),
    cells = ffi.new("int[?]", count + 1),
    hits = ffi.new("int[?]", count + 1),
    starts = ffi.new("int[?]", CELLS + 1),
  }
  for i = 1, count do
    grid.bodies[i] = { xs[i], ys[i], vxs and vxs[i] or 0, vys and vys[i] or 0 }
    grid.objects[i] = {}
  end
  sort(grid)
  return grid
end

function ffi_grid.advance(grid, seconds)
  for i = 1, grid.count do
    local body = grid.bodies[i]
    body.x, body.y = body.x + body.vx * seconds, body.y + body.vy * seconds
  end
  sort(grid)
end

-- The cells of a row lie together. Each entry is written and only hits are counted, by the sign of
-- what is left of the reach, as a branch there would be mispredicted and leave the trace.
function ffi_grid.query(grid, x, y, radius, found)
  local entries, ids, starts, hits = grid.entries, grid.ids, grid.starts, grid.hits
  local first, last = floor((x - radius) * PER_CELL), floor((x + radius) * PER_CELL)
  local reach, count = radius * radius, 0
  for cy = floor((y - radius) * PER_CELL), floor((y + radius) * PER_CELL) do
    local row = cy * COLUMNS + ORIGIN
    for place = starts[row + first], starts[row + last + 1] - 1 do
      local dx, dy = entries[place].x - x, entries[place].y - y
      hits[count] = ids[place]
      count = count + 1 - rshift(floor(reach - (dx * dx + dy * dy)), 31)
    end
  end
  local objects = grid.objects
  for i = 1, count do
    found[i] = objects[hits[i - 1]]
  end
  return count
end

return ffi_grid
