-- The plan of an endless floor. It is worked out from a seed, cell by cell, and never stored.
local grid = require "keel.grid"

local EXTRA_DOOR_CHANCE = 0.3
local QUESTIONS = { way_out = 0, extra_door = 1, kind = 2, relic = 3 }

local maze = {}

---@class dungeon.Side
---@field name string
---@field x integer towards the next room
---@field y integer

---@type dungeon.Side[]
maze.SIDES = {
  { name = "north", x = 0, y = -1 },
  { name = "east", x = 1, y = 0 },
  { name = "south", x = 0, y = 1 },
  { name = "west", x = -1, y = 0 },
}

--- A number from 0 up to 1, always the same for one question about one room.
---@param seed integer
---@param cx integer
---@param cy integer
---@param question "way_out"|"extra_door"|"kind"|"relic"
---@return number
function maze.roll(seed, cx, cy, question)
  return grid.random(cx, cy, seed << 8 | QUESTIONS[question])
end

--- Every room opens to the north or to the east, so there is always a way on.
---@param seed integer
---@param cx integer
---@param cy integer
---@return dungeon.Side
local function way_out(seed, cx, cy)
  local north, east = table.unpack(maze.SIDES)
  return maze.roll(seed, cx, cy, "way_out") < 0.5 and east or north
end

--- Both rooms at a door ask the same cell, and so agree.
---@param seed integer
---@param cx integer
---@param cy integer
---@param side dungeon.Side
---@return boolean
function maze.has_door(seed, cx, cy, side)
  if side.name == "south" or side.name == "west" then
    cx, cy = cx + side.x, cy + side.y
  end
  local is_way_out = (way_out(seed, cx, cy).x ~= 0) == (side.x ~= 0)
  return is_way_out or maze.roll(seed, cx, cy, "extra_door") < EXTRA_DOOR_CHANCE
end

--- The room that lies so many ways out from the entrance, and so can always be reached.
---@param seed integer
---@param rooms integer
---@return integer cx, integer cy
function maze.along(seed, rooms)
  local cx, cy = 0, 0
  for _ = 1, rooms do
    local side = way_out(seed, cx, cy)
    cx, cy = cx + side.x, cy + side.y
  end
  return cx, cy
end

return maze
