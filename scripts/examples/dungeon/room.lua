-- The one room prefab that the whole dungeon is built from. It has a wall and a doorway on every
-- side, and each room switches on the ones that it needs.
local maze = require "maze"
local prefab = require "keel.prefab"
require "scenery"
require "slime"
require "treasure"

local SLIME_CORNERS = { { 3.5, -3.5 }, { -3.5, 3.5 }, { 3.5, 3.5 }, { -3.5, -3.5 } }

local room = { SIZE = 12, MOST_SLIMES = #SLIME_CORNERS }

local DOOR_WIDTH = 2
local EDGE = (room.SIZE - 1) / 2
local JAMB_LENGTH = (room.SIZE - DOOR_WIDTH) // 2

--- A strip one unit thick along a side of the room.
---@param component string
---@param side dungeon.Side
---@param length number
---@param offset number of its middle from the side's
---@return table
local function strip(component, side, length, offset)
  local is_upright = side.x ~= 0
  local size = { width = is_upright and 1 or length, height = is_upright and length or 1 }
  return {
    position = { side.x * EDGE + side.y * offset, side.y * EDGE + side.x * offset },
    components = { [component] = size },
    shape = component == "Door" and { box = { size.width, size.height } } or nil,
    solid = component == "Door",
    net = component == "Door" and {} or nil,
  }
end

prefab.define("torch", { components = { Torch = {} } })

local groups = {}
local children = {
  chest = { prefab = "chest" },
  exit = { prefab = "exit" },
  torch_left = { prefab = "torch", position = { -3.5, -EDGE } },
  torch_right = { prefab = "torch", position = { 3.5, -EDGE } },
}
for index, corner in ipairs(SLIME_CORNERS) do
  children["slime_" .. index] = { prefab = "slime", position = corner }
end
for _, side in ipairs(maze.SIDES) do
  local jamb_offset = (DOOR_WIDTH + JAMB_LENGTH) / 2
  children["wall_" .. side.name] = strip("Wall", side, room.SIZE, 0)
  children["door_" .. side.name] = strip("Door", side, DOOR_WIDTH, 0)
  children["jamb_" .. side.name .. "_a"] = strip("Wall", side, JAMB_LENGTH, -jamb_offset)
  children["jamb_" .. side.name .. "_b"] = strip("Wall", side, JAMB_LENGTH, jamb_offset)
  groups["open_" .. side.name] = {
    elements = { "door_" .. side.name },
    include = { "jamb_" .. side.name .. "_*" },
  }
end
prefab.define("room", {
  components = { Room = { width = room.SIZE, height = room.SIZE } },
  children = children,
  groups = groups,
  net = { cull_distance = 3 * room.SIZE },
})

return room
