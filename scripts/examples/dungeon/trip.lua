-- The hero's walk from room to room.
local Map = require "map"
local grid = require "keel.grid"
local messages = require "keel.messages"
local options = require "options"
local task = require "keel.task"

local trip = {}

---@param map dungeon.Map
---@param from { x: integer, y: integer }
---@param to { x: integer, y: integer }
local function walk(map, from, to)
  local x, y = grid.cell_center(from.x, from.y, Map.ROOM_SIZE)
  local walked = 0.0
  while walked < Map.ROOM_SIZE do
    walked = math.min(Map.ROOM_SIZE, walked + options.exploring.speed * task.wait())
    map:follow(x + (to.x - from.x) * walked, y + (to.y - from.y) * walked)
  end
end

--- Walks until the trip is over, and sends Dungeon.Room.Entered for each room.
---@param map dungeon.Map
---@return integer gold
function trip.run(map)
  local cell, gold = { x = 0, y = 0 }, 0
  for _ = 1, options.exploring.rooms do
    local next_cell = math.random(2) == 1 and { x = cell.x + 1, y = cell.y }
      or { x = cell.x, y = cell.y - 1 }
    walk(map, cell, next_cell)
    cell = next_cell
    local room = assert(map:room(cell.x, cell.y))
    gold = gold + room.gold
    messages.send("Dungeon.Room.Entered", { room = room, cell = cell, in_memory = map.count })
  end
  return gold
end

return trip
