local lu = require "luaunit"
local map = require "map"
local options = require "options"
local testing = require "keel.testing"

local KINDS = { { name = "Cellar", theme = "moss", gold = 3 } }

function test_a_tour_loads_walks_and_keeps_its_record()
  local opened = testing.record "Dungeon.Chest.Opened"
  testing.start()
  lu.assertTrue(keel.loading.has_holds())
  keel.loading.wait()
  testing.advance(3.2)

  local gold = 0
  for _, event in ipairs(opened) do
    gold = math.max(gold, event.total)
  end
  lu.assertEquals(#opened, 3)
  lu.assertEquals(options.general.best_gold, gold)
end

function test_each_side_has_a_wall_or_a_doorway_that_the_next_room_shares()
  map.stream(KINDS, 60):set_focus("eye", 0, 0)
  for cx = -3, 2 do
    local room, next_room = map.room(cx, 0), map.room(cx + 1, 0)
    local is_open = room:child("door_east"):is_active()
    lu.assertEquals(room:child("wall_east"):is_active(), not is_open)
    lu.assertEquals(room:child("jamb_east_b"):is_active(), is_open)
    lu.assertEquals(next_room:child("door_west"):is_active(), is_open)
  end
end

function test_far_rooms_leave_the_world_and_come_back_as_they_were()
  local streamer = map.stream(KINDS, 20)
  streamer:set_focus("eye", 0, 0)
  map.room(1, 1):child("chest"):destroy()
  streamer:set_focus("eye", 1000, 0)
  lu.assertNil(map.room(1, 1))
  streamer:set_focus("eye", 0, 0)
  lu.assertNil(map.room(1, 1):child "chest")
  lu.assertEquals(map.room(0, 0):child("chest"):get("Loot").gold, 3)
end

function test_only_the_rooms_that_were_left_last_are_remembered()
  local streamer = map.stream(KINDS, 1)
  for cx = 0, map.ROOMS_REMEMBERED + 1 do
    streamer:set_focus("eye", cx * 12 + 6, cx * 24 + 6)
    map.room(cx, cx * 2):child("chest"):destroy()
  end
  lu.assertEquals(#keel.storage.rooms, map.ROOMS_REMEMBERED)
  streamer:set_focus("second eye", 18, 30)
  lu.assertNil(map.room(1, 2):child "chest")
  streamer:set_focus("second eye", 6, 6)
  lu.assertNotNil(map.room(0, 0):child "chest")
end

function test_the_keys_walk_the_hero_up_to_a_wall()
  map.stream(KINDS, 20):set_focus("eye", 0, 0)
  local hero = keel.world.spawn("hero", { position = { 3, 3 } })
  keel.players.me():possess(hero)
  testing.key("left", true)
  testing.advance(1)
  local x, y = hero:position()
  lu.assertAlmostEquals({ x, y }, { 1.4, 3 }, 0.01)
end

function test_a_door_opens_when_the_hero_walks_into_it()
  map.stream(KINDS, 20):set_focus("eye", 0, 0)
  local room = map.room(0, 0)
  local key, side = "right", "east"
  if not room:child("door_east"):is_active() then
    key, side = "up", "north"
  end
  keel.players.me():possess(keel.world.spawn("hero", { position = { 6, 6 } }))
  testing.key(key, true)
  testing.advance(0.3)
  lu.assertFalse(room:child("door_" .. side):get("Door").is_open)
  testing.advance(0.5)
  lu.assertTrue(room:child("door_" .. side):get("Door").is_open)
end

function test_a_slime_finds_its_way_around_a_wall()
  require("scenery").walls:fill(3, -2, 3, 2, 1)
  local hero =
    keel.world.spawn("hero", { position = { 6.5, 0.5 }, overrides = { ["Hero.gold"] = 5 } })
  local slime = keel.world.spawn("slime", { position = { 0.5, 0.5 } })
  testing.advance(6)
  lu.assertEquals({ slime:is_valid(), hero:get("Hero").gold }, { false, 3 })
end
