-- An endless dungeon, of which only the rooms near the hero are in memory.
local grid = require "keel.grid"

---@class dungeon.Map
---@field package streamer keel.Streamer
---@field package rooms table<string, dungeon.Room>
---@field count integer how many rooms are in memory
local Map = { ROOM_SIZE = 12 }
Map.__index = Map

---@param cx integer
---@param cy integer
---@return string
local function key_of(cx, cy)
  return cx .. "," .. cy
end

---@param kinds dungeon.Room[] what a room can be
---@param sight number
---@return dungeon.Map
function Map.new(kinds, sight)
  local map = setmetatable({ rooms = {}, count = 0 }, Map)
  map.streamer = grid.streamer {
    size = Map.ROOM_SIZE,
    radius = sight,
    slack = Map.ROOM_SIZE / 2,
    on_enter = function(cx, cy)
      -- A cell's random number never changes, so a room is the same when the hero comes back.
      map.rooms[key_of(cx, cy)] = kinds[1 + math.floor(grid.random(cx, cy) * #kinds)]
      map.count = map.count + 1
    end,
    on_leave = function(cx, cy)
      map.rooms[key_of(cx, cy)] = nil
      map.count = map.count - 1
    end,
  }
  return map
end

---@param x number
---@param y number
function Map:follow(x, y)
  self.streamer:set_focus("hero", x, y)
end

---@param cx integer
---@param cy integer
---@return dungeon.Room?
function Map:room(cx, cy)
  return self.rooms[key_of(cx, cy)]
end

return Map
