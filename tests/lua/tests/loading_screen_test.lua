local assert_refused = require "refusal"
local lu = require "luaunit"
local draw, input, loading, testing = keel.draw, keel.input, keel.loading, keel.testing

local function next_drawn(kind)
  testing.step()
  for _, command in ipairs(testing.drawn()) do
    if command.kind == kind then
      return command
    end
  end
end

local function set_screen(name, options)
  options = options or {}
  function options.draw(state)
    options.state = state
    draw.text(name, 0, 0)
  end
  return loading.set_screen(options)
end

function test_the_built_in_screen_has_a_throbber_and_then_a_bar()
  lu.assertNil(next_drawn "rect")
  local hold = loading.add_hold("World", { text = "Érosion" })
  lu.assertNotNil(next_drawn "throbber")
  hold:set_progress(0.5)
  lu.assertEquals(next_drawn("bar").fraction, 0.5)
  lu.assertEquals(next_drawn("text").text, "Érosion")
  hold:release()
  testing.advance(0.25)
  lu.assertNil(next_drawn "rect")
end

function test_the_newest_screen_wins_until_it_is_released()
  set_screen "first"
  local second = set_screen "second"
  loading.add_hold "World"
  lu.assertEquals(next_drawn("text").text, "second")
  second:release()
  lu.assertEquals(next_drawn("text").text, "first")
end

function test_a_screen_stays_its_minimum_and_fades_even_in_a_pause()
  local screen = { min_time = 1, fade = 0.5 }
  set_screen("own", screen)
  keel.clock.set_paused(true)
  local hold = loading.add_hold("World", { text = "Hills" })
  hold:set_progress(0.5)
  testing.step()
  hold:set_progress(0.25)
  next_drawn "text"
  lu.assertEquals({ screen.state.progress, screen.state.holds[1].reason }, { 0.5, "World" })
  hold:release()
  testing.step(58)
  lu.assertEquals(next_drawn("text").color[4], 1)
  lu.assertEquals(screen.state, { progress = 1, text = "Hills", elapsed = 1, holds = {} })
  testing.step(14)
  lu.assertAlmostEquals(next_drawn("text").color[4], 0.5, 0.01)
  testing.step(15)
  lu.assertNil(next_drawn "text")
end

function test_it_takes_the_input_and_no_key_sticks()
  local heard = {}
  input.on_key(function(key, down)
    table.insert(heard, (down and "+" or "-") .. key)
  end)
  input.on_mouse(error)
  testing.key("up", true)
  testing.step()
  local hold = loading.add_hold "World"
  testing.key("up", false)
  testing.key("down", true)
  testing.click(1, 1)
  testing.step()
  lu.assertFalse(input.is_down "up" or input.is_down "down" or input.pressed "down")
  hold:release()
  testing.key("down", false)
  testing.key "left"
  testing.step()
  lu.assertEquals(heard, { "+up", "-up", "+left", "-left" })
end

function test_assets_load_before_the_first_draw_and_go_with_the_screen()
  loading.add_hold "World"
  testing.step()
  local options = { assets = { "bundle/a.txt" } }
  local screen = set_screen("own", options)
  lu.assertEquals(#testing.drawn(), 1)
  lu.assertEquals(next_drawn("text").text, "own")
  lu.assertEquals(keel.bundle.stats().count, 1)
  screen:release()
  lu.assertEquals(keel.bundle.stats().count, 0)
end

function test_a_screen_may_release_itself()
  local screen
  screen = loading.set_screen {
    draw = function()
      screen:release()
    end,
  }
  loading.add_hold "World"
  lu.assertNil(next_drawn "throbber")
  lu.assertNotNil(next_drawn "throbber")
end

function test_bad_options_are_refused()
  assert_refused("did you mean 'min_time'?", loading.set_screen, { mintime = 1 })
  assert_refused("'fade' must be 0 or more", loading.set_screen, { fade = -1 })
  assert_refused("path 1: string expected", loading.set_screen, { assets = { 1 } })
  assert_refused("table expected", loading.set_screen, print)
end
