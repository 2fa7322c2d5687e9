local lu = require "luaunit"
local tilemap = require "keel.tilemap"

local LIMIT = 1000000000

local function new_map()
  return tilemap.new { name = "ground", size = 16, solid = { 2 } }
end

function test_cells_are_zero_until_set()
  local map = new_map()
  map:set(-1, -65, 65535)
  map:set(LIMIT, -LIMIT, 3.0)
  lu.assertEquals({ map:get(-1, -65), map:get(LIMIT, -LIMIT), map:get(0, 0) }, { 65535, 3, 0 })
  lu.assertEquals(map:get(-1 + (1 << 38), -65), 0)
  lu.assertEquals(map:get(math.mininteger, math.maxinteger), 0)
end

function test_fill_takes_both_corners_in_any_order()
  local map = new_map()
  map:fill(70, -3, -2, 4, 7)
  lu.assertEquals(
    { map:get(-2, -3), map:get(70, 4), map:get(71, 4), map:get(0, -4) },
    { 7, 7, 0, 0 }
  )
end

function test_a_huge_fill_changes_nothing()
  local map = new_map()
  lu.assertErrorMsgContains("the limit is 8192", map.fill, map, -LIMIT, -LIMIT, LIMIT, LIMIT, 1)
  lu.assertEquals(map:get(-LIMIT, -LIMIT), 0)
end

function test_release_frees_the_name_and_discards_the_tiles()
  local map = new_map()
  map:set(1, 1, 5)
  lu.assertTrue(tilemap.find "ground" == map)
  lu.assertErrorMsgContains("is already defined at", new_map)
  map:release()
  lu.assertNil(tilemap.find "ground")
  lu.assertErrorMsgContains("this tile map has been released", map.get, map, 1, 1)
  lu.assertEquals(new_map():get(1, 1), 0)
end

function test_bad_options_are_named()
  for text, options in pairs {
    ["'name'"] = { size = 1 },
    ["'size'"] = { name = "a", size = 0 / 0 },
    ["no colon or control character, got 'a:b'"] = { name = "a:b", size = 1 },
    ["option 'name': a name must have 1 to 255 bytes"] = { name = ("a"):rep(256), size = 1 },
    ["must be above 0"] = { name = "a", size = -1 },
    ["must list tiles"] = { name = "a", size = 1, solid = { [2] = true } },
    ["from 0 to 65535"] = { name = "a", size = 1, solid = { 65536 } },
    ["'solid'"] = { name = "a", size = 1, solids = { 1 } },
  } do
    lu.assertErrorMsgContains(text, tilemap.new, options)
  end
  lu.assertNil(tilemap.find "a")
end

function test_bad_cells_and_tiles_are_refused()
  local map = new_map()
  lu.assertErrorMsgContains("a tile from 0 to 65535", map.set, map, 0, 0, -1)
  lu.assertErrorMsgContains("a tile from 0 to 65535", map.fill, map, 0, 0, 1, 1, 65536)
  lu.assertErrorMsgContains("a cell from", map.set, map, LIMIT + 1, 0, 1)
  lu.assertErrorMsgContains("integer", map.get, map, 0.5, 0)
  lu.assertErrorMsgContains("keel.Tilemap expected", map.get, 0, 0)
  lu.assertEquals(map:get(0, 0), 0)
end
