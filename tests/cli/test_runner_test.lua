local lu = require "luaunit"
local support = require "tests.cli.support"

local PREAMBLE = 'local lu, testing = require "luaunit", require "keel.testing"; '

-- A package whose test files are given as { a = source }, for tests/a_test.lua.
local function make_package(sources, init)
  local tree = { ["mod.ini"] = "name = game\nversion = 1.0\n", ["init.lua"] = init or "" }
  for name, source in pairs(sources) do
    tree["tests/" .. name .. "_test.lua"] = PREAMBLE .. source
  end
  return support.write_tree(tree)
end

local function run_tests(source, ...)
  return support.run { "test", make_package { a = source }, ... }
end

local function assert_summary(result, status, summary, ...)
  local all = "\n" .. result.stdout .. result.stderr
  lu.assertEquals(result.stdout:match "([^\n]*)\n$", summary, all)
  lu.assertEquals(result.status, status, all)
  for _, text in ipairs { ... } do
    lu.assertStrContains(all, text)
  end
end

function test_what_goes_wrong_on_a_client_fails_the_test()
  local result = run_tests [[
    function test_raises()
      testing.client("ann"):eval "keel.task.every(0.1, function() error 'sunk' end)"
      testing.advance(1)
    end
    function test_quits()
      testing.client("bob"):eval "keel.app.quit()"
      testing.step()
    end
    function test_setup() testing.client("cy", { setup = "error 'early'" }) end
    function test_passes() testing.client("dee"):eval "keel.log.info 'ahoy'" end
  ]]
  assert_summary(
    result,
    1,
    "1 passed, 3 failed",
    "on the client 'ann': eval:1: sunk",
    "on the client 'bob': app.quit",
    "on the client 'cy': eval:1: early",
    "[game on dee] ahoy"
  )
end

local MIXED = [[
  function test_passes() end
  function test_fails() lu.assertEquals(1, 2) end
  TestThing = {}
  function TestThing:test_raises() local nothing; return nothing.field end
  function TestThing:test_skips() lu.skip "not today" end
  function TestThing:test_succeeds_early() lu.success(); error "too far" end
]]

function test_outcomes_are_counted_and_placed()
  local result = run_tests(MIXED)
  assert_summary(
    result,
    1,
    "2 passed, 2 failed, 1 skipped",
    "tests/a_test.lua:2: expected: 2, actual: 1",
    "tests/a_test.lua:4: attempt to index",
    "1 failure, 1 error"
  )
  lu.assertNotStrContains(result.stdout, "harness")
  lu.assertNotStrContains(result.stdout, "luaunit.lua")
end

function test_filters_and_names()
  local game = make_package { a = MIXED, b = "function test_other() end" }
  local function run(...)
    return support.run({ "test", ... }, { cwd = game })
  end
  assert_summary(run("-p", "pass", "-p", "other"), 0, "2 passed, 0 failed")
  assert_summary(run("-x", "fails", "--exclude=Thing"), 0, "2 passed, 0 failed")
  assert_summary(run("test_passes", "-v"), 0, "1 passed, 0 failed", "test_passes ... Ok")
  assert_summary(run(".", "TestThing"), 1, "1 passed, 1 failed, 1 skipped")
  assert_summary(run "TestThing.test_skips", 0, "0 passed, 0 failed, 1 skipped")
  assert_summary(run "tests/b_test.lua", 0, "1 passed, 0 failed")
  assert_summary(run "-f", 1, "0 passed, 1 failed")
  assert_summary(run("-s", "-r", "2"), 1, "3 passed, 2 failed, 1 skipped")
  assert_summary(run("-p", "absent"), 1, "0 passed, 0 failed", "found no test")
  local mistyped = run "test_pases"
  lu.assertEquals(mistyped.status, 1)
  lu.assertStrContains(mistyped.stderr, "did you mean 'test_passes'?")
  lu.assertEquals(run("-p", "[").status, 2)
  lu.assertEquals(run("-o", "yaml").status, 2)
  lu.assertEquals(run("-o", "junit").status, 2)
end

function test_tap_output()
  local result = run_tests(MIXED, "-o", "tap")
  lu.assertEquals(result.status, 1)
  lu.assertStrMatches(
    result.stdout,
    "1%.%.5\n.*not ok 4\ttest_fails\n.*\nok     5\ttest_passes\n#.*"
  )
  lu.assertStrContains(result.stdout, "# SKIP not today")
