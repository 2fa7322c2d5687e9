local Map = require "map"
local lu = require "luaunit"
local options = require "options"
local testing = require "keel.testing"

function test_a_trip_loads_walks_and_keeps_its_record()
  local entered = testing.record "Dungeon.Room.Entered"
  testing.start()
  lu.assertTrue(keel.loading.has_holds())
  keel.loading.wait()
  testing.advance(5)

  local gold = 0
  for _, event in ipairs(entered) do
    gold = gold + event.room.gold
  end
  lu.assertEquals(#entered, 8)
  lu.assertEquals(options.general.best_gold, gold)
end

function test_far_rooms_leave_memory_and_come_back_the_same()
  local map = Map.new({ { name = "A" }, { name = "B" }, { name = "C" } }, 20)
  map:follow(0, 0)
  local first = map:room(1, 1)
  map:follow(1000, 0)
  lu.assertNil(map:room(1, 1))
  map:follow(0, 0)
  lu.assertEquals(map:room(1, 1).name, first.name)
end
