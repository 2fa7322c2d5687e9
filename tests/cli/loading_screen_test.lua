local lu = require "luaunit"
local support = require "tests.cli.support"

local WINDOW = { SDL_VIDEODRIVER = "dummy" }
local LOADING = 'keel.app.window { width = 64, height = 64 } keel.loading.add_hold "World" '

local function screen(word)
  return ("keel.loading.set_screen { draw = function() print %q end }"):format(word)
end

local function make_package(name, source, test)
  return support.write_tree {
    ["mod.ini"] = ("name = %s\nversion = 1.0.0\n"):format(name),
    ["init.lua"] = source,
    ["tests/own_test.lua"] = test,
  }
end

function test_a_mods_screen_wins_over_a_later_one_of_the_game()
  local game = make_package(
    "game",
    ("keel.app.on_start(function() %s end)"):format(screen "game"),
    [[
    function test_it()
      keel.testing.start()
      keel.loading.add_hold "World"
      keel.testing.step()
      keel.testing.drawn()
    end]]
  )
  local result = support.run { "test", game, "--mod", make_package("skin", screen "from the mod") }
  lu.assertStrContains(result.stdout, "from the mod\n")
  lu.assertNotStrContains(result.stdout, "game\n")
end

function test_the_built_in_screen_takes_over_from_one_that_raises()
  local game = make_package(
    "game",
    'keel.loading.set_screen { assets = { "gone.png" }, draw = error }',
    [[
    function test_it()
      keel.loading.add_hold "World"
      keel.testing.step()
      local drawn = keel.testing.drawn()
      io.stderr:write("last: ", drawn[#drawn].kind, "\n")
    end]]
  )
  local result = support.run { "test", game }
  lu.assertEquals(result.status, 1)
  lu.assertStrContains(result.stderr, "last: throbber")
  lu.assertStrContains(result.stderr, "init.lua:1: the loading screen lacks an asset")
end

function test_a_listener_that_raises_spares_the_others()
  local game = make_package(
    "game",
    "",
    [[
    function test_it()
      keel.input.on_key(function(key) print("heard", key, keel.input.pressed(key)) end)
      keel.input.on_key(function() error "broken listener" end)
      keel.testing.key("a", true)
      keel.testing.step()
    end]]
  )
  local result = support.run { "test", game }
  lu.assertStrContains(result.stdout, "heard\ta\ttrue")
  lu.assertStrContains(result.stdout .. result.stderr, "broken listener")
end

function test_a_key_setting_reads_in_any_letter_case()
  local result = support.run_script(
    'print(keel.settings.define { name = "Keys", fields = { { "run", "r", type = "key" } } }.run)',
    { args = { "--set", "main:Keys.run=Left Shift" } }
  )
  lu.assertEquals(result, { status = 0, stdout = "left shift\n", stderr = "" })
end

function test_an_edit_changes_the_screen_in_place()
  local folder = make_package("game", LOADING .. 'require "screen"')
  support.write_file(folder .. "/screen.lua", screen "before")
  local game = support.start({ "run", folder, "--watch" }, { env = WINDOW, timeout = 20 })
  game:wait_for "before"
  support.write_file(folder .. "/screen.lua", screen "after")
  game:wait_for "after"
  game:signal "TERM"
  lu.assertNotStrContains(game:wait().stdout, "after\nbefore")
end

function test_the_examples_draw()
  for _, name in ipairs { "tips", "holds", "throbber" } do
    local script = ("scripts/examples/loading_screens/%s.lua"):format(name)
    local picture = support.temp_dir() .. "/screen.png"
    local result =
      support.run { "run", script, "--headless", "--frames", "2", "--screenshot", picture }
    lu.assertEquals(result.status, 0, result.stderr)
    lu.assertTrue(support.exists(picture))
  end
end

support.main()
