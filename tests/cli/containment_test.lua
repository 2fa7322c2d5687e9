local lu = require "luaunit"
local support = require "tests.cli.support"

local CPU = "stopped at the limit of 0.04 s of CPU time in one frame"
local MEMORY = "stopped at the limit of 2 MiB of memory"
local SHORT = { "--cpu-limit", "40" }
local SMALL = { "--memory-limit", "2", "--cpu-limit", "20000" }

local function package_of(name, source, files)
  files = files or {}
  files["mod.ini"] = ("name = %s\nversion = 1.0.0\n"):format(name)
  files["init.lua"] = source
  return support.write_tree(files)
end

-- Each mod is { name, source, files }.
local function run(game, mods, frames, flags)
  local words = { "run", package_of("base", game), "--fast", "--frames", tostring(frames) }
  for _, mod in ipairs(mods) do
    table.insert(words, "--mod=" .. package_of(table.unpack(mod)))
  end
  return support.run(table.move(flags, 1, #flags, #words + 1, words), { timeout = 40 })
end

local function assert_stopped(result, name, line, reason)
  local place = ("%s:init.lua:%d: "):format(name, line)
  lu.assertStrContains(result.stderr, ("the mod %s was stopped: %s%s"):format(name, place, reason))
end

local function assert_outcome(result, stdout, stopped_count)
  local count = select(2, result.stderr:gsub("was stopped", ""))
  lu.assertEquals(
    { result.stdout, result.status, count },
    { stdout, 0, stopped_count },
    result.stderr
  )
end

local WATCHER = [[
local before, longest = nil, 0
keel.app.on_tick(function()
  longest = math.max(longest, os.clock() - (before or os.clock()))
  before = os.clock()
end)
keel.app.on_quit(function()
  print("holds", #keel.loading.holds(), "in time", longest < %g)
  keel.messages.send "Roll"
end)]]

-- All of it is on the second line, but for the hold and the listener.
local OFFENDER = 'keel.loading.add_hold "Mine"; keel.messages.listen("Roll", print)\n'
  .. "local function spin() while true do end end "
  .. "local closer = setmetatable({}, { __close = spin }) "
  .. "keel.app.on_tick(function() if keel.app.frame() == %d then %s; print 'survived' end end)"

-- One mod for each trap, and one trap in each frame.
local function check_traps(traps, reason, flags, seconds)
  local mods = { { "bystander", "keel.messages.listen('Roll', function() print 'here' end)" } }
  for i, trap in ipairs(traps) do
    table.insert(mods, { "trap" .. i, OFFENDER:format(i + 1, trap) })
  end
  local result = run(WATCHER:format(seconds), mods, #traps + 3, flags)
  for i in ipairs(traps) do
    assert_stopped(result, "trap" .. i, 2, reason)
  end
  assert_outcome(result, "holds\t0\tin time\ttrue\nhere\n", #traps)
  return result
end

function test_no_loop_outlasts_the_limit()
  check_traps({
    "spin()",
    "while true do pcall(spin) end",
    "while true do xpcall(spin, spin) end",
    "xpcall(error, spin)",
    "while true do coroutine.resume(coroutine.create(spin)) end",
    "coroutine.wrap(function() local _ <close> = closer; spin() end)()",
    "local c = coroutine.create(function() local _ <close> = closer; coroutine.yield() end) "
      .. "coroutine.resume(c); coroutine.close(c)",
    "local _ <close> = closer; spin()",
    "table.sort({ 1, 2, 3 }, spin)",
    "error(setmetatable({}, { __tostring = spin }))",
    "keel.task.spawn(spin)",
    "while true do keel.task.spawn(function() end) end",
    "while true do collectgarbage() end",
  }, CPU, SHORT, 0.14)
end

function test_no_library_call_outlasts_the_limit()
  check_traps({
    "_ = ('x' .. (' '):rep(100000) .. 'x'):match '^%s*(.-)%s*$'",
    "_ = ('a'):rep(40):find(('a*'):rep(40) .. 'b')",
    "_ = ('a'):rep(100000):gsub('a-b', '')",
    "for _ in ('a'):rep(100000):gmatch 'a-b' do end",
    "while true do _ = ('a'):rep(4000000):find(('a'):rep(2000000) .. 'b', 1, true) end",
    "while true do string.rep('', math.maxinteger) end",
    "table.move({}, 1, 1 << 60, 2)",
    "table.insert(setmetatable({}, { __len = function() return 1 << 60 end }), 1, 0)",
    "table.remove(setmetatable({}, { __len = function() return 1 << 60 end }), 1)",
    "table.sort(setmetatable({}, { __len = function() return 1 << 30 end, __index = rawlen, "
      .. "__newindex = rawlen }))",
  }, CPU, SHORT, 0.14)
end

function test_no_growth_outlasts_the_limit()
  local result = check_traps({
    "local t = {}; while true do t = { t } end",
    "local t = {}; while true do t[#t + 1] = 1 end",
    "local s = 'x'; while true do pcall(function() s = s .. s end) end",
    "pcall(string.rep, 'x', 1 << 30)",
    "string.rep('x', 1 << 30)",
    "coroutine.resume(coroutine.create(function() return ('x'):rep(1 << 30) end))",
    "local function deeper() return 1 + deeper() end; pcall(deeper)",
    "while true do keel.task.spawn(keel.task.wait, 100) end",
    "while true do pcall(keel.world.spawn, {}) end",
    "local s = ('x'):rep(400000); pcall(keel.json.encode, { s, s, s, s, s, s, s, s })",
  }, MEMORY, SMALL, math.maxinteger)
  lu.assertStrContains(result.stderr, "look for data that only grows, or endless recursion")
end

function test_garbage_does_not_count()
  local source = [[
    local kept = ("k"):rep(600000)
    for _ = 1, 50 do
      local litter = {}
      for i = 1, 10 do litter[i] = ("x"):rep(100000) end
      litter = nil
      assert(#("y"):rep(600000) == #kept)
    end
    print "done"]]
  assert_outcome(run("", { { "messy", source } }, 1, SMALL), "done\n", 0)
end

function test_finalizers_and_bytecode_are_refused()
  local source = [[
    print((pcall(setmetatable, {}, { __gc = function() while true do end end })))
    print((pcall(setmetatable, {}, { __gc = false })))
    print(string.dump, (load("\27Lua", "x", "b")))]]
  assert_outcome(run("", { { "sly", source } }, 1, SHORT), "false\nfalse\nnil\tnil\n", 0)
end

local WORK = "local function work(seconds) local done = os.clock() + seconds; "
  .. "repeat until os.clock() > done end "

function test_the_average_is_limited()
  local result = run("", {
    { "steady", WORK .. "keel.app.on_tick(function() work(0.035) end)" },
    { "bursts", WORK .. "keel.app.on_tick(function() work(keel.app.frame() % 10 * 0.001) end)" },
  }, 30, { "--cpu-limit", "80" })
  assert_stopped(result, "steady", 1, "stopped at the limit of 0.02 s of CPU time a frame")
  assert_outcome(result, "", 1)
end

local WORKER = WORK
  .. [[local Worker = keel.world.component { name = "Worker" }
  function Worker:toil() work(%g) end
  local worker = keel.world.spawn { components = { Worker = {} } }:get "Worker"
  keel.app.on_tick(function() worker:toil(); keel.messages.send "Work" end)]]
local HOOK = WORK .. "keel.world.hook('base:Worker', 'toil', function(next, self) %s end)"
local LISTENER = WORK .. "keel.messages.listen('Work', function() work(0.05) end)"
local AVERAGE = "stopped at the limit of 0.02 s of CPU time a frame"

function test_listeners_and_hooks_count_against_their_own_average()
  local mods = { { "listener", LISTENER }, { "hook", HOOK:format "work(0.05); next(self)" } }
  -- Time is sampled, so the frame of the stop varies. The rule is about 20 of them.
  local result = run(WORKER:format(0), mods, 20, { "--cpu-limit", "80" })
  assert_stopped(result, "listener", 1, AVERAGE)
  assert_stopped(result, "hook", 1, AVERAGE)
  assert_outcome(result, "", 2)
end

function test_a_hook_pays_for_the_method_only_when_it_repeats_it()
  local result = run(WORKER:format(0.015), {
    { "plain", HOOK:format "next(self)" },
    { "thrice", HOOK:format "next(self); next(self); next(self)" },
  }, 20, { "--cpu-limit", "60" })
  lu.assertStrContains(result.stderr, "the mod thrice was stopped")
  assert_outcome(result, "", 1)
end

function test_a_mod_is_not_stopped_for_anothers_slow_listener()
  local sender = "keel.app.on_tick(function() keel.messages.send 'Work' end)"
  local result = run(
    "",
    { { "sender", sender }, { "slow", LISTENER } },
    18,
    { "--cpu-limit", "80" }
  )
  assert_stopped(result, "slow", 1, AVERAGE)
  assert_outcome(result, "", 1)
end

function test_loading_may_take_ten_times_as_long()
  local result = run("", {
    { "slow", WORK .. "work(0.06); print 'loaded'" },
    { "stuck", "while true do end" },
  }, 1, { "--cpu-limit", "20" })
  lu.assertStrContains(
    result.stderr,
    "stuck:init.lua:1: stopped at the limit of 0.2 s of CPU time while loading"
  )
  lu.assertEquals({ result.stdout, result.status }, { "loaded\n", 0 })
end

function test_a_mod_is_stopped_in_the_middle_of_a_chain()
  local relay = "keel.messages.listen('%s', function() keel.messages.send '%s'; print '%s' end) "
  local result = run(
    relay:format("B", "C", "game") .. "keel.app.on_start(function() keel.messages.send 'A' end)",
    {
      { "first", relay:format("A", "A2", "first") },
      {
        "twice",
        "keel.messages.listen('A2', coroutine.wrap(function() "
          .. "pcall(keel.messages.send, 'B'); print 'survived' end)) "
          .. "keel.messages.listen('C', function() while true do end end)",
      },
      { "next", "keel.messages.listen('C', function() while true do end end)" },
    },
    2,
    SHORT
  )
  assert_stopped(result, "twice", 1, CPU)
  assert_stopped(result, "next", 1, CPU)
  assert_outcome(result, "game\nfirst\n", 2)
end

function test_the_caller_pays_and_the_callee_finishes()
  local game = WORK
    .. [[local open = 0
    keel.messages.listen("Work", function() open = open + 1; work(0.002); open = open - 1 end)
    keel.app.on_quit(function() print(open) end)]]
  local loop = "keel.app.on_tick(function() while true do keel.messages.send 'Work' end end)"
  local result = run(game, { { "pest", loop } }, 2, SHORT)
  assert_stopped(result, "pest", 1, CPU)
  assert_outcome(result, "0\n", 1)
end

function test_one_long_call_is_not_the_callers_fault()
  local result = run(WORK .. "keel.messages.listen('Work', function() work(0.1) end)", {
    { "once", WORK .. "keel.app.on_start(function() keel.messages.send 'Work'; work(0.012) end)" },
    { "often", "keel.app.on_start(function() while true do keel.messages.send 'Work' end end)" },
  }, 1, SHORT)
  assert_stopped(result, "often", 1, CPU)
  assert_outcome(result, "", 1)
end

function test_states_that_call_each_other_do_not_overflow_the_stack()
  local source = [[
    local function dive(depth)
      if depth == 0 then return keel.messages.send "%s" end
      coroutine.wrap(string.gsub)("x", "x", function() dive(depth - 1) end)
    end
    keel.messages.listen("%s", function() dive(20) end)]]
  local result = run(
    "keel.app.on_start(function() keel.messages.send 'Ping'; print 'back' end)",
    { { "ping", source:format("Pong", "Ping") }, { "pong", source:format("Ping", "Pong") } },
    1,
    {}
  )
  assert_outcome(result, "back\n", 0)
end

function test_assets_have_their_own_limit()
  local function files()
    local bytes = ("x"):rep(3 << 20)
    return { ["a.bin"] = bytes, ["b.bin"] = bytes, ["c.bin"] = bytes }
  end
  local function start(body)
    return "keel.app.on_start(function() " .. body .. "; print 'done' end)"
  end
  local mods = {
    { "greedy", start "keel.bundle.load('*.bin'):wait()", files() },
    {
      "modest",
      start "for _ = 1, 4 do keel.bundle.load({ 'a.bin', 'b.bin' }):wait() end",
      files(),
    },
    {
      "hoarder",
      start(
        "local kept = {}; for _, name in ipairs { 'a.bin', 'b.bin', 'c.bin' } do "
          .. "local b <close> = keel.bundle.load(name); b:wait(); kept[name] = b:get(name) end"
      ),
      files(),
    },
  }
  local words = { "run", package_of("base", ""), "--memory-limit", "1" }
  for _, mod in ipairs(mods) do
    table.insert(words, "--mod=" .. package_of(table.unpack(mod)))
  end
  local result = support.run(words)
  assert_stopped(result, "greedy", 1, "stopped at the limit of 8 MiB of assets")
  assert_stopped(result, "hoarder", 1, "stopped at the limit of 8 MiB of assets")
  assert_outcome(result, "done\n", 2)
end

function test_the_console_is_interrupted_and_the_mod_goes_on()
  for statement, flags in pairs {
    ["while true do end"] = { "--cpu-limit", "200" },
    ["local t = {}; while true do t = { t } end"] = SMALL,
    ["return ('x'):rep(1 << 30)"] = SMALL,
  } do
    local mod = package_of("host", "answer = 42")
    local result = support.run(
      { "repl", package_of("base", ""), "--mod", mod, table.unpack(flags) },
      { stdin = ":in host\n" .. statement .. "\nanswer\n" }
    )
    lu.assertStrContains(result.stderr, "stopped at the limit of")
    lu.assertNotStrContains(result.stderr, "was stopped")
    lu.assertStrContains(result.stdout, "42\n")
  end
end

function test_a_limit_is_a_positive_whole_number()
  for _, flag in ipairs { "--cpu-limit", "--memory-limit" } do
    for _, value in ipairs { "0", "1.5", "1s", "1000001" } do
      local result = support.run { "run", "main.lua", flag, value }
      lu.assertStrContains(result.stderr, flag .. " takes a whole number from 1 to 1000000")
      lu.assertEquals(result.status, 2)
    end
  end
end

support.main()
