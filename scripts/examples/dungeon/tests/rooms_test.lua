local Floor = require "floor"
local lu = require "luaunit"
local map = require "map"
local maze = require "maze"
local play = require "tests.play"
local testing = require "keel.testing"

local function visit(hero, x, y)
  hero:set_position(x, y)
  testing.step()
end

function test_the_way_to_the_exit_has_a_door_on_both_sides_of_each_wall()
  for seed = 1, 50 do
    for rooms = 1, 6 do
      local from_x, from_y = maze.along(seed, rooms - 1)
      local to_x, to_y = maze.along(seed, rooms)
      local side = to_x > from_x and 2 or 1
      lu.assertTrue(maze.has_door(seed, from_x, from_y, maze.SIDES[side]))
      lu.assertTrue(maze.has_door(seed, to_x, to_y, maze.SIDES[side + 2]))
    end
  end
end

function test_each_side_has_a_wall_or_a_doorway_that_the_next_room_shares()
  play.begin()
  for cx = -2, 1 do
    local room, next_room = map.room(cx, 0), map.room(cx + 1, 0)
    local is_open = room:child("door_east"):is_active()
    lu.assertEquals(room:child("wall_east"):is_active(), not is_open)
    lu.assertEquals(room:child("jamb_east_b"):is_active(), is_open)
    lu.assertEquals(next_room:child("door_west"):is_active(), is_open)
  end
end

function test_far_rooms_leave_the_world_and_come_back_as_they_were()
  local hero = play.begin()
  local gold = map.room(0, 0):child("chest"):get("Loot").gold
  map.room(1, 1):child("chest"):destroy()
  visit(hero, 1000, 3)
  lu.assertNil(map.room(1, 1))
  visit(hero, 3, 3)
  lu.assertNil(map.room(1, 1):child "chest")
  lu.assertEquals(map.room(0, 0):child("chest"):get("Loot").gold, gold)
end

function test_only_the_rooms_that_were_left_last_are_remembered()
  map.ROOMS_REMEMBERED = 4
  local hero = play.begin()
  map.room(0, 0):child("chest"):destroy()
  visit(hero, 1000, 3)
  visit(hero, 2000, 3)
  lu.assertEquals(#keel.storage.rooms, 4)
  visit(hero, 3, 3)
  lu.assertNotNil(map.room(0, 0):child "chest")
end

function test_a_travel_leaves_no_room_behind()
  visit(play.begin(), 1000, 3)
  assert(keel.world.travel("gate"):wait())
  testing.step(2)
  lu.assertNil(Floor.current())
  lu.assertEquals(keel.world.count { component = "Room" }, 0)
  lu.assertEquals(map.memories(), {})
end
