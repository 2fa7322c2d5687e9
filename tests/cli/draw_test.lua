local lu = require "luaunit"
local support = require "tests.cli.support"

TestDraw = {}

function TestDraw.test_faults_are_told_once_and_spare_other_callbacks()
  local result = support.run_script [[
    local app, draw = keel.app, keel.draw
    app.window { width = 8, height = 8 }
    app.window {}
    app.on_draw(function() draw.push() end)
    app.on_draw(function() draw.push() error "broken brush" end)
    app.on_draw(function() print((pcall(draw.pop))) end)
    for _ = 1, 2 do draw.screenshot "a" end
    app.quit()
  ]]
  lu.assertEquals(result.stdout, "false\nfalse\n")
  local once = { ":4: this draw.push has no draw.pop", "broken brush\n%s*stack", "headless" }
  for _, text in ipairs(once) do
    lu.assertEquals(select(2, result.stderr:gsub(text, "")), 1, result.stderr)
  end
end

function TestDraw.test_commands_that_never_play_do_not_mention_the_window()
  local game = support.write_tree {
    ["mod.ini"] = "name = game\nversion = 1\n",
    ["init.lua"] = "assert(not keel.app.window {})",
    ["tests/a_test.lua"] = 'function test_a() assert(keel.testing.client("guest").player) end',
  }
  local mod = support.write_tree { ["mod.ini"] = "name = extra\nversion = 1\n", ["init.lua"] = "" }
  local commands = { { "test", game }, { "settings", game }, { "check", mod, "--game", game } }
  for _, command in ipairs(commands) do
    local result = support.run(command)
    lu.assertEquals(result.status, 0, result.stderr)
    lu.assertNotStrContains(result.stderr, "headless")
  end
end

support.main()
