-- Adds an enemy to the example game, patches its room, hooks its hero and has a settings page.
local clock = require "keel.clock"
local draw = require "keel.draw"
local draw_bat = require "wings"
local mods = require "keel.mods"
local prefab = require "keel.prefab"
local settings = require "keel.settings"
local world = require "keel.world"

local ORBIT = 3
local BITE_REACH = 0.8
local BITE_PAUSE = 2

local options = settings.define {
  name = "Bats",
  fields = {
    { "speed", 1.5, min = 0, max = 5, label = "Flying speed" },
    { "greed", 2, type = "integer", min = 0, max = 20, label = "Gold stolen by a bite" },
    { "bounty", 3, type = "integer", min = 0, max = 20, label = "Extra gold in a chest" },
  },
}

local Bat = world.component { name = "Bat", layer = 3, fields = { { "angle", 0 }, { "rest", 0 } } }

---@param dt number
function Bat:tick(dt)
  self.angle = self.angle + options.speed * dt
  self.rest = math.max(self.rest - dt, 0)
  self.actor:set_local_position(math.cos(self.angle) * ORBIT, math.sin(self.angle) * ORBIT)

  local prey = world.nearest(self.actor, { tag = "Hero.Standing", max_distance = BITE_REACH })
  if prey and self.rest == 0 then
    local hero = assert(prey:get "dungeon:Hero")
    hero.gold = math.max(hero.gold - options.greed, 0)
    self.rest = BITE_PAUSE
  end
end

function Bat:draw()
  local x, y = self.actor:position()
  draw.color(0.66, 0.52, 0.85)
  draw_bat(x, y, clock.now())
end

prefab.define("bat", { tags = { "Enemy.Bat" }, components = { Bat = {} }, net = {} })
prefab.patch("dungeon:room", { children = { bat = { prefab = "bat" } } })

world.hook("dungeon:Hero", "earn", function(next, hero, gold)
  return next(hero, gold + options.bounty)
end)

mods.export {
  greed = function()
    return options.greed
  end,
}
