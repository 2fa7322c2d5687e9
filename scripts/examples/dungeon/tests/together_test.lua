local Floor = require "floor"
local lu = require "luaunit"
local map = require "map"
local play = require "tests.play"
local quest = require "quest"
local testing = require "keel.testing"

local SCREEN = 'return require("tests.play").screen()'

local function join()
  local friend = testing.client("friend", { latency = 0.05 })
  friend:eval "keel.app.quit = function() end" -- the game would end with its connection
  return friend, play.begin()
end

local function hold(friend, key, seconds)
  friend:eval(("keel.testing.key(%q, true)"):format(key))
  testing.advance(seconds)
  friend:eval(("keel.testing.key(%q, false)"):format(key))
  testing.advance(0.4)
end

function test_a_friend_takes_a_chest_and_opens_a_door_for_both()
  local friend, host = join()
  hold(friend, "right", 0.15)
  hold(friend, "up", 0.46)
  lu.assertNil(friend:eval 'return require("map").room(0, 0):child "chest"')
  local gold = friend.player.pawn:get("Hero").gold
  lu.assertTrue(gold > 0)
  lu.assertStrContains(friend:eval(SCREEN), ("Find %d more gold"):format(35 - gold))
  lu.assertEquals({ host:position() }, { 6, 9, 0 })

  local key, door = play.way_out()
  hold(friend, key, 1)
  lu.assertTrue(map.room(0, 0):child(door):get("Door").is_open)
  local ask = ('return require("map").room(0, 0):child(%q):get("Door").is_open'):format(door)
  lu.assertTrue(friend:eval(ask))
end

function test_the_game_is_lost_only_when_both_have_fallen()
  local friend, host = join()
  local seed = Floor.current().seed
  play.strike_down(host)
  testing.advance(2)
  hold(friend, "right", 0.15)
  lu.assertEquals(host:get("Hero").hearts, 1)

  host:move(3, 0)
  play.strike_down(host)
  play.strike_down(friend.player.pawn)
  testing.advance(3)
  lu.assertStrContains(friend:eval(SCREEN), "THE SLIMES WIN")
  hold(friend, "return", 0.5)
  lu.assertEquals(Floor.current().seed, seed, "the saved floor")
  lu.assertEquals(keel.world.count { tag = "Hero.Standing" }, 2)
end

function test_the_last_to_fall_is_mourned_as_long_as_the_first()
  local friend, host = join()
  host:move(3, 0)
  play.strike_down(host)
  testing.advance(1.2)
  play.strike_down(friend.player.pawn)
  testing.advance(1.2)
  lu.assertNotNil(Floor.current())
  testing.advance(0.5)
  lu.assertNil(Floor.current())
end

function test_a_friend_comes_down_the_stairs_and_keeps_their_gold_while_away()
  local friend, host = join()
  friend.player.pawn:get("Hero").gold = 40
  play.move_to_exit(host)
  testing.advance(1.5)
  lu.assertStrContains(friend:eval(SCREEN), "Floor 2: The Roots")

  friend:disconnect()
  testing.advance(0.3)
  assert(quest.resume())
  lu.assertEquals(keel.world.count { tag = "Hero.Standing" }, 1)
  friend:reconnect()
  testing.advance(0.5)
  lu.assertEquals(friend:eval 'return keel.players.me().pawn:get("Hero").gold', 40)
  lu.assertEquals(keel.world.count { tag = "Hero.Standing" }, 2)
end
