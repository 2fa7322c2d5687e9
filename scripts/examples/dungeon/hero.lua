-- The hero, who walks from room to room and opens their chests.
local grid = require "keel.grid"
local map = require "map"
local messages = require "keel.messages"
local options = require "options"
local prefab = require "keel.prefab"
local room = require "room"
local world = require "keel.world"

local REACH = 1

local Hero = world.component { name = "Hero", fields = { { "gold", 0, type = "integer" } } }

function Hero:choose_next_room()
  local x, y = self.actor:position()
  local cx, cy = grid.cell(x, y, room.SIZE)
  local north, east = table.unpack(room.SIDES)
  local side = map.has_door(cx, cy, east) and east or north
  self.goal_x, self.goal_y = grid.cell_center(cx + side.x, cy + side.y, room.SIZE)
end

function Hero:open_chests()
  for _, chest in ipairs(world.in_radius(self.actor, REACH, { tag = "Pickup" })) do
    local gold = chest:get("Loot").gold
    self.gold = self.gold + gold
    messages.send("Dungeon.Chest.Opened", { room = chest:parent(), gold = gold })
    chest:destroy()
  end
end

function Hero:begin_play()
  self:choose_next_room()
end

---@param dt number
function Hero:tick(dt)
  self:open_chests()
  local x, y = self.actor:position()
  local dx, dy = self.goal_x - x, self.goal_y - y
  local share = options.exploring.speed * dt / math.sqrt(dx * dx + dy * dy)
  self.actor:move(dx * math.min(share, 1), dy * math.min(share, 1))
  if share >= 1 then
    self:choose_next_room()
  end
end

prefab.define("hero", { name = "hero", components = { Hero = {} } })

return Hero
