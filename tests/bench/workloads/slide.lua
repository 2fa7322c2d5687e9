-- 10,000 solid boxes slide among each other and the walls of a map, and turn when blocked.
-- Sizes and speeds are binary fractions, so that both sides reach the very same places.
local measure = require "measure"

local SIDE = 4 * math.floor(128 * math.sqrt(measure.scale))
local ACTORS, FRAMES, HALF = 10000 * measure.scale, 20, 0.375
local floor, min, max, huge = math.floor, math.min, math.max, math.huge

-- Returns the solid cells, by `y * SIDE + x`, and the movers.
local function make_scene()
  local random, solid, taken, movers = measure.random_source(), {}, {}, {}
  for cell = 0, SIDE * SIDE - 1 do
    local x, y = cell % SIDE, floor(cell / SIDE)
    solid[cell] = min(x, y) == 0 or max(x, y) == SIDE - 1 or random() % 100 < 15
  end
  local function speed()
    return (random() % 2 ^ 24 - 2 ^ 23) / 2 ^ 25
  end
  while #movers < ACTORS do
    local cell = random() % (SIDE * SIDE)
    if not solid[cell] and not taken[cell] then
      taken[cell] = true
      local x, y = cell % SIDE + 0.5, floor(cell / SIDE) + 0.5
      movers[#movers + 1] = { x = x, y = y, dx = speed(), dy = speed() }
    end
  end
  return solid, movers
end

-- `bodies` is beside `movers`.
local function time_slides(movers, bodies, slide, position, rest)
  local seconds = measure.repeated(function()
    for _ = 1, FRAMES do
      for i = 1, ACTORS do
        local mover = movers[i]
        if slide(bodies[i], mover.dx, mover.dy) then
          mover.dx, mover.dy = -mover.dy, mover.dx
        end
      end
    end
  end, rest)
  local sum = 0
  for _, body in ipairs(bodies) do
    local x, y = position(body)
    sum = sum + floor(x * 1024) + 3 * floor(y * 1024)
  end
  return seconds / FRAMES, sum
end

local function run_keel()
  local solid, movers = make_scene()
  local map, actors = keel.tilemap.new { name = "walls", size = 1, solid = { 1 } }, {}
  for cell = 0, SIDE * SIDE - 1 do
    if solid[cell] then
      map:set(cell % SIDE, floor(cell / SIDE), 1)
    end
  end
  local shape = { box = { 2 * HALF, 2 * HALF } }
  for i, mover in ipairs(movers) do
    actors[i] = keel.world.spawn { position = { mover.x, mover.y }, shape = shape, solid = true }
  end
  -- All the runs in one frame could pass its limit of CPU time.
  return time_slides(movers, actors, actors[1].slide, actors[1].position, keel.task.wait)
end

local function cross_slab(from, by, half)
  if by == 0 then
    return math.abs(from) < half and -huge or huge, huge
  end
  local a, b = (-half - from) / by, (half - from) / by
  return min(a, b), max(a, b)
end

-- Swept boxes, with the actors in a uniform grid of linked lists.
local function run_peer()
  local BUCKET = 4
  local solid, movers = make_scene()
  local buckets, first = {}, { time = 1, is_on_x = false, edge = 0 }
  for index = 0, SIDE * SIDE / BUCKET do
    buckets[index] = { next = false }
  end

  local function file(body)
    local bucket = buckets[floor(body.y / BUCKET) * (SIDE / BUCKET) + floor(body.x / BUCKET)]
    local before = body.bucket
    if bucket ~= before then
      if before then
        while before.next ~= body do
          before = before.next
        end
        before.next = body.next
      end
      body.bucket, body.next, bucket.next = bucket, bucket.next, body
    end
  end

  local function meet(body, dx, dy, x, y, half)
    local enter_x, leave_x = cross_slab(body.x - x, dx, half)
    local enter_y, leave_y = cross_slab(body.y - y, dy, half)
    local time = max(enter_x, enter_y)
    -- Corner to corner, it keeps its faster axis, unless a side is met at the same time.
    local is_corner = enter_x == enter_y
    local is_first = time < first.time or time == first.time and not is_corner
    if time >= 0 and is_first and time < min(leave_x, leave_y) then
      first.time = time
      first.is_on_x = enter_x > enter_y or is_corner and math.abs(dx) < math.abs(dy)
      if first.is_on_x then
        first.edge = dx > 0 and x - half or x + half
      else
        first.edge = dy > 0 and y - half or y + half
      end
    end
  end

  local function sweep(body, dx, dy)
    local left, right = body.x + min(dx, 0) - HALF, body.x + max(dx, 0) + HALF
    local low, high = body.y + min(dy, 0) - HALF, body.y + max(dy, 0) + HALF
    first.time = 1
    for y = floor(low), floor(high) do
      for x = floor(left), floor(right) do
        if solid[y * SIDE + x] then
          meet(body, dx, dy, x + 0.5, y + 0.5, HALF + 0.5)
        end
      end
    end
    for y = floor((low - HALF) / BUCKET), floor((high + HALF) / BUCKET) do
      for x = floor((left - HALF) / BUCKET), floor((right + HALF) / BUCKET) do
        local other = buckets[y * (SIDE / BUCKET) + x].next
        while other do
          if other ~= body then
            meet(body, dx, dy, other.x, other.y, 2 * HALF)
          end
          other = other.next
        end
      end
    end
    return first.time < 1
  end

  local function slide(body, dx, dy)
    local x, y, is_blocked = body.x + dx, body.y + dy, false
    while sweep(body, dx, dy) do
      if first.is_on_x then
        x, body.x, body.y = first.edge, first.edge, body.y + dy * first.time
      else
        y, body.x, body.y = first.edge, body.x + dx * first.time, first.edge
      end
      dx, dy, is_blocked = x - body.x, y - body.y, true
    end
    body.x, body.y = x, y
    file(body)
    return is_blocked
  end

  for _, mover in ipairs(movers) do
    file(mover)
  end
  return time_slides(movers, movers, slide, function(body)
    return body.x, body.y
  end)
end

return {
  title = "10,000 actors slide",
  must_reach = 2,
  aim = 2,
  grows = "whole",
  keel = { host = "keel", run = run_keel },
  peer = { host = "luajit", name = "LuaJIT", run = run_peer },
}
