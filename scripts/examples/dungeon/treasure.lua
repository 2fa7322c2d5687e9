-- What heroes come for: chests, and the way down.
local clock = require "keel.clock"
local draw = require "keel.draw"
local effects = require "effects"
local messages = require "keel.messages"
local net = require "keel.net"
local prefab = require "keel.prefab"
local relics = require "relics"
local scenery = require "scenery"
local world = require "keel.world"

local Loot = world.component {
  name = "Loot",
  fields = {
    { "gold", 0, type = "integer", min = 0 },
    { "relic", type = "struct", base = relics.Relic },
  },
}

---@param other keel.Actor
function Loot:on_overlap(other)
  local hero = other:get "Hero"
  if not hero or not net.is_server() then
    return
  end
  local before = hero.gold
  hero:earn(self.gold)
  local event = { gold = hero.gold - before, total = hero.gold }
  local text = ("%d gold"):format(event.gold)
  if self.relic then
    hero.relics:set(self.relic)
    text = ("%s and %s"):format(self.relic.title, text)
  end
  effects.show("Good.Gold", self.actor, text)
  self.actor:destroy()
  messages.send("Dungeon.Chest.Opened", event)
end

function Loot:draw()
  scenery.draw_sprite("chest", self.actor, 1.2)
end

local Exit = world.component {
  name = "Exit",
  fields = { { "sprite", "stairs", choices = { "stairs", "crown" }, replicate = true } },
}

---@param other keel.Actor
function Exit:on_overlap(other)
  if other:get "Hero" and net.is_server() then
    messages.send("Dungeon.Exit.Reached", self.actor)
  end
end

function Exit:draw()
  draw.color(0.6, 0.8, 1, 0.5 + 0.15 * math.sin(clock.now() * 3))
  scenery.draw_sprite("glow", self.actor, 6)
  draw.color(1, 1, 1)
  scenery.draw_sprite(self.sprite, self.actor, 1.8)
end

prefab.define("chest", { shape = { box = { 1, 1 } }, components = { Loot = {} }, net = {} })
prefab.define("exit", { shape = { box = { 1, 1 } }, components = { Exit = {} }, net = {} })
