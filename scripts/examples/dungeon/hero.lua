-- The hero, who opens chests, and walks by the keys or, on a tour, alone.
local draw = require "keel.draw"
local grid = require "keel.grid"
local input = require "keel.input"
local map = require "map"
local messages = require "keel.messages"
local net = require "keel.net"
local options = require "options"
local players = require "keel.players"
local prefab = require "keel.prefab"
local room = require "room"
local scenery = require "scenery"
local world = require "keel.world"

local REACH = 3 -- for a door, with room for the time that a call takes to arrive

---@param hero table
---@param door any whatever the client has sent
---@return boolean
local function is_within_reach(hero, door)
  for _, near in ipairs(world.in_radius(hero.actor, REACH, { component = "Door" })) do
    if near == door then
      return true
    end
  end
  return false
end

local Hero = world.component {
  name = "Hero",
  layer = 2,
  tick_on = "everywhere",
  fields = { { "gold", 0, type = "integer", replicate = true } },
  rpc = { push = { to = "server", validate = is_within_reach } },
}

local is_on_tour = false

function Hero.begin_tour()
  is_on_tour = true
end

--- The hero of the player at this machine.
---@return keel.Actor?
function Hero.mine()
  local me = players.me()
  return me and me.pawn
end

function Hero:choose_next_room()
  local x, y = self.actor:position()
  local cx, cy = grid.cell(x, y, room.SIZE)
  local north, east = table.unpack(room.SIDES)
  local side = map.has_door(cx, cy, east) and east or north
  self.goal_x, self.goal_y = grid.cell_center(cx + side.x, cy + side.y, room.SIZE)
end

---@param gold integer
function Hero:earn(gold)
  self.gold = self.gold + gold
end

---@param other keel.Actor
function Hero:on_overlap(other)
  local loot = other:get "Loot"
  if loot and net.is_server() then
    self:earn(loot.gold)
    local event = { room = other:parent():get("Room").title, gold = loot.gold, total = self.gold }
    local player = self.actor:owner() --[[@as keel.Player?]]
    messages.send("Dungeon.Chest.Opened", event, { to = player })
    other:destroy()
  end
end

--- Runs on the server, wherever it is called.
---@param door keel.Actor
function Hero.push(_, door)
  door:get("Door"):open()
end

--- Walls stop the hero, and doors open.
---@param dx number
---@param dy number
function Hero:step(dx, dy)
  local _, obstacle = self.actor:slide(dx, dy)
  if obstacle and obstacle:get "Door" then
    self:push(obstacle)
  end
end

---@param distance number
function Hero:walk_on_tour(distance)
  local x, y = self.actor:position()
  if not self.goal_x then
    local cx, cy = grid.cell(x, y, room.SIZE)
    self.goal_x, self.goal_y = grid.cell_center(cx, cy, room.SIZE)
  end
  local dx, dy = self.goal_x - x, self.goal_y - y
  local share = math.min(distance / math.sqrt(dx * dx + dy * dy), 1)
  self:step(dx * share, dy * share)
  if share == 1 then
    self:choose_next_room()
  end
end

---@param ... string
---@return integer
local function held(...)
  for _, key in ipairs { ... } do
    if input.is_down(key) then
      return 1
    end
  end
  return 0
end

---@param distance number
function Hero:walk_by_keys(distance)
  local dx = held("right", "d") - held("left", "a")
  local dy = held("down", "s") - held("up", "w")
  distance = distance / math.max(math.sqrt(dx * dx + dy * dy), 1)
  self:step(dx * distance, dy * distance)
end

---@param dt number
function Hero:tick(dt)
  if self.actor ~= Hero.mine() then
    return
  end
  local walk = is_on_tour and self.walk_on_tour or self.walk_by_keys
  walk(self, options.exploring.speed * dt)
  local x, y = self.actor:position()
  scenery.look_at(x, y, options.exploring.view)
end

function Hero:draw()
  draw.color(1, 0.85, 0.6, 0.3)
  scenery.draw_sprite("glow", self.actor, 9)
  draw.color(self.actor == Hero.mine() and 1 or 0.5, 1, 1)
  scenery.draw_sprite("hero", self.actor, 1.2)
end

prefab.define("hero", {
  name = "hero",
  shape = { circle = 0.4 },
  components = { Hero = {} },
  net = { movement = "owner", max_speed = options.TOP_SPEED },
})

return Hero
