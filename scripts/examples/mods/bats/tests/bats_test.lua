local lu = require "luaunit"
local testing = require "keel.testing"
local world = require "keel.world"

function test_a_rooms_bat_bites_once_and_then_rests()
  keel.settings.get("Bats").speed = 0
  world.spawn("dungeon:room", { active = { "bat" } })
  local hero =
    world.spawn("dungeon:hero", { position = { 3, 0 }, overrides = { ["dungeon:Hero.gold"] = 9 } })
  testing.advance(1)
  lu.assertEquals(hero:get("dungeon:Hero").gold, 7)
end

function test_chests_pay_a_bounty()
  local hero = world.spawn("dungeon:hero"):get "dungeon:Hero"
  hero:earn(10)
  lu.assertEquals(hero.gold, 13)
end
