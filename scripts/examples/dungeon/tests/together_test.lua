local lu = require "luaunit"
local map = require "map"
local testing = require "keel.testing"

local function join()
  local friend = testing.client("friend", { latency = 0.05 })
  testing.start()
  keel.loading.wait()
  testing.advance(2)
  return friend
end

local function hold(friend, key, seconds)
  friend:eval(("keel.testing.key(%q, true)"):format(key))
  testing.advance(seconds)
  friend:eval(("keel.testing.key(%q, false)"):format(key))
  testing.advance(0.5)
end

function test_a_friend_walks_their_own_hero_to_a_chest()
  local friend = join()
  local x, y = keel.players.me().pawn:position()
  hold(friend, "up", 0.35)
  lu.assertNil(map.room(0, 0):child "chest")
  lu.assertNil(friend:eval 'return require("map").room(0, 0):child "chest"')
  local gold = friend.player.pawn:get("Hero").gold
  lu.assertTrue(gold > 0)
  lu.assertEquals(friend:eval 'return keel.players.me().pawn:get("Hero").gold', gold)
  lu.assertEquals({ keel.players.me().pawn:position() }, { x, y, 0 })
end

function test_a_friend_opens_a_door_for_both()
  local friend = join()
  local is_east = map.room(0, 0):child("door_east"):is_active()
  hold(friend, "up", 0.33)
  hold(friend, is_east and "right" or "up", 1)
  local door = is_east and "door_east" or "door_north"
  lu.assertTrue(map.room(0, 0):child(door):get("Door").is_open)
  local ask = ('return require("map").room(0, 0):child(%q):get("Door").is_open'):format(door)
  lu.assertTrue(friend:eval(ask))
end
