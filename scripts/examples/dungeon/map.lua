-- The rooms of a floor. Only those near a hero are actors. Those that were left last wait as
-- snapshots in keel.storage, and older ones are built anew, with their gold and their slimes.
local content = require "content"
local grid = require "keel.grid"
local maze = require "maze"
local profile = require "keel.profile"
local relics = require "relics"
local room = require "room"
local storage = require "keel.storage"
local world = require "keel.world"

local SIGHT = 22
local RELIC_CHANCE = 0.06 -- for each type

local map = { ROOMS_REMEMBERED = 100 }

---@param cx integer
---@param cy integer
---@return string
local function name_of(cx, cy)
  return ("room %d,%d"):format(cx, cy)
end

--- Which of the room prefab's children a cell needs.
---@param floor table
---@param cx integer
---@param cy integer
---@return string[]
local function choose_parts(floor, cx, cy)
  -- Starting from all leaves on whatever mods add to the room.
  local active = { "*", "!{open,door,jamb}_*" }
  for _, side in ipairs(maze.SIDES) do
    if maze.has_door(floor.seed, cx, cy, side) then
      table.insert(active, "!wall_" .. side.name)
      table.insert(active, "open_" .. side.name)
    end
  end
  local exit_x, exit_y = floor:exit_cell()
  table.insert(active, cx == exit_x and cy == exit_y and "!chest" or "!exit")
  local slimes = cx == 0 and cy == 0 and 0 or floor.slimes
  for index = slimes + 1, room.MOST_SLIMES do
    table.insert(active, "!slime_" .. index)
  end
  return active
end

---@param floor table
---@param cx integer
---@param cy integer
local function build(floor, cx, cy)
  local _ <close> = profile.zone "build a room"
  local kinds = content.rooms(floor.theme)
  local kind = kinds[1 + math.floor(maze.roll(floor.seed, cx, cy, "kind") * #kinds)]
  local luck = 1 + math.floor(maze.roll(floor.seed, cx, cy, "relic") / RELIC_CHANCE)
  local Relic = ({ relics.Boots, relics.Blade })[luck]
  local overrides = {
    ["Room.title"] = kind.name,
    ["Room.theme"] = kind.theme,
    ["chest/Loot.gold"] = kind.gold,
    ["chest/Loot.relic"] = Relic and Relic {},
    ["exit/Exit.sprite"] = floor:is_last() and "crown" or "stairs",
  }
  for index = 1, room.MOST_SLIMES do
    overrides[("slime_%d/Slime.speed"):format(index)] = floor.slime_speed
  end
  world.spawn("room", {
    name = name_of(cx, cy),
    position = { grid.cell_center(cx, cy, room.SIZE) },
    active = choose_parts(floor, cx, cy),
    overrides = overrides,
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
function map.memories()
  storage.rooms = storage.rooms or {}
  return storage.rooms
end

function map.forget()
  storage.rooms = nil
end

---@param leaving keel.Actor
local function put_away(leaving)
  local memories = map.memories()
  table.insert(memories, { name = leaving.name, snapshot = world.snapshot { leaving } })
  if #memories > map.ROOMS_REMEMBERED then
    table.remove(memories, 1)
  end
  leaving:destroy()
end

---@param name string
---@return any? snapshot
local function recall(name)
  local memories = map.memories()
  for index, memory in ipairs(memories) do
    if memory.name == name then
      return table.remove(memories, index).snapshot
    end
  end
end

---@param floor table
---@return keel.Streamer
function map.stream(floor)
  -- A new streamer knows nothing of the rooms that came with a save, so they go, and it calls back
  -- those that it needs.
  for saved in world.each { component = "Room" } do
    put_away(saved)
  end
  return grid.streamer {
    size = room.SIZE,
    radius = SIGHT,
    slack = room.SIZE / 2,
    on_enter = function(cx, cy)
      local snapshot = recall(name_of(cx, cy))
      if snapshot then
        world.restore(snapshot)
      else
        build(floor, cx, cy)
      end
    end,
    on_leave = function(cx, cy)
      local leaving = map.room(cx, cy)
      if leaving then -- unless a travel or a read has ended it
        put_away(leaving)
      end
    end,
  }
end

return map
