local Floor = require "floor"
local Hero = require "hero"
local lu = require "luaunit"
local map = require "map"
local mods = require "keel.mods"
local options = require "options"
local play = require "tests.play"
local quest = require "quest"
local relics = require "relics"
local testing = require "keel.testing"

function test_the_crown_can_be_won()
  options.exploring.speed = 20
  play.begin()
  require("tour").take_the_controls()
  local outcome = keel.messages.wait("Dungeon.Quest.Ended", 120)
  lu.assertTrue(outcome.has_won)
  lu.assertTrue(outcome.gold >= 230)
  testing.advance(1)
  lu.assertEquals(options.general.best_gold, outcome.gold)
  lu.assertStrContains(play.screen(), "THE CROWN IS YOURS")
  lu.assertFalse(quest.has_save())
end

function test_the_stairs_ask_for_gold()
  local hero = play.begin()
  play.move_to_exit(hero)
  lu.assertStrContains(play.screen(), "Bring 35 more gold")
  hero:move(2, 0)
  hero:get(Hero).gold = 35
  hero:get(Hero).hearts = 2
  testing.step()
  play.move_to_exit(hero)
  lu.assertEquals(Floor.current().depth, 2)
  lu.assertEquals(
    { hero:get(Hero).gold, hero:get(Hero).hearts, hero:position() },
    { 35, 5, 6, 9, 0 }
  )
end

function test_after_a_fall_a_new_game_starts_afresh()
  local hero = play.begin()
  hero:get(Hero).gold = 20
  play.strike_down(hero)
  testing.advance(3)
  lu.assertStrContains(play.screen(), "THE SLIMES WIN")
  lu.assertStrContains(play.screen(), "Enter: continue      N: new game")
  play.press "n"
  lu.assertEquals({ Hero.mine():get(Hero).gold, Hero.mine():get(Hero).hearts }, { 0, 5 })
end

function test_after_a_fall_the_game_continues_from_its_save()
  local hero = play.begin()
  local seed = Floor.current().seed
  hero:get(Hero).relics:set(relics.Boots {})
  hero:set_position(6, 6)
  testing.step(2)
  local gold, rooms = hero:get(Hero).gold, keel.world.count { component = "Room" }
  quest.save()
  play.strike_down(hero)
  testing.advance(3)
  play.press "return"

  hero = Hero.mine()
  lu.assertEquals({ Floor.current().seed, hero:get(Hero).gold }, { seed, gold })
  lu.assertStrContains(play.screen(), "Swift boots")
  lu.assertNil(map.room(0, 0):child "chest")
  lu.assertEquals(keel.world.count { component = "Room" }, rooms)
  hero:set_position(1000, 3)
  testing.step()
  lu.assertNil(map.room(0, 0))
end

function test_the_gate_names_only_the_mods_that_run()
  mods.list = function()
    return { { name = "bats", state = "loaded" }, { name = "night", state = "disabled" } }
  end
  testing.start()
  testing.advance(2)
  lu.assertStrMatches(play.screen(), ".*Mods: bats")
end

function test_the_game_waits_while_its_settings_are_open()
  play.begin()
  play.press "escape"
  local time = keel.clock.now()
  testing.step(5)
  lu.assertEquals(keel.clock.now(), time)
  play.press "escape"
  lu.assertTrue(keel.clock.now() > time)
end
