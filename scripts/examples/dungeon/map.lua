-- An endless dungeon. Only the rooms near a hero are actors; those that were left last wait as
-- snapshots in keel.storage, and older ones are built anew, with their gold and their slime.
local grid = require "keel.grid"
local room = require "room"
local world = require "keel.world"

local EXTRA_DOOR_CHANCE = 0.3
local SEEDS = { kind = 1, way_out = 2, extra_door = 3 }

local map = { ROOMS_REMEMBERED = 100 }

---@param cx integer
---@param cy integer
---@return string
local function name_of(cx, cy)
  return ("room %d,%d"):format(cx, cy)
end

--- Every room opens to the north or to the east, so there is always a way on. Both rooms at a door
--- ask the same cell, and so agree.
---@param cx integer
---@param cy integer
---@param side dungeon.Side
---@return boolean
function map.has_door(cx, cy, side)
  if side.name == "south" or side.name == "west" then
    cx, cy = cx + side.x, cy + side.y
  end
  local leads_east = grid.random(cx, cy, SEEDS.way_out) < 0.5
  return leads_east == (side.x ~= 0) or grid.random(cx, cy, SEEDS.extra_door) < EXTRA_DOOR_CHANCE
end

---@param cx integer
---@param cy integer
---@param kinds dungeon.Room[]
local function build(cx, cy, kinds)
  local kind = kinds[1 + math.floor(grid.random(cx, cy, SEEDS.kind) * #kinds)]
  -- Starting from all leaves on whatever mods add to the room.
  local active = { "*", "!{open,door,jamb}_*" }
  for _, side in ipairs(room.SIDES) do
    if map.has_door(cx, cy, side) then
      table.insert(active, "!wall_" .. side.name)
      table.insert(active, "open_" .. side.name)
    end
  end
  world.spawn("room", {
    name = name_of(cx, cy),
    position = { grid.cell_center(cx, cy, room.SIZE) },
    active = active,
    overrides = {
      ["Room.title"] = kind.name,
      ["Room.theme"] = kind.theme,
      ["chest/Loot.gold"] = kind.gold,
    },
  })
end

---@param cx integer
---@param cy integer
---@return keel.Actor?
function map.room(cx, cy)
  return world.find(name_of(cx, cy))
end

--- The rooms that have left the world, the oldest first.
---@return { name: string, snapshot: any }[]
local function memories()
  keel.storage.rooms = keel.storage.rooms or {}
  return keel.storage.rooms
end

---@param name string
---@param snapshot any
local function remember(name, snapshot)
  local rooms = memories()
  table.insert(rooms, { name = name, snapshot = snapshot })
  if #rooms > map.ROOMS_REMEMBERED then
    table.remove(rooms, 1)
  end
end

---@param name string
---@return any? snapshot
local function recall(name)
  local rooms = memories()
  for index, memory in ipairs(rooms) do
    if memory.name == name then
      return table.remove(rooms, index).snapshot
    end
  end
end

---@param kinds dungeon.Room[] what a room can be
---@param sight number
---@return keel.Streamer
function map.stream(kinds, sight)
  return grid.streamer {
    size = room.SIZE,
    radius = sight,
    slack = room.SIZE / 2,
    on_enter = function(cx, cy)
      local snapshot = recall(name_of(cx, cy))
      if snapshot then
        world.restore(snapshot)
      else
        build(cx, cy, kinds)
      end
    end,
    on_leave = function(cx, cy)
      local leaving = assert(map.room(cx, cy))
      remember(name_of(cx, cy), world.snapshot { leaving })
      leaving:destroy()
    end,
  }
end

return map