end

function test_junit_output_keeps_text_as_text()
  local path = support.temp_dir() .. "/report.xml"
  local source = [[_G['test <"&>'] = function() error "\1<\255" end]]
  lu.assertEquals(run_tests(source, "-o", "junit", "-n", path).status, 1)
  local report = support.read_file(path)
  lu.assertStrContains(report, 'name="test &lt;&quot;&amp;&gt;"')
  lu.assertStrContains(report, "\\x01&lt;\\xFF")
  local unwritable = run_tests(source, "-o", "junit", "-n", "/no/such/report.xml")
  lu.assertEquals(unwritable.status, 1)
  lu.assertStrContains(unwritable.stderr, "/no/such/report.xml")
end

function test_fixtures_run_around_each_test_and_may_wait()
  local result = run_tests [[
    function setupSuite() io.write "(" end
    function teardownSuite() print ")" end
    TestA = {}
    function TestA:setupClass() io.write "[" end
    function TestA:teardownClass() io.write "]" end
    function TestA:setUp() testing.step(); self.word = "up" end
    function TestA:tearDown() io.write " down" end
    function TestA:test_1() io.write(self.word); error "no" end
    function TestA:test_2() io.write(self.word) end
  ]]
  assert_summary(result, 1, "1 passed, 1 failed", "([up down])\nE([up down])\n.")
end

function test_files_written_for_plain_lua()
  local game = make_package {
    a = "function test_a() end os.exit(lu.LuaUnit.run())",
    b = "function test_b() lu.fail 'b ran' end os.exit(lu.LuaUnit.new():runSuite() == 0)",
    c = "os.exit(lu.LuaUnit.new():runSuiteByInstances { { 'Own', { test_c = function() end } } })",
  }
  assert_summary(support.run { "test", game }, 1, "2 passed, 1 failed", "b ran")
end

function test_namesakes_in_two_files_both_run()
  local source = "function test_x() end TestY = { test_z = function() assert(%s) end }"
  local game = make_package { a = source:format "true", ["deep/b"] = source:format "false" }
  local label = "1) TestY.test_z (tests/deep/b_test.lua)"
  assert_summary(support.run { "test", game }, 1, "3 passed, 1 failed", label)
  assert_summary(support.run { "test", support.zip(game) }, 1, "3 passed, 1 failed", label)
end

function test_a_bad_file_fails_whatever_the_filter_and_spares_the_rest()
  local game = make_package {
    broken = "function (",
    empty = "local function test_local() end",
    raising = "error 'at the top'",
    good = "function test_good() end",
  }
  assert_summary(
    support.run { "test", game, "-p", "good" },
    1,
    "1 passed, 3 failed",
    "tests/broken_test.lua:1:",
    "tests/empty_test.lua defines no test",
    "tests/raising_test.lua:1: at the top"
  )
end

function test_no_tests_and_no_package_are_failures()
  assert_summary(support.run { "test", make_package {} }, 1, "0 passed, 0 failed", "found no test")
  assert_summary(support.run { "test", "/no/such" }, 1, "0 passed, 1 failed", "/no/such")
  local faulty = make_package({ a = "function test_a() end" }, "error 'in init'")
  assert_summary(support.run { "test", faulty }, 1, "0 passed, 1 failed", "in init")
end

function test_each_test_is_fresh_and_the_game_starts_only_on_request()
  local init = [[
    audio = keel.settings.define { name = "Audio", fields = { { "volume", 5 } } }
    starts, test_level = 0, function() error "the game's own" end
    keel.app.on_start(function() starts = starts + 1 end)
    keel.app.on_quit(function() assert(starts == 1) end)
  ]]
  local source = [[
    function test_1()
      lu.assertEquals({ starts, audio.volume, keel.app.frame() }, { 0, 5, 0 })
      testing.start()
      testing.start()
      lu.assertEquals(starts, 1)
      audio.volume = 9
      testing.advance(2)
    end
    test_2 = test_1
    function test_3() end
  ]]
  local temporary, data = support.temp_dir(), support.temp_dir()
  local env = { TMPDIR = temporary, XDG_DATA_HOME = data }
  local result = support.run({ "test", make_package({ a = source }, init) }, { env = env })
  assert_summary(result, 0, "3 passed, 0 failed")
  lu.assertEquals(support.run_program({ "find", temporary, data, "-mindepth", "1" }).stdout, "")
end

