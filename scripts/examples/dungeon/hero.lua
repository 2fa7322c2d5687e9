-- The hero. Its player's machine moves it, and the server decides all else.
local clock = require "keel.clock"
local controls = require "controls"
local draw = require "keel.draw"
local effects = require "effects"
local messages = require "keel.messages"
local options = require "options"
local players = require "keel.players"
local prefab = require "keel.prefab"
local relics = require "relics"
local scenery = require "scenery"
local world = require "keel.world"

local HEARTS = 5
local DOOR_REACH = 3 -- with room for the time that a call takes to arrive
local SWORD_REACH = 1.9
local SWING_TIME = 0.2
local SWING_PAUSE = 0.45
local SAFE_TIME = 1 -- after a wound
local STRIDE = 1.1 -- the distance of one hop
local HOP_HEIGHT = 0.14

---@param hero table
---@param door any whatever the client has sent
---@return boolean
local function is_within_reach(hero, door)
  for _, near in ipairs(world.in_radius(hero.actor, DOOR_REACH, { component = "Door" })) do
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
  fields = {
    { "gold", 0, type = "integer", replicate = true },
    { "hearts", HEARTS, type = "integer", min = 0, replicate = true },
    { "relics", type = "structs", base = relics.Relic, replicate = true },
    { "safe_until", 0, replicate = true },
    { "rested_at", 0 },
  },
  rpc = {
    push = { to = "server", validate = is_within_reach },
    strike = { to = "server", reliable = true },
    show_swing = { to = "multicast" },
  },
}

Hero.HEARTS = HEARTS

--- The hero of the player at this machine.
---@return keel.Actor?
function Hero.mine()
  local me = players.me()
  return me and me.pawn
end

---@param gold integer
function Hero:earn(gold)
  self.gold = self.gold + gold
end

---@param hearts integer
function Hero:heal(hearts)
  self.hearts = math.min(self.hearts + hearts, HEARTS)
  self.actor:add_tag "Hero.Standing"
end

function Hero:hurt()
  if self.hearts == 0 or clock.now "server" < self.safe_until then
    return
  end
  self.hearts = self.hearts - 1
  self.safe_until = clock.now "server" + SAFE_TIME
  effects.show("Bad.Wound", self.actor)
  if self.hearts == 0 then
    self.actor:remove_tag "Hero.Standing"
    messages.send "Dungeon.Hero.Fell"
  end
end

--- A friend's touch raises a fallen hero.
---@param other keel.Actor
function Hero:on_overlap(other)
  local is_raised = self.hearts == 0 and other:has_tag "Hero.Standing"
  if is_raised and self.actor:local_role() == "authority" then
    self:heal(1)
    effects.show("Good.Raised", self.actor, "Up again!")
  end
end

--- Runs on the server, wherever it is called.
---@param door keel.Actor
function Hero.push(_, door)
  door:get("Door"):open()
end

---@return number
function Hero:reach()
  local blade = self.relics:find(relics.Blade)
  return blade and blade.reach or SWORD_REACH
end

--- Runs on the server. It goes by the tag, and so hits the enemies of mods too.
function Hero:strike()
  if self.hearts == 0 or clock.now "server" < self.rested_at then
    return
  end
  self.rested_at = clock.now "server" + SWING_PAUSE
  self:show_swing()
  for _, enemy in ipairs(world.in_radius(self.actor, self:reach(), { tag = "Enemy" })) do
    effects.show("Splash", enemy)
    enemy:destroy()
  end
end

--- Runs on every machine.
function Hero:show_swing()
  self.swung_at = clock.now()
end

--- Walls stop the hero, and doors open.
---@param dx number
---@param dy number
---@param dt number
function Hero:walk(dx, dy, dt)
  local boots = self.relics:find(relics.Boots)
  local speed = math.min(options.exploring.speed * (boots and boots.pace or 1), options.TOP_SPEED)
  local share = speed * dt / math.max(math.sqrt(dx * dx + dy * dy), 1)
  local _, obstacle = self.actor:slide(dx * share, dy * share)
  if obstacle and obstacle:get "Door" then
    self:push(obstacle)
  end
end

--- Fields that are not declared are neither saved nor sent, which suits a mere look.
function Hero:init()
  self.facing = 1
  self.walked = 0
  self.last_x, self.last_y = self.actor:position()
end

--- It goes by where the hero is, and so works for those of other players too.
function Hero:animate()
  local x, y = self.actor:position()
  local dx, dy = x - self.last_x, y - self.last_y
  local step = math.sqrt(dx * dx + dy * dy)
  self.walked = step > 0 and self.walked + step or 0
  if math.abs(dx) > step / 2 then
    self.facing = dx < 0 and -1 or 1
  end
  self.last_x, self.last_y = x, y
end

---@param dt number
function Hero:tick(dt)
  self:animate()
  if self.actor ~= Hero.mine() then
    return
  end
  if self.hearts > 0 then
    local dx, dy, strikes = controls.read(self.actor)
    self:walk(dx, dy, dt)
    if strikes then
      self:strike()
    end
  end
  local x, y = self.actor:position()
  scenery.look_at(x, y, options.exploring.view)
end

function Hero:draw_body()
  local is_blinking = clock.now "server" < self.safe_until and clock.now() % 0.2 < 0.1
  draw.push()
  draw.translate(0, -HOP_HEIGHT * math.abs(math.sin(self.walked / STRIDE * math.pi)))
  draw.scale(self.facing, 1)
  draw.color(self.actor == Hero.mine() and 1 or 0.4, 1, 1, is_blinking and 0.4 or 1)
  scenery.draw_sprite_at(self.hearts > 0 and "hero" or "grave", 0, 0, 1.2)
  draw.pop()
end

---@param done number from 0 to 1
function Hero:draw_swing(done)
  draw.color(1, 1, 1, 0.5 * (1 - done))
  draw.circle(0, 0, self:reach(), { outline = 0.25 })
  draw.rotate(done * 2 * math.pi)
  draw.color(0.85, 0.9, 1)
  draw.line(0.5, 0, self:reach(), 0, { width = 0.14 })
end

function Hero:draw()
  local x, y = self.actor:position()
  draw.translate(x, y)
  draw.color(1, 0.85, 0.6, 0.3)
  scenery.draw_sprite_at("glow", 0, 0, 9)
  self:draw_body()
  if self.swung_at and clock.now() < self.swung_at + SWING_TIME then
    self:draw_swing((clock.now() - self.swung_at) / SWING_TIME)
  end
end

prefab.define("hero", {
  name = "hero",
  tags = { "Hero.Standing" },
  persistent = true,
  shape = { circle = 0.4 },
  components = { Hero = {} },
  net = { movement = "owner", max_speed = options.TOP_SPEED, always_relevant = true },
})

return Hero
