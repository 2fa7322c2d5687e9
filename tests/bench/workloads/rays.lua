-- Rays between random points of a 512 by 512 map of rooms with doorways and scattered walls.
local measure = require "measure"

local SIDE = math.floor(512 * math.sqrt(measure.scale))
local ROOM, DOORWAY, SCATTERED, RAYS = 64, 8, 1000 * measure.scale, 50000
local abs, floor = math.abs, math.floor

local function build_walls(random, add)
  for line = 0, SIDE - 1, ROOM do
    for along = 0, SIDE - 1 do
      if along % ROOM < ROOM - DOORWAY then
        add(line, along)
        add(along, line)
      end
    end
  end
  for _ = 1, SCATTERED do
    local x = random() % SIDE
    add(x, random() % SIDE)
  end
end

local function time_rays(random, raycast)
  local ends = {}
  for i = 1, RAYS * 4 do
    ends[i] = random() / 2147483647 * SIDE
  end
  local seconds, checksum = measure.repeated(function()
    local sum = 0
    for i = 1, RAYS * 4, 4 do
      local x, y = raycast(ends[i], ends[i + 1], ends[i + 2], ends[i + 3])
      if x then
        sum = sum + x + y
      end
    end
    return floor(sum)
  end)
  return seconds / RAYS, checksum
end

-- Amanatides and Woo's walk, over a flat array.
local function walk(solid, x1, y1, x2, y2)
  local dx, dy = x2 - x1, y2 - y1
  local x, y = floor(x1), floor(y1)
  local step_x, step_y = dx < 0 and -1 or 1, dy < 0 and -SIDE or SIDE
  local each_x, each_y = 1 / abs(dx), 1 / abs(dy)
  local next_x = (dx < 0 and x1 - x or x + 1 - x1) * each_x
  local next_y = (dy < 0 and y1 - y or y + 1 - y1) * each_y
  local cell, fraction = y * SIDE + x + 1, 0
  while fraction <= 1 do
    if solid[cell] then
      return x1 + dx * fraction, y1 + dy * fraction
    elseif next_x < next_y then
      cell, fraction, next_x = cell + step_x, next_x, next_x + each_x
    else
      cell, fraction, next_y = cell + step_y, next_y, next_y + each_y
    end
  end
end

local function run_keel()
  local random = measure.random_source()
  local map = keel.tilemap.new { name = "walls", size = 1, solid = { 1 } }
  build_walls(random, function(x, y)
    map:set(x, y, 1)
  end)
  return time_rays(random, keel.world.raycast)
end

local function run_peer()
  local random, solid = measure.random_source(), {}
  for cell = 1, SIDE * SIDE do
    solid[cell] = false
  end
  build_walls(random, function(x, y)
    solid[y * SIDE + x + 1] = true
  end)
  return time_rays(random, function(x1, y1, x2, y2)
    return walk(solid, x1, y1, x2, y2)
  end)
end

return {
  title = "A ray across a tile map",
  must_reach = 2,
  aim = 3,
  grows = "each",
  keel = { host = "keel", run = run_keel },
  peer = { host = "luajit", name = "Grid walk on LuaJIT", run = run_peer },
}
