-- The one room prefab that the whole dungeon is built from. It has a wall and a doorway on every
-- side, and each room switches on the ones that it needs.
local prefab = require "keel.prefab"
require "scenery"
require "slime"

local room = { SIZE = 12 }

---@class dungeon.Side
---@field name string
---@field x integer towards the next room
---@field y integer

---@type dungeon.Side[]
room.SIDES = {
  { name = "north", x = 0, y = -1 },
  { name = "east", x = 1, y = 0 },
  { name = "south", x = 0, y = 1 },
  { name = "west", x = -1, y = 0 },
}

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

prefab.define("chest", { shape = { box = { 1, 1 } }, components = { Loot = {} }, net = {} })
prefab.define("torch", { components = { Torch = {} } })

local groups = {}
local children = {
  chest = { prefab = "chest" },
  slime = { prefab = "slime", position = { -3.5, 3.5 } },
  torch_left = { prefab = "torch", position = { -3.5, -EDGE } },
  torch_right = { prefab = "torch", position = { 3.5, -EDGE } },
}
for _, side in ipairs(room.SIDES) do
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
