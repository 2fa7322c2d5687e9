local lu = require "luaunit"
local settings, testing = keel.settings, keel.testing

local function define()
  local general = settings.define {
    name = "Game",
    page = "Game",
    fields = {
      { "hints", true, label = "Hints", description = "Shows tips." },
      { "volume", 50, type = "integer", min = 0, max = 100, label = "Volume", category = "Sound" },
      { "lives", 3, type = "integer", min = 1, label = "Lives", category = "Rules" },
      { "mode", "easy", choices = { "easy", "fair", "hard" }, label = "Mode", category = "Rules" },
      { "hero", "Zoë", label = "Hero", category = "Rules" },
      { "jump", "space", type = "key", label = "Jump", category = "Rules" },
      { "servers", {}, label = "Servers", category = "Rules" },
    },
  }
  settings.define { name = "Game Camera", page = "Game", fields = { { "zoom", 1.5 } } }
  settings.define { name = "Online", page = "Online", fields = { { "port", 7777 } } }
  return general
end

local function open(name)
  local general = define()
  settings.show(name or "Game")
  return general
end

local function find(text)
  for _, command in ipairs(testing.drawn()) do
    if command.text == text then
      return command
    end
  end
end

local function press(...)
  for _, key in ipairs { ... } do
    local modifier, rest = key:match "^(%a+)%+(.+)"
    if modifier then
      testing.key("left " .. modifier, true)
      testing.key(rest)
      testing.key("left " .. modifier, false)
    else
      testing.key(key)
    end
  end
  testing.step()
end

local function down(count)
  for _ = 1, count do
    press "down"
  end
end

-- On a text, or on its line at `x`.
local function click(text, x, button)
  local command = assert(find(text), text)
  testing.click(x or command.x + 1, command.y + command.height / 2, button)
  testing.step()
end

TestSettingsScreen = {}

function TestSettingsScreen.test_it_takes_the_input_until_escape_closes_it()
  local heard = 0
  keel.input.on_key(function(_, is_down)
    heard = heard + (is_down and 1 or 0)
  end)
  open()
  lu.assertTrue(settings.is_open())
  press("x", "escape")
  lu.assertEquals({ heard, settings.is_open() }, { 0, false })
  lu.assertNil(find "Settings")
  press "x"
  lu.assertEquals(heard, 1)
end

function TestSettingsScreen.test_show_expands_a_block_and_a_click_collapses_it()
  open()
  lu.assertNil(find "zoom")
  settings.show "Game Camera"
  lu.assertNotNil(find "zoom")
  click "Camera"
  lu.assertNil(find "zoom")
  click "Online"
  lu.assertNotNil(find "port")
end

function TestSettingsScreen.test_every_control_by_keyboard()
  local game = open()
  press("down", "space")
  lu.assertNotNil(find "Shows tips.")
  press("down", "right", "shift+right", "down", "return", "9", "return", "down", "left")
  press("down", "return", "backspace", "e", "return", "down", "return", "j")
  press("down", "return", "ctrl+a", "[", "4", "]", "return")
  lu.assertEquals(
    { game.hints, game.volume, game.lives, game.mode, game.hero, game.jump, game.servers[1] },
    { false, 61, 9, "hard", "Zoe", "j", 4 }
  )
  lu.assertNotNil(find "7 changed")
  press("delete", "up", "delete", "ctrl+z")
  lu.assertEquals({ #game.servers, game.jump }, { 0, "j" })
end

function TestSettingsScreen.test_a_refused_value_says_why_and_escape_drops_it()
  local game = open()
  down(3)
  press("return", "0", "return")
  lu.assertNotNil(find "Lives must be at least 1, got 0")
  press "escape"
  lu.assertEquals({ game.lives, settings.is_open() }, { 3, true })
end

function TestSettingsScreen.test_the_mouse_changes_resets_and_undoes()
  local game = open()
  local number = find("50").x
  click "Hints"
  click "easy"
  click("Volume", number - 100)
  local volume = game.volume
  lu.assertTrue(volume > 50 and volume < 100)
  click("Mode", number + 55)
  lu.assertEquals({ game.hints, game.mode }, { false, "easy" })
  click "Undo"
  lu.assertEquals({ game.mode, game.volume }, { "fair", volume })
  click "Undo"
  lu.assertEquals(game.volume, 50)
  click "My settings"
  lu.assertNotNil(find "The project")
  click "The project"
end

function TestSettingsScreen.test_a_click_on_a_slider_is_one_undo_step()
  local game = open()
  press("down", "down")
  local number = find "50"
  testing.click(number.x - 100, number.y + 5)
  testing.step()
  lu.assertNotEquals(game.volume, 50)
  lu.assertTrue(settings.undo())
  lu.assertEquals(game.volume, 50)
  lu.assertFalse(settings.undo())
end

function TestSettingsScreen.test_search_and_topic_filter_and_escape_clears_them()
  open()
  press("ctrl+f", "z", "o", "o")
  lu.assertNotNil(find "zoom")
  lu.assertNil(find "Hints")
  press "q"
  lu.assertNotNil(find "No settings match.")
  press "escape"
  lu.assertNotNil(find "Hints")
  press("tab", "left")
  lu.assertNotNil(find "port")
  lu.assertNil(find "Game")
end

function TestSettingsScreen.test_it_follows_changes_and_works_in_a_pause()
  local game = open()
  lu.assertNotNil(find "50")
  game.volume = 77
  settings.define { name = "Late", page = "Late", fields = { { "text", "a\0\xff" } } }
  lu.assertNotNil(find "77")
  click "Late"
  lu.assertNotNil(find "text")
  keel.clock.set_paused(true)
  press("pageup", "pageup", "right", "down", "space")
  lu.assertFalse(game.hints)
end

function TestSettingsScreen.test_no_settings()
  settings.show()
  press("down", "tab", "tab", "return", "pagedown", "end", "delete")
  lu.assertNotNil(find "This game has no settings.")
end

function TestSettingsScreen.test_long_lists_scroll_and_draw_only_what_shows()
  local fields = {}
  for index = 1, 500 do
    fields[index] = { "field" .. index, index }
  end
  settings.define { name = "Many", page = "Many", fields = fields }
  for index = 1, 40 do
    settings.define { name = "P" .. index, page = "P" .. index, fields = { { "on", true } } }
  end
  settings.show "Many"
  click("field5", nil, "wheel_down")
  click("field5", nil, "wheel_down")
  lu.assertNil(find "field1")
  press "end"
  lu.assertNotNil(find "field500")
  lu.assertTrue(#testing.drawn() < 300)
  settings.show "P40"
  lu.assertNotNil(find "P40")
end
