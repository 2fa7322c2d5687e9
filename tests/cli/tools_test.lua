-- The checks that guard everything else must themselves fail when they should.
local lu = require "luaunit"
local support = require "tests.cli.support"
local system = require "tools.system"

local ROOT = system.run { "pwd" }

local function check_includes(tree)
  local words = { "lua5.4", ROOT .. "/tools/check_includes.lua" }
  for path in pairs(tree) do
    table.insert(words, path)
  end
  local options = { cwd = support.write_tree(tree), env = { LUA_PATH = ROOT .. "/?.lua" } }
  return support.run_program(words, options)
end

local function total_of(shell_script)
  local result = support.temp_dir() .. "/result"
  support.run_program { "lua5.4", "tests/run.lua", "record", result, "sh", "-c", shell_script }
  local total = support.run_program { "lua5.4", "tests/run.lua", "total", result }
  return { total.stdout:match "([^\n]*)\n$", total.status }
end

function test_includes_may_run_downwards()
  local result = check_includes {
    ["core/a/a.h"] = "#include <stddef.h>",
    ["bindings/b/b.h"] = '#include "core/a/a.h"\n#include <lua.h>',
  }
  lu.assertEquals(result, { status = 0, stdout = "", stderr = "" })
end

function test_includes_may_not_run_upwards_or_reach_the_system_from_the_core()
  local result = check_includes {
    ["core/a/a.h"] = '#include "host/h/h.h"\n#include <unistd.h>',
    ["host/h/h.h"] = "",
  }
  lu.assertEquals(result.status, 1)
  lu.assertStrContains(result.stderr, "core/a/a.h:1: core/ may not include host/h/h.h")
  lu.assertStrContains(result.stderr, "core/a/a.h:2: core/ may not include <unistd.h>")
end

function test_a_cycle_of_folders_is_shown_whole()
  local result = check_includes {
    ["core/a/a.h"] = '#include "core/b/b.h"',
    ["core/b/b.h"] = "",
    ["core/b/b.c"] = '#include "core/a/a.h"',
  }
  lu.assertEquals(result.status, 1)
  lu.assertStrContains(result.stderr, "core/a/a.h:1 includes core/b/b.h")
  lu.assertStrContains(result.stderr, "core/b/b.c:1 includes core/a/a.h")
end

function test_the_runner_reads_each_kind_of_summary()
  local cmocka = "echo '[==========] 3 test(s) run.'; echo '[  PASSED  ] 1 test(s).'; exit 2"
  local luaunit = "echo 'Ran 2 tests in 0.1 seconds, 2 successes, 0 failures'"
  lu.assertEquals(total_of(cmocka), { "1 passed, 2 failed", 1 })
  lu.assertEquals(total_of(luaunit), { "2 passed, 0 failed", 0 })
  lu.assertEquals(total_of "echo '12 passed, 0 failed'", { "12 passed, 0 failed", 0 })
end

function test_a_crash_or_a_missing_summary_is_a_failure()
  lu.assertEquals(total_of "echo '2 passed, 0 failed'; kill -KILL $$", { "2 passed, 1 failed", 1 })
  lu.assertEquals(total_of "echo '0 passed, 0 failed'", { "0 passed, 1 failed", 1 })
  lu.assertEquals(total_of "true", { "0 passed, 1 failed", 1 })
end

function test_a_sanitizer_report_or_a_hang_fails_a_test()
  local leak = { "sh", "-c", "echo '==1==ERROR: LeakSanitizer: detected memory leaks' >&2" }
  lu.assertErrorMsgContains("a sanitizer stopped", support.run_program, leak)
  lu.assertErrorMsgContains("KILL", support.run_program, { "sleep", "10" }, { timeout = 0.05 })
end

function test_arguments_reach_a_program_unchanged()
  local awkward = 'it\'s "$HOME" `*` \\\n'
  lu.assertEquals(support.run_program({ "printf", "%s", awkward }).stdout, awkward)
end

support.main()
