-- Touches each module once, and prints what it sees, so that a loss that nobody reports shows.
local world, prefab, draw = keel.world, keel.prefab, keel.draw

local Health = world.component {
  name = "Health",
  fields = { { "hp", 100, min = 0, replicate = true }, { "bag", {}, replicate = true } },
  rpc = {
    heal = { to = "server", reliable = true },
    flash = { to = "multicast", reliable = true },
  },
}

function Health:hurt(amount)
  self.hp = self.hp - amount
end

function Health:heal(potion)
  self.hp = self.hp + potion.strength
  table.insert(self.bag, { id = "flask" })
  self:flash "green"
end

function Health:flash(color)
  print("flash", color, self.actor:is_valid())
end

function Health:tick()
  self.has_ticked = true
end

function Health:on_overlap(other)
  print("touched", other.name, self.hp > 0)
end

function Health:draw()
  draw.circle(self.hp, 0, 1)
end

world.component { name = "Loot", fields = { { "items", {} }, { "key", type = "actor" } } }
prefab.define("wall", { tags = { "Wall.Stone" }, shape = { box = { 1, 4 } }, solid = true })
prefab.define("room", {
  children = {
    wall = { prefab = "wall", position = { 5, 0 } },
    chest = {
      components = {
        Loot = { items = { { id = "gold", count = 1 } }, key = prefab.ref "../wall" },
      },
    },
  },
  groups = { open = { elements = { "chest" }, include = { "wa*" } } },
})
world.level("cellar", { prefab = "room", assets = { "data/*.json" } })

local map = keel.tilemap.new { name = "floor", size = 1, solid = { 1 } }
keel.messages.accept "Chat"

keel.app.on_start(function()
  if keel.net.is_server() then
    require "values"
    require "server"(map)
  else
    require "client"(map)
  end
  print "finished"
end)
