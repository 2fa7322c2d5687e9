local lu = require "luaunit"
local support = require "tests.cli.support"

function test_a_stalled_hold_is_logged_once_with_its_line()
  local source = [[
    local busy = keel.loading.add_hold "Busy"
    keel.loading.add_hold "Stuck"
    for second = 1, 25 do
      keel.task.wait(1)
      busy:set_progress(second / 10000)
    end
  ]]
  local result = support.run_script(source, { args = { "--fast" } })
  lu.assertEquals(result.status, 0)
  lu.assertStrMatches(result.stderr, "[^\n]*main.lua:2: [^\n]*'Stuck'[^\n]* 10 s[^\n]*\n")
end

function test_a_pipe_gets_no_progress_and_a_hold_keeps_no_run_alive()
  local result = support.run_script [[
    keel.loading.add_hold("Forest", { text = "Growing trees" }):set_progress(0.5)
    keel.loading.wait()
    print "never"
  ]]
  lu.assertEquals(result, { status = 0, stdout = "", stderr = "" })
end

function test_the_holds_and_bundles_of_a_failed_mod_end_with_it()
  local game = support.write_tree {
    ["mod.ini"] = "name = game\nversion = 1.0\n",
    ["init.lua"] = [[
      keel.loading.on_changed(function(event) print(event.change, event.reason) end)
      keel.app.on_start(function() print(keel.loading.has_holds(), keel.bundle.stats().count) end)
    ]],
  }
  local mod = support.write_tree {
    ["mod.ini"] = "name = broken\nversion = 1.0\n",
    ["init.lua"] = [[
      keel.loading.add_hold "Mod"
      keel.bundle.load { "*", "game:*" }
      error "on purpose"
    ]],
  }
  local result = support.run { "run", game, "--mod", mod }
  lu.assertEquals(result.stdout, "added\tMod\nremoved\tMod\nfalse\t0\n")
  lu.assertStrContains(result.stderr, "on purpose")
end

support.main()
