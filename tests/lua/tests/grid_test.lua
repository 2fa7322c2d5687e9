local grid = require "keel.grid"
local lu = require "luaunit"

local function spell(cells)
  local words = {}
  for i, cell in ipairs(cells) do
    words[i] = cell.x .. "," .. cell.y
  end
  return table.concat(words, " ")
end

-- The error must say `text`, and point at the line of the call.
local function assert_raises(text, fn, ...)
  local arguments, line = table.pack(...), nil
  local succeeded, message = pcall(function()
    line = debug.getinfo(1, "l").currentline + 1
    fn(table.unpack(arguments, 1, arguments.n))
  end)
  lu.assertFalse(succeeded)
  lu.assertStrContains(message, "grid_test.lua:" .. line .. ":")
  lu.assertStrContains(message, text)
end

TestGrid = {}

function TestGrid:test_cells_go_by_floor()
  lu.assertEquals({ grid.cell(-0.5, 16, 16) }, { -1, 1 })
  lu.assertEquals({ grid.cell(1, 4.3, 0.1) }, { 10, 43 })
  lu.assertEquals({ grid.cell(2 ^ 60, -2 ^ 63, 1) }, { 1 << 60, math.mininteger })
  lu.assertEquals(math.type((grid.cell(0.5, 0.5, 1))), "integer")
end

function TestGrid:test_geometry()
  lu.assertEquals({ grid.cell_min(-1, 2, 10) }, { -10, 20 })
  lu.assertEquals({ grid.cell_center(-1, 2, 10) }, { -5, 25 })
  lu.assertEquals({ grid.cell_bounds(-1, 2.0, 10) }, { -10, 20, 0, 30 })
  lu.assertAlmostEquals(grid.cull_distance(2, 10), 10 + math.sqrt(2), 1e-12)
  lu.assertEquals(grid.distance_squared_to_cell(3, 16, -1, 2, 10), 25)
  lu.assertEquals(grid.cell_distance_squared(1, 2, -2, 6), 25)
  lu.assertEquals(grid.cell_distance_squared(math.mininteger, 0, 1, 0), math.maxinteger)
end

function TestGrid:test_lists_have_their_order()
  lu.assertEquals(spell(grid.cells_in_radius(0, 0, 0, 10)), "0,0 -1,-1 0,-1 -1,0")
  lu.assertEquals(spell(grid.cells_in_radius(8, 5, 5, 10)), "0,0 1,0 0,-1 0,1")
  lu.assertEquals(spell(grid.cells_in_disk(5, -5, 1.2)), "5,-5 5,-6 4,-5 6,-5 5,-4")
  lu.assertEquals(spell(grid.neighbors(0, 7, 4)), "0,6 -1,7 1,7 0,8")
  lu.assertEquals(spell(grid.neighbors(0, 7, 8)), "-1,6 0,6 1,6 -1,7 1,7 -1,8 0,8 1,8")
end

