local lu = require "luaunit"
local support = require "tests.cli.support"

local SHORT_LIMIT = { KEEL_TEST_FRAME_LIMIT = "0.1" }
local LIMIT_MESSAGE = "stopped at the limit of 0.1 s of CPU time in one frame"

local function run(source, ...)
  return support.run_script(source, { env = SHORT_LIMIT, args = { ... }, timeout = 20 })
end

local function package_of(name, files)
  files["mod.ini"] = ("[mod]\nname = %s\nversion = 1.0.0\n"):format(name)
  return support.write_tree(files)
end

local function run_with_mod(game, mod)
  game = package_of("base", { ["init.lua"] = game })
  mod = package_of("other", { ["init.lua"] = mod })
  local arguments = { "run", game, "--mod", mod, "--cpu-limit", "100" }
  return support.run(arguments, { env = SHORT_LIMIT, timeout = 20 })
end

local function assert_stopped_once(result, place, stdout, status)
  lu.assertStrContains(result.stderr, place .. ": " .. LIMIT_MESSAGE)
  lu.assertEquals(select(2, result.stderr:gsub("stack traceback", "")), 1, result.stderr)
  lu.assertEquals({ result.stdout, result.status }, { stdout, status or 1 }, result.stderr)
end

function test_no_loop_outlasts_the_limit()
  for _, loop in ipairs {
    "spin()",
    "while true do pcall(spin) end",
    "while true do xpcall(spin, spin) end",
    "xpcall(error, spin)",
    "while true do coroutine.resume(coroutine.create(spin)) end",
    "coroutine.wrap(function() local _ <close> = closer; spin() end)()",
    "local _ <close> = closer; spin()",
    "local _ <close> = closer",
    "table.sort({ 1, 2, 3 }, spin)",
    "error(setmetatable({}, { __tostring = spin }))",
    "debug.sethook(function() end, 'l'); spin()",
    "debug.sethook(function() end, '', 1000); spin()",
    "while true do debug.sethook() end",
  } do
    local result = run(
      "local function spin() while true do end end "
        .. "local closer = setmetatable({}, { __close = spin }) "
        .. ("print(keel.task.spawn(function() %s end):wait()) "):format(loop)
        .. "keel.task.wait() print(debug.gethook())"
    )
    assert_stopped_once(result, "main.lua:1", "nil\tinterrupted\nnil\n")
  end
end

function test_a_killed_coroutine_is_never_closed()
  local result = run [[
    local thread = coroutine.create(function()
      local _ <close> = setmetatable({}, { __close = function() while true do end end })
      while true do end
    end)
    keel.task.spawn(coroutine.resume, thread)
    print(coroutine.status(thread), coroutine.close(thread))]]
  assert_stopped_once(result, "main.lua:3", "dead\tfalse\tinterrupted\n")
end

function test_an_interrupted_task_releases_its_holds()
  local result = run [[
    local kept
    keel.task.spawn(function()
      local hold <close> = keel.loading.add_hold "work"
      kept = hold
      while true do end
    end)
    print(kept:is_valid())]]
  assert_stopped_once(result, "main.lua:5", "false\n")
end

function test_a_callback_that_never_returns_is_released_and_the_others_go_on()
  for _, add in ipairs { "keel.app.on_tick(", "keel.task.every(1 / 60, " } do
    local source = "%s function() while true do end end)\n%s function() io.write 'x' end)"
    local result = run(source:format(add, add), "--frames", "3")
    assert_stopped_once(result, "main.lua:1", "xxx")
    lu.assertStrContains(result.stderr, "never returned, and has been released")
  end
end

function test_every_frame_has_a_budget_of_its_own_and_waiting_is_free()
  local result = run [[
    io.popen("sleep 0.3"):read "a"
    for _ = 1, 10 do
      local done = os.clock() + 0.03
      repeat until os.clock() > done
      keel.task.wait()
    end
    print "done"]]
  lu.assertEquals(result, { status = 0, stdout = "done\n", stderr = "" })
end

function test_a_loop_around_endless_calls_ends()
  local result = run "while true do keel.task.spawn(function() while true do end end) end"
  lu.assertStrContains(result.stderr, LIMIT_MESSAGE)
  lu.assertEquals(result.status, 1)
end

function test_a_loop_is_blamed_rather_than_the_package_that_it_calls()
  local result = run_with_mod(
    "keel.app.on_start(function() while true do keel.messages.send 'Work' end end)",
    "keel.messages.listen('Work', function() for _ = 1, 1e4 do end end)"
  )
  assert_stopped_once(result, "base:init.lua:1", "")
end

function test_an_endless_listener_spares_its_caller_and_a_mod_the_status()
  local result = run_with_mod(
    "keel.app.on_start(function() keel.messages.send 'Work'; print 'sent' end)",
    "keel.messages.listen('Work', function() while true do end end)"
  )
  assert_stopped_once(result, "other:init.lua:1", "sent\n", 0)
end

function test_cpu_time_leaves_out_waiting_and_other_packages()
  local result = run_with_mod(
    [[keel.app.on_start(function()
      io.popen("sleep 0.2"):read "a"
      keel.messages.send "Work"
      local base, other = table.unpack(keel.profile.packages())
      print(base.cpu_time < 0.04, other.cpu_time > 0.04)
    end)]],
    [[keel.messages.listen("Work", function()
      local done = os.clock() + 0.05
      repeat until os.clock() > done
    end)]]
  )
  lu.assertEquals(result, { status = 0, stdout = "true\ttrue\n", stderr = "" })
end

function test_loading_has_the_limit()
  assert_stopped_once(run_with_mod("while true do end", ""), "base:init.lua:1", "")
end

function test_a_test_that_never_waits_fails_alone()
  local game = package_of("base", {
    ["init.lua"] = "",
    ["tests/a_test.lua"] = "function test_a() while true do end end\nfunction test_b() end",
  })
  local result = support.run({ "test", game }, { env = { KEEL_TEST_FRAME_LIMIT = "0.5" } })
  lu.assertStrContains(result.stdout, "a_test.lua:1: stopped at the limit of 0.5 s")
  lu.assertStrContains(result.stdout, "1 passed, 1 failed")
  lu.assertEquals(result.status, 1)
end

function test_a_signal_shows_where_a_script_is_stuck_and_ends_the_run_cleanly()
  local process = support.start_script [[
    keel.app.on_quit(function()
      local done = os.clock() + 0.3
      repeat until os.clock() > done
      print "saved"
    end)
    keel.log.info "stuck"
    while true do pcall(function() while true do end end) end]]
  process:wait_for "stuck"
  process:signal "TERM"
  local result = process:wait()
  lu.assertStrContains(result.stderr, "main.lua:7: interrupted\n")
  lu.assertEquals({ result.stdout, result.status }, { "saved\n", 0 })
end

support.main()