function test_every_test_gets_the_same_seed()
  local source = "function test_1() print('<' .. math.random(0) .. '>') end test_2 = test_1"
  local function draw(...)
    local first, second = run_tests(source, ...).stdout:match "<(.-)>.*<(.-)>"
    lu.assertEquals(first, second)
    return assert(first)
  end
  lu.assertEquals(draw(), draw "--seed=1")
  lu.assertNotEquals(draw(), draw "--seed=2")
end

function test_mods_are_loaded_and_must_load()
  local mod = support.write_tree {
    ["mod.ini"] = "name = echo\nversion = 1.0\n",
    ["init.lua"] = "keel.messages.listen('Ping', function() keel.messages.send('Pong', 1) end)",
  }
  local source = [[
    function test_echo()
      local pongs = testing.record "Pong"
      keel.messages.send "Ping"
      lu.assertEquals(pongs, { 1 })
    end
  ]]
  assert_summary(run_tests(source, "--mod", mod), 0, "1 passed, 0 failed")
  assert_summary(run_tests(source, "--mod", "/no/such"), 1, "0 passed, 1 failed", "/no/such")
end

function test_what_goes_wrong_beside_a_test_fails_it()
  local result = run_tests [[
    function test_tick() keel.app.on_tick(function() error "in a tick" end); testing.step(3) end
    function test_task() keel.task.spawn(function() lu.assertTrue(false) end) end
    function test_on_quit() keel.app.on_quit(function() error "at last" end); testing.start() end
    function test_quit() keel.app.quit(0); testing.step() end
    function test_quit_last() keel.app.quit(3) end
    function test_exit() os.exit(0) end
    function test_table() error { code = 7 } end
    function test_stuck() keel.messages.wait "Never" end
    function test_slow() keel.task.wait(601) end
    function test_polling() while true do testing.step() end end
    function test_z_patient() testing.advance(1200); keel.task.wait(599) end
  ]]
  assert_summary(
    result,
    1,
    "1 passed, 10 failed",
    "a_test.lua:1: in a tick",
    "a_test.lua:2: expected: true",
    "a_test.lua:3: at last",
    "a_test.lua:4: app.quit(0) was called",
    "app.quit(3) was called",
    "a_test.lua:6: os.exit was called",
    "a_test.lua:7: {code=7}",
    "a_test.lua:8: the test waits here, and nothing is left",
    "a_test.lua:9: the test still waits here after 36000 frames",
    "a_test.lua:10: the test still waits"
  )
end

function test_exiting_from_init_is_no_success()
  local result = support.run { "test", make_package({ a = "function test_a() end" }, "os.exit(0)") }
  assert_summary(result, 1, "0 passed, 1 failed", "app.quit(0) was called")
end

function test_a_signal_ends_the_tests_and_cleans_up()
  local source =
    "function test_long() keel.log.info 'ready' while true do testing.step(1e7) end end"
  local temporary = support.temp_dir()
  local process = support.start(
    { "test", make_package { a = source } },
    { env = { TMPDIR = temporary } }
  )
  process:wait_for "ready"
  process:signal "INT"
  local result = process:wait()
  lu.assertEquals(result.status, 1)
  lu.assertStrContains(result.stderr, "interrupted in test_long")
  lu.assertEquals(support.run_program({ "ls", temporary }).stdout, "")
end

function test_a_test_file_may_stand_alone()
  local folder = support.write_tree { ["lone_test.lua"] = "function test_a() end" }
  assert_summary(
    support.run({ "test", "lone_test.lua" }, { cwd = folder }),
    0,
    "1 passed, 0 failed"
  )
end

function test_a_test_file_may_be_saved_as_windows_does()
  local source = "\239\187\191function test_a()\r\n  error 'here'\r\nend\r\n"
  local game = support.write_tree({ ["Tests/A_Test.LUA"] = source }, make_package {})
  assert_summary(support.run { "test", game }, 1, "0 passed, 1 failed", "A_Test.LUA:2: here")
end

function test_a_missing_luaunit_is_named()
  local env = { LUA_PATH = "/no/?.lua", LUA_PATH_5_4 = false }
  local result = support.run({ "test", make_package {} }, { env = env })
  lu.assertEquals(result.status, 1)
  lu.assertStrContains(result.stderr, "lua-unit")
end

function test_the_testing_module_is_for_tests_alone()
  lu.assertEquals(support.run_script("print((pcall(require, 'keel.testing')))").stdout, "false\n")
end

support.main()