function TestGrid:test_max_cells_bounds_any_radius()
  lu.assertEquals(spell(grid.cells_in_radius(8, 5, 1e300, 10, 2)), "0,0 1,0")
  lu.assertEquals(spell(grid.cells_in_radius(8, 5, math.huge, 10, 2)), "0,0 1,0")
  lu.assertEquals(grid.cells_in_radius(8, 5, 5, 10, 0), {})
  lu.assertEquals(#grid.cells_in_radius(8, 5, 5, 10, math.maxinteger), 4)
end

function TestGrid:test_known_values_pin_the_hash()
  lu.assertEquals(grid.mix(0), 0xe220a8397b1dcdaf)
  lu.assertEquals(grid.mix(-1), 0xe4d971771b652c20)
  lu.assertEquals(grid.hash_cell(1, 0), 0x44e5b98100c67fb0)
  lu.assertEquals(grid.hash_cell(3, -7, 42), 0x9a6ae9905cd71ac9)
  lu.assertEquals(grid.random(0, 1), 0.18436667429957676)
  lu.assertEquals(grid.random(3, -7, 42), 0.603193853134908)
end

function TestGrid:test_windows()
  lu.assertEquals({ grid.window_min(0, 10, 5) }, { -2, 8 })
  lu.assertEquals({ grid.window_move(-2, 8, 2, 9, 5, 2) }, { 0, 0 })
  lu.assertEquals({ grid.window_move(-2, 8, 3, 9, 5, 2) }, { 3, -1 })
end

local VALID_ARGUMENTS = {
  cell = { 1, 2, 3 },
  cell_bounds = { 1, 2, 3 },
  cell_center = { 1, 2, 3 },
  cell_distance_squared = { 1, 2, 3, 4 },
  cell_min = { 1, 2, 3 },
  cells_in_disk = { 1, 2, 3 },
  cells_in_radius = { 1, 2, 3, 4, 5 },
  cull_distance = { 1, 2 },
  distance_squared_to_cell = { 1, 2, 3, 4, 5 },
  hash_cell = { 1, 2, 3 },
  mix = { 1 },
  neighbors = { 1, 2, 4 },
  random = { 1, 2, 3 },
  window_min = { 1, 2, 3 },
  window_move = { 1, 2, 3, 4, 5, 6 },
}

function TestGrid:test_every_argument_refuses_what_is_not_a_finite_number()
  for name, fn in pairs(grid) do
    local valid = name == "streamer" and {} or VALID_ARGUMENTS[name]
    for position = 1, #valid do
      for _, wrong in ipairs { "1", {}, false, 0 / 0, -math.huge } do
        local arguments = { table.unpack(valid) }
        arguments[position] = wrong
        assert_raises("bad argument #" .. position, fn, table.unpack(arguments))
      end
    end
    assert_raises("bad argument #1", fn)
  end
end

function TestGrid:test_numbers_out_of_range_raise()
  assert_raises("bad argument #3", grid.cell, 0, 0, 0)
  assert_raises("bad argument #1", grid.cell_min, 0.5, 0, 1)
  assert_raises("bad argument #3", grid.cells_in_radius, 0, 0, -1, 1)
  assert_raises("at least 0", grid.cells_in_radius, 0, 0, 1, 1, -1)
  assert_raises("4 or 8", grid.neighbors, 0, 0, 6)
  assert_raises("at least 1", grid.window_min, 0, 0, 0)
  assert_raises("at least 0", grid.window_move, 0, 0, 0, 0, 1, -1)
  assert_raises("64 bits", grid.cell, 2 ^ 63, 0, 1)
  assert_raises("64 bits", grid.neighbors, math.maxinteger, 0, 4)
  assert_raises("64 bits", grid.cells_in_disk, 0, math.mininteger, 1)
  assert_raises("64 bits", grid.window_min, math.mininteger, 0, 2)
  assert_raises("4 million", grid.cells_in_disk, 0, 0, 1e18)
  assert_raises("4 million", grid.cells_in_radius, 0, 0, math.huge, 1)
end

-- A streamer, with a log such as "+0,0 -0,0". It checks that enters and leaves alternate, and that
-- no callback runs inside another. `react` is called in the middle of each one.
local function watch(options, react)
  local watcher = { log = {}, loaded = {} }
  local is_inside = false
  local function callback(sign)
    return function(cx, cy)
      local key = cx .. "," .. cy
      lu.assertFalse(is_inside)
      lu.assertEquals(watcher.loaded[key] == nil, sign == "+")
      is_inside = true
      table.insert(watcher.log, sign .. key)
      if react then
        react(watcher.streamer, sign .. key)
      end
      watcher.loaded[key] = sign == "+" or nil
      is_inside = false
    end
  end
  options.on_enter, options.on_leave = callback "+", callback "-"
  watcher.streamer = grid.streamer(options)
  function watcher.take()
    local text = table.concat(watcher.log, " ")
    watcher.log = {}
    return text
  end
  return watcher
end

TestStreamer = {}

function TestStreamer:test_cells_enter_nearest_first_and_leave_beyond_the_slack()
  local watcher = watch { size = 10, radius = 3, slack = 1.5 }
  watcher.streamer:set_focus("player", 9, 8)
  lu.assertEquals(watcher.take(), "+0,0 +1,0 +0,1 +1,1")
  watcher.streamer:set_focus("player", 14.5, 5)
  lu.assertEquals(watcher.take(), "-0,1 -1,1")
  watcher.streamer:set_focus("player", 17, 5)
  lu.assertEquals(watcher.take(), "-0,0 +2,0")
end

function TestStreamer:test_a_shared_cell_enters_and_leaves_once()
  local watcher, key = watch { size = 10, radius = 1 }, {}
  watcher.streamer:set_focus(1, 5, 5)
  watcher.streamer:set_focus(key, 6, 6)
  lu.assertTrue(watcher.streamer:remove_focus(1.0))
  lu.assertFalse(watcher.streamer:remove_focus(1))
  lu.assertEquals(watcher.take(), "+0,0")
  lu.assertTrue(watcher.streamer:remove_focus(key))
  lu.assertEquals(watcher.take(), "-0,0")
end

function TestStreamer:test_closing_makes_every_cell_leave()
  local watcher = watch { size = 10, radius = 1 }
  do
    local streamer <close> = watcher.streamer
    streamer:set_focus("a", 25, 5)
    streamer:set_focus("b", 5, 5)
    collectgarbage()
  end
  watcher.streamer:release()
  lu.assertFalse(watcher.streamer:is_valid())
  lu.assertEquals(watcher.take(), "+2,0 +0,0 -2,0 -0,0")
end

function TestStreamer:test_a_callback_may_release_it()
  local watcher = watch({ size = 10, radius = 3 }, function(streamer, event)
    if event ~= "+0,0" then
      streamer:release()
      collectgarbage()
    end
  end)
  watcher.streamer:set_focus("player", 9, 8)
  lu.assertEquals(watcher.take(), "+0,0 +1,0 -0,0 -1,0")
end

function TestStreamer:test_a_callback_may_move_add_and_remove_foci()
  local watcher = watch({ size = 10, radius = 3 }, function(streamer, event)
    if event == "+0,0" then
      streamer:set_focus("player", 55, 5)
    elseif event == "-0,0" then
      streamer:set_focus("scout", 75, 5)
    elseif event == "+7,0" then
      streamer:remove_focus "scout"
    end
  end)
  watcher.streamer:set_focus("player", 9, 8)
  lu.assertEquals(watcher.take(), "+0,0 -0,0 +5,0 +7,0 -7,0")
end

function TestStreamer:test_enters_and_leaves_pair_up_whatever_the_callbacks_do()
  math.randomseed(1)
  local function meddle(streamer)
    local roll = math.random(200)
    if roll == 1 then
      streamer:release()
    elseif roll < 6 and streamer:is_valid() then
      streamer:remove_focus(math.random(3))
    elseif roll < 12 and streamer:is_valid() then
      streamer:set_focus(math.random(3), math.random(-20, 20), math.random(-20, 20))
    end
  end
  local events = 0
  for _ = 1, 100 do
    local watcher = watch({ size = 10, radius = 8, slack = 4 }, meddle)
    for _ = 1, 300 do
      meddle(watcher.streamer)
    end
    watcher.streamer:release()
    lu.assertEquals(watcher.loaded, {})
    events = events + #watcher.log
  end
  lu.assertTrue(events > 1000)
end

function TestStreamer:test_bad_options_raise()
  assert_raises("size", grid.streamer, { radius = 1 })
  assert_raises("radius", grid.streamer, { size = 1 })
  assert_raises("did you mean 'radius'", grid.streamer, { size = 1, raduis = 1 })
  assert_raises("4 million", grid.streamer, { size = 1, radius = 1e308, slack = 1e308 })
  for _, name in ipairs { "size", "radius", "slack", "on_enter", "on_leave" } do
    for _, wrong in ipairs { "1", -1, 0 / 0, math.huge } do
      local options = { size = 1, radius = 1 }
      options[name] = wrong
      assert_raises(name, grid.streamer, options)
    end
  end
end

function TestStreamer:test_misuse_raises_and_changes_nothing()
  local streamer = grid.streamer { size = 1, radius = 1 }
  for _, method in ipairs { streamer.set_focus, streamer.remove_focus } do
    assert_raises("bad argument #1", method, keel.handle.generate(), "a", 0, 0)
    assert_raises("key expected", method, streamer, nil, 0, 0)
    assert_raises("key expected", method, streamer, 0 / 0, 0, 0)
  end
  assert_raises("bad argument #3", streamer.set_focus, streamer, "a", "0", 0)
  assert_raises("bad argument #4", streamer.set_focus, streamer, "a", 0, 0 / 0)
  assert_raises("64 bits", streamer.set_focus, streamer, "a", 1e300, 0)
  lu.assertFalse(streamer:remove_focus "a")
  streamer:set_focus("a", 0, 0)
  streamer:release()
  assert_raises("released", streamer.set_focus, streamer, "a", 0, 0)
  assert_raises("released", streamer.remove_focus, streamer, "a")
end
