-- Makes a level of each entry of floors.json. Its one actor streams the rooms around the heroes.
local files = require "keel.files"
local json = require "keel.json"
local map = require "map"
local maze = require "maze"
local net = require "keel.net"
local party = require "party"
local prefab = require "keel.prefab"
local room = require "room"
local world = require "keel.world"

local PLANS = assert(json.decode(assert(files.read "floors.json")))

local Floor = world.component {
  name = "Floor",
  fields = {
    { "depth", 1, type = "integer" },
    { "title", "" },
    { "theme", "crypt" },
    { "stairs", 3, type = "integer", min = 1 }, -- how many rooms from the entrance
    { "toll", 0, type = "integer", replicate = true }, -- the gold that the party must show there
    { "slimes", 1, type = "integer", min = 0, max = room.MOST_SLIMES },
    { "slime_speed", 2.5, min = 0 },
    { "seed", 0, type = "integer", replicate = true },
  },
}

--- Nil outside the dungeon.
---@return table?
function Floor.current()
  local actor = world.find "floor"
  return actor and actor:get(Floor)
end

---@return boolean
function Floor:is_last()
  return self.depth == #PLANS
end

---@return integer cx, integer cy
function Floor:exit_cell()
  return maze.along(self.seed, self.stairs)
end

---@return integer
function Floor:gold_missing()
  return math.max(self.toll - party.gold(), 0)
end

--- A floor that comes from a save has its seed, and its heroes stay where they were.
function Floor:begin_play()
  if self.seed == 0 and net.is_server() then
    self.seed = math.random(1 << 30)
    party.regroup()
  end
end

--- Only the server ticks. A client is sent the rooms that are near its own hero.
function Floor:tick()
  self.streamer = self.streamer or map.stream(self)
  for hero in world.each { component = "Hero" } do
    if party.is_played(hero) then
      local x, y = hero:position()
      self.streamer:set_focus(hero, x, y)
    else
      self.streamer:remove_focus(hero)
    end
  end
end

function Floor:end_play()
  if self.streamer then
    self.streamer:release()
  end
  map.forget()
end

for depth, plan in ipairs(PLANS) do
  local name = "floor_" .. depth
  plan.depth = depth
  prefab.define(
    name,
    { name = "floor", components = { Floor = plan }, net = { always_relevant = true } }
  )
  world.level(name, { prefab = name, assets = { ("assets/tiles/%s/*.png"):format(plan.theme) } })
end

return Floor
