local lu = require "luaunit"
local map = require "map"
local play = require "tests.play"
local relics = require "relics"
local testing = require "keel.testing"
local world = require "keel.world"

local function spawn_hero(x, y)
  local hero = world.spawn("hero", { position = { x, y } })
  keel.players.me():possess(hero)
  return hero:get "Hero"
end

local function spawn_still_slime(x, y)
  return world.spawn("slime", { position = { x, y }, overrides = { ["Slime.speed"] = 0 } })
end

function test_the_keys_walk_the_hero_up_to_a_wall()
  local hero = play.begin()
  testing.key("left", true)
  testing.advance(1)
  lu.assertAlmostEquals({ hero:position() }, { 1.4, 9, 0 }, 0.01)
end

function test_a_door_opens_when_the_hero_walks_into_it()
  play.begin():set_position(6, 6)
  local key, name = play.way_out()
  local door = map.room(0, 0):child(name):get "Door"
  testing.key(key, true)
  testing.advance(0.3)
  lu.assertFalse(door.is_open)
  testing.advance(0.7)
  lu.assertTrue(door.is_open)
end

function test_a_slime_finds_its_way_around_a_wall_and_takes_a_heart()
  require("scenery").walls:fill(3, -2, 3, 2, 1)
  local hero = spawn_hero(6.5, 0.5)
  local slime = world.spawn("slime", { position = { 0.5, 0.5 } })
  testing.advance(6)
  lu.assertEquals({ slime:is_valid(), hero.hearts }, { false, 4 })
end

function test_two_slimes_at_once_take_one_heart()
  local hero = spawn_hero(0, 0)
  spawn_still_slime(0.5, 0)
  spawn_still_slime(-0.5, 0)
  testing.step(2)
  lu.assertEquals(hero.hearts, 4)
end

function test_the_sword_hits_what_is_near_and_then_needs_a_rest()
  spawn_hero(0, 0)
  local near, far = spawn_still_slime(1.5, 0), spawn_still_slime(0, 2.3)
  testing.key "space"
  testing.step()
  lu.assertEquals({ near:is_valid(), far:is_valid() }, { false, true })
  far:move(0, -1)
  testing.key "space"
  testing.advance(0.5)
  lu.assertTrue(far:is_valid())
  testing.key "space"
  testing.step()
  lu.assertFalse(far:is_valid())
end

function test_a_chest_gives_its_gold_and_its_relic()
  local hero = spawn_hero(0, 0)
  for _ = 1, 2 do
    world.spawn("chest", { overrides = { ["Loot.gold"] = 7, ["Loot.relic"] = relics.Blade {} } })
    testing.step(2)
  end
  lu.assertEquals({ hero.gold, #hero.relics, hero:reach() }, { 14, 1, 2.6 })
end

function test_the_hero_faces_the_way_that_it_last_walked()
  local hero = play.begin():get "Hero"
  for _, walk in ipairs { { "left", -1 }, { "up", -1 }, { "right", 1 } } do
    local key, facing = table.unpack(walk)
    testing.key(key, true)
    testing.advance(0.1)
    testing.key(key, false)
    testing.advance(0.1)
    lu.assertEquals(hero.facing, facing, key)
  end
end
