-- Paths between random cells of a walled 512 by 512 map, half of them with diagonal steps.
local measure = require "measure"

local SIDE = math.floor(512 * math.sqrt(measure.scale))
local WALLS, PATHS = 5000 * measure.scale, 40
local ROOT_TWO = math.sqrt(2)

-- Cell (x, y) is at y * SIDE + x + 1.
local function make_solids(random)
  local solids = {}
  for y = 0, SIDE - 1 do
    for x = 0, SIDE - 1 do
      solids[y * SIDE + x + 1] = x == 0 or y == 0 or x == SIDE - 1 or y == SIDE - 1
    end
  end
  for _ = 1, WALLS do
    local x, y = random() % (SIDE - 16), random() % (SIDE - 16)
    local stride = random() % 2 == 0 and 1 or SIDE
    for along = 0, 2 + random() % 12 do
      solids[y * SIDE + x + 1 + along * stride] = true
    end
  end
  return solids
end

local function free_cell(random, solids)
  while true do
    local x, y = random() % SIDE, random() % SIDE
    if not solids[y * SIDE + x + 1] then
      return x, y
    end
  end
end

-- Shortest paths may differ, but all have as many straight steps, and as many diagonal ones.
local function length_checksum(path)
  local sum = 0
  for i = 2, #path do
    local is_diagonal = path[i].x ~= path[i - 1].x and path[i].y ~= path[i - 1].y
    sum = sum + (is_diagonal and 100000 or 1)
  end
  return sum
end

-- `make_finder(solids)` gives a function of (ax, ay, bx, by, diagonal).
local function time_a_path(make_finder)
  local random = measure.random_source()
  local solids = make_solids(random)
  local find, trips = make_finder(solids), {}
  for i = 1, PATHS do
    local ax, ay = free_cell(random, solids)
    trips[i] = { ax, ay, free_cell(random, solids) }
  end
  local seconds, checksum = measure.repeated(function()
    local sum = 0
    for i, trip in ipairs(trips) do
      sum = sum + length_checksum(find(trip[1], trip[2], trip[3], trip[4], i % 2 == 0) or {})
    end
    return sum
  end)
  return seconds / PATHS, checksum
end

local function keel_finder(solids)
  local map = keel.tilemap.new { name = "paths", size = 1, solid = { 1 } }
  for index, is_solid in ipairs(solids) do
    if is_solid then
      map:set((index - 1) % SIDE, math.floor((index - 1) / SIDE), 1)
    end
  end
  local max_cells = math.min(SIDE * SIDE, 1000000)
  return function(ax, ay, bx, by, diagonal)
    return map:path(ax, ay, bx, by, { diagonal = diagonal, max_cells = max_cells })
  end
end

local function heap_add(heap, key, cell)
  local keys, cells, place = heap.keys, heap.cells, heap.count + 1
  heap.count = place
  while place > 1 do
    local parent = math.floor(place / 2)
    if keys[parent] <= key then
      break
    end
    keys[place], cells[place] = keys[parent], cells[parent]
    place = parent
  end
  keys[place], cells[place] = key, cell
end

local function heap_take(heap)
  local keys, cells, count = heap.keys, heap.cells, heap.count - 1
  local first, key, cell = cells[1], keys[count + 1], cells[count + 1]
  local place, child = 1, 2
  heap.count = count
  while child <= count do
    if child < count and keys[child + 1] < keys[child] then
      child = child + 1
    end
    if keys[child] >= key then
      break
    end
    keys[place], cells[place] = keys[child], cells[child]
    place, child = child, child + child
  end
  keys[place], cells[place] = key, cell
  return first
end

local STEP_X, STEP_Y = { 1, -1, 0, 0, 1, -1, 1, -1 }, { 0, 0, 1, -1, 1, 1, -1, -1 }
local TIE_BREAK = 1 + 1e-9 -- of equal estimates, the one nearer the goal comes first

local function trace_back(parents, cell)
  local path = {}
  while cell ~= 0 do
    path[#path + 1] = { x = (cell - 1) % SIDE, y = math.floor((cell - 1) / SIDE) }
    cell = parents[cell]
  end
  for i = 1, math.floor(#path / 2) do
    path[i], path[#path + 1 - i] = path[#path + 1 - i], path[i]
  end
  return path
end

-- Flat arrays, which a stamp for each search saves clearing.
local function heap_finder(solids)
  local costs, parents, seen, closed, stamp = {}, {}, {}, {}, 0
  local heap = { keys = {}, cells = {}, count = 0 }
  for cell = 1, SIDE * SIDE do
    costs[cell], parents[cell], seen[cell], closed[cell] = 0, 0, 0, 0
  end

  local function expand(cell, bx, by, diagonal)
    local x, y = (cell - 1) % SIDE, math.floor((cell - 1) / SIDE)
    local saving = diagonal and 2 - ROOT_TWO or 0
    for step = 1, diagonal and 8 or 4 do
      local dx, dy = STEP_X[step], STEP_Y[step]
      local to, cost = cell + dy * SIDE + dx, costs[cell] + (step > 4 and ROOT_TWO or 1)
      local is_free = not (solids[to] or step > 4 and (solids[to - dx] or solids[cell + dx]))
      if is_free and (seen[to] ~= stamp or cost < costs[to]) then
        local across, down = math.abs(x + dx - bx), math.abs(y + dy - by)
        costs[to], parents[to], seen[to] = cost, cell, stamp
        heap_add(heap, cost + (across + down - saving * math.min(across, down)) * TIE_BREAK, to)
      end
    end
  end

  return function(ax, ay, bx, by, diagonal)
    local start, goal = ay * SIDE + ax + 1, by * SIDE + bx + 1
    stamp, heap.count = stamp + 1, 0
    costs[start], parents[start], seen[start] = 0, 0, stamp
    heap_add(heap, 0, start)
    while heap.count > 0 do
      local cell = heap_take(heap)
      if cell == goal then
        return trace_back(parents, goal)
      elseif closed[cell] ~= stamp then
        closed[cell] = stamp
        expand(cell, bx, by, diagonal)
      end
    end
  end
end

return {
  title = "A path on a 512 by 512 map",
  must_reach = 2,
  aim = 4,
  grows = "whole",
  keel = {
    host = "keel",
    run = function()
      return time_a_path(keel_finder)
    end,
  },
  peer = {
    host = "luajit",
    name = "A* on LuaJIT",
    run = function()
      return time_a_path(heap_finder)
    end,
  },
}
