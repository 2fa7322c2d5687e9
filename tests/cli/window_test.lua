-- A real window, on an X server of the test's own.
local lu = require "luaunit"
local support = require "tests.cli.support"

local server = support.start_program { "Xvfb", "-displayfd", "1", "-screen", "0", "1024x768x24" }
repeat
  server:wait_for "\n" -- a warning may come first
until server:stdout():find "\n"
local ENV = { DISPLAY = ":" .. server:stdout():match "%d+", WAYLAND_DISPLAY = false }

local GAME = [[
  local app, draw, input = keel.app, keel.draw, keel.input
  app.window { title = "Keel test", width = 640, height = 360 }
  input.on_key(function(key, down) print("key", key, down) end)
  input.on_text(function(text) print("text", text) end)
  input.on_mouse(function(button, down, x, y) print(("%s %s %d %d"):format(button, down, x, y)) end)
  local last
  app.on_draw(function()
    local size = ("size %d %d"):format(draw.size())
    draw.text(size, 10, 10)
    if size ~= last then print(size) end
    last = size
  end)
]]

local function xdotool(line)
  local result = support.run_program({ "sh", "-c", "xdotool " .. line }, { env = ENV })
  lu.assertEquals(result.status, 0, result.stderr)
  return result.stdout
end

local function start(source, args)
  local game = support.start_script(GAME .. source, { env = ENV, args = args, timeout = 8 })
  game:wait_for "size 640 360"
  local window = xdotool("search --name 'Keel test'"):match "%d+"
  xdotool("windowfocus --sync " .. window)
  return game, window
end

local function stop(game)
  game:signal "TERM"
  local result = game:wait()
  lu.assertEquals(result.status, 0, result.stderr)
  return result
end

function test_keys_clicks_and_a_new_size_reach_the_game()
  local shot = support.temp_dir() .. "/shot.png"
  local game, window = start("app.on_quit(function() print 'bye' end)", { "--screenshot", shot })
  xdotool(("mousemove --window %s 30 40 click 3 click 4 key a key Return"):format(window))
  game:wait_for "key\treturn\tfalse"
  xdotool(("windowsize %s 500 300"):format(window))
  game:wait_for "size 500 300"
  local output = stop(game).stdout
  lu.assertStrContains(output, "right true 30 40\nright false 30 40\nwheel_up true 30 40\n")
  lu.assertStrContains(output, "key\ta\ttrue\ntext\ta\nkey\ta\tfalse\n")
  lu.assertStrContains(output, "bye")
  lu.assertEquals({ string.unpack(">I4I4", support.read_file(shot), 17) }, { 500, 300, 25 })
end

function test_a_setting_changed_on_its_screen_is_saved()
  local source = [[
    local settings = require "keel.settings"
    settings.define { name = "Video", page = "Video", fields = { { "shadows", false } } }
    keel.messages.listen("Keel.Message.Settings.Changed", function(change)
      print("changed", change.key, change.value)
    end)
    input.on_mouse(function() settings.show "Video" print "shown" end)
  ]]
  local folder = support.temp_dir()
  local game, window = start(source, { "--user-dir", folder })
  xdotool(("mousemove --window %s 2 2 click 1"):format(window))
  game:wait_for "shown"
  xdotool "key --delay 60 ctrl+f s h a d Return End space"
  game:wait_for "changed\tshadows\ttrue"
  stop(game)
  lu.assertStrMatches(support.read_file(folder .. "/settings.ini"), ".*shadows ?= ?true.*")
end

function test_headless_opens_no_window_on_a_display()
  local result = support.run_script(GAME, { env = ENV, args = { "--headless" } })
  lu.assertEquals({ result.status, result.stdout }, { 0, "" })
  lu.assertStrContains(result.stderr, "runs headless")
end

support.main(function()
  server:signal "TERM"
  server:wait()
end)
