local lu = require "luaunit"
local tilemap = require "keel.tilemap"

local function new_map()
  return tilemap.new { name = "floor", size = 1, solid = { 1 } }
end

local function spell(cells)
  local words = {}
  for i, cell in ipairs(cells) do
    words[i] = cell.x .. "," .. cell.y
  end
  return table.concat(words, " ")
end

TestPath = {}

function TestPath:test_a_path_has_both_ends()
  local map = new_map()
  lu.assertEquals(map:path(3, -4, 3, -4), { { x = 3, y = -4 } })
  lu.assertEquals(spell(map:path(1, 0, -1, 0)), "1,0 0,0 -1,0")
  lu.assertEquals(#map:path(0, 0, 2, 2), 5)
  lu.assertEquals(spell(map:path(0, 0, 2, 2, { diagonal = true })), "0,0 1,1 2,2")
end

function TestPath:test_no_corner_is_cut_and_changes_count_at_once()
  local map = new_map()
  lu.assertEquals(#map:path(0, 0, 1, 1, { diagonal = true }), 2)
  map:set(1, 0, 1)
  lu.assertEquals(spell(map:path(0, 0, 1, 1, { diagonal = true })), "0,0 0,1 1,1")
end

function TestPath:test_earlier_searches_do_not_change_the_choice()
  local map = new_map()
  map:fill(20, -30, 20, 30, 1)
  local first = map:path(0, 0, 40, 0)
  map:path(90, 90, -90, -90, { diagonal = true })
  lu.assertEquals(#first, 103)
  lu.assertEquals(map:path(0, 0, 40, 0), first)
end

function TestPath:test_failures_give_a_reason()
  local map = new_map()
  map:fill(-1, -1, 1, 1, 1)
  map:set(0, 0, 0)
  lu.assertEquals({ map:path(1, 1, 5, 5) }, { nil, "the start is solid" })
  lu.assertEquals({ map:path(5, 5, 1, 1) }, { nil, "the goal is solid" })
  lu.assertEquals({ map:path(0, 0, 5, 5) }, { nil, "no path" })
  lu.assertEquals({ map:path(5, 5, 0, 0) }, { nil, "no path within max_cells (262144)" })
  lu.assertEquals({ map:path(-1e9, 9, 1e9, 9) }, { nil, "the search spread too far" })
  lu.assertEquals(#map:path(5, 5, 14, 5, { max_cells = 10 }), 10)
  lu.assertNil(map:path(5, 5, 14, 5, { max_cells = 9 }))
end

function TestPath:test_bad_arguments_raise()
  local map = new_map()
  local function assert_raises(text, ...)
    lu.assertErrorMsgContains(text, map.path, map, ...)
  end
  assert_raises("integer", 0.5, 0, 1, 1)
  assert_raises("got NaN", 0, 0, 1, 0 / 0)
  assert_raises("1000000000", 0, 0, math.mininteger, 1)
  assert_raises("diagonal", 0, 0, 1, 1, { diagonals = true })
  assert_raises("option 'max_cells' must be from 1 to 1000000", 0, 0, 1, 1, { max_cells = 0 })
  assert_raises("option 'max_cells' must be from 1 to 1000000", 0, 0, 1, 1, { max_cells = 1000001 })
end
