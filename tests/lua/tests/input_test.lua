local assert_refused = require "refusal"
local lu = require "luaunit"
local input, testing = keel.input, keel.testing

local function listen(heard, name, result)
  return input.on_key(function(key, down, is_repeat)
    table.insert(heard, name .. (is_repeat and "*" or down and "+" or "-") .. key)
    return result
  end)
end

local function send(key, down)
  testing.key(key, down)
  testing.step()
end

function test_a_key_is_pressed_for_one_frame_and_down_until_released()
  testing.key("W", true)
  lu.assertFalse(input.is_down "w")
  testing.step()
  lu.assertEquals({ input.is_down "w", input.pressed "w" }, { true, true })
  send("w", true)
  lu.assertEquals({ input.is_down "w", input.pressed "w" }, { true, false })
  send("w", false)
  lu.assertFalse(input.is_down "w")
  send "É"
  lu.assertEquals({ input.is_down "é", input.pressed "é" }, { false, true })
end

function test_input_comes_first_in_a_frame_even_in_a_pause()
  local seen
  keel.clock.set_paused(true)
  keel.app.on_tick(function()
    seen = input.pressed "space"
  end)
  send "space"
  lu.assertTrue(seen)
end

function test_a_consumed_press_takes_its_repeats_and_release_along()
  local heard = {}
  listen(heard, "old")
  local middle = listen(heard, "middle", true)
  listen(heard, "new", "only true consumes")
  send("a", true)
  lu.assertEquals({ input.is_down "a", input.pressed "a" }, { false, false })
  middle:release()
  send("a", true)
  send("a", false)
  lu.assertEquals(heard, { "new+a", "middle+a", "new*a", "new-a" })
end

function test_a_release_cannot_be_consumed()
  local heard = {}
  listen(heard, "game")
  send("a", true)
  listen(heard, "menu", true)
  send("a", false)
  lu.assertEquals(heard, { "game+a", "menu-a", "game-a" })
  lu.assertFalse(input.is_down "a")
end

function test_listeners_may_come_and_go_during_an_event()
  local heard = {}
  listen(heard, "kept")
  local removed = listen(heard, "removed")
  local own
  own = input.on_key(function()
    own:release()
    removed:release()
    listen(heard, "added")
    testing.key("c", true)
  end)
  testing.key("a", true)
  send("b", true)
  lu.assertEquals(heard, { "kept+a", "added+b", "kept+b" })
  testing.step()
  lu.assertTrue(input.pressed "c")
end

function test_clicks_and_text()
  local heard = {}
  local function note(...)
    table.insert(heard, { ... })
  end
  input.on_mouse(note)
  input.on_text(note)
  testing.click(10, 20.5)
  testing.click(3, 4, "wheel_up")
  testing.key "space"
  send "tab"
  lu.assertEquals(heard, {
    { "left", true, 10, 20.5 },
    { "left", false, 10, 20.5 },
    { "wheel_up", true, 3, 4 },
    { " " },
  })
  lu.assertEquals({ input.mouse() }, { 3, 4 })
end

function test_a_full_queue_leaves_nothing_held()
  send("up", true)
  for _ = 1, 255 do
    testing.key("down", true)
  end
  assert_refused("at most 255 input events", testing.key, "up", false)
  testing.step()
  lu.assertEquals({ input.is_down "up", input.is_down "down" }, { false, false })
end

function test_only_32_keys_are_held()
  for code = 0x4e00, 0x4e20 do
    testing.key(utf8.char(code), true)
  end
  testing.step()
  lu.assertEquals({ input.is_down "\u{4e1f}", input.is_down "\u{4e20}" }, { true, false })
end

function test_keys_follow_a_model()
  math.randomseed(5)
  local keys, consumes, held, heard = { "up", "down", "f1" }, false, {}, {}
  input.on_key(function(key, down)
    heard[key] = down
  end)
  input.on_key(function()
    return consumes
  end)
  for _ = 1, 500 do
    local key, down = keys[math.random(#keys)], math.random(2) == 1
    consumes = math.random(3) == 1
    local is_pressed = down and not held[key] and not consumes
    held[key] = down and (held[key] or consumes and "consumed" or "down")
    send(key, down)
    lu.assertEquals(input.pressed(key), is_pressed)
    lu.assertEquals(input.is_down(key), held[key] == "down")
    lu.assertEquals(heard[key] or false, held[key] == "down")
  end
end

function test_unknown_names_get_the_nearest()
  assert_refused("did you mean 'space'?", input.is_down, "spcae")
  assert_refused("did you mean 'return'?", input.pressed, "Enter")
  assert_refused("did you mean 'left shift'?", testing.key, "lshift", true)
  for _, name in ipairs { "\xff", "\n", "up\0", ("x"):rep(500) } do
    assert_refused("must name a key", input.is_down, name)
  end
  assert_refused("the name is empty", testing.key, "")
  assert_refused("function expected", input.on_key)
  lu.assertFalse(input.is_down "")
end

function test_a_key_field_holds_a_name_in_lower_case()
  local controls = keel.settings.define {
    name = "Controls",
    fields = { { "jump", "Space", type = "key" }, { "spare", type = "key" } },
  }
  lu.assertEquals({ controls.jump, controls.spare }, { "space", "" })
  controls.jump = "Left Shift"
  assert_refused("did you mean 'escape'?", function()
    controls.jump = "esc"
  end)
  lu.assertEquals(controls.jump, "left shift")
end
