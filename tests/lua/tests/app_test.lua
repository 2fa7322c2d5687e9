local lu = require "luaunit"
local app, handle, task, testing = keel.app, keel.handle, keel.task, keel.testing

TestApp = {}

function TestApp.test_require_and_the_global_give_the_same_tables()
  lu.assertIs(require "keel.clock", keel.clock)
  lu.assertIs(keel.tags, require "keel.tags")
  lu.assertIs(require "keel", keel)
  lu.assertErrorMsgContains("did you mean 'keel.clock'", require, "keel.clok")
end

function TestApp.test_on_start_runs_as_a_task_even_when_it_is_added_late()
  local log = {}
  app.on_start(function()
    table.insert(log, task.wait(1))
  end)
  testing.start()
  app.on_start(function()
    table.insert(log, "late")
  end)
  testing.advance(1)
  lu.assertEquals(log, { "late", 1 })
end

function TestApp.test_keep_makes_a_value_once()
  local first = app.keep("state", function()
    return {}
  end)
  lu.assertIs(app.keep("state", error), first)
  lu.assertFalse(app.keep("flag", function()
    return false
  end))
  lu.assertFalse(app.keep("flag", error))
end

function TestApp.test_a_finalizer_cannot_call_keel()
  local message
  setmetatable({}, {
    __gc = function()
      message = select(2, pcall(task.defer, print))
    end,
  })
  collectgarbage()
  lu.assertStrContains(message, "__gc")
end

TestHandle = {}

function TestHandle.test_generated_handles()
  local first, second = handle.generate(), handle.generate()
  lu.assertTrue(first.id > 0 and second.id > first.id and first ~= second)
  lu.assertEquals(tostring(first), "handle " .. first.id)
  first:invalidate()
  first:release()
  lu.assertEquals({ first:is_valid(), second:is_valid() }, { false, true })
  lu.assertEquals({ handle.invalid.id, handle.invalid:is_valid() }, { 0, false })
end

function TestHandle.test_close_releases_and_dropping_does_not()
  local closed, dropped = 0, 0
  do
    local _ <close> = app.on_tick(function()
      closed = closed + 1
    end)
    app.on_tick(function()
      dropped = dropped + 1
    end)
    testing.step()
  end
  collectgarbage()
  testing.step()
  lu.assertEquals({ closed, dropped }, { 1, 2 })
end

TestCoroutine = {}

function TestCoroutine.test_values_pass_both_ways()
  local thread = coroutine.create(function(...)
    return coroutine.yield(select("#", ...))
  end)
  lu.assertEquals({ coroutine.resume(thread, nil, nil) }, { true, 2 })
  lu.assertEquals({ coroutine.resume(thread, "a", "b") }, { true, "a", "b" })
  lu.assertEquals({ coroutine.resume(thread) }, { false, "cannot resume dead coroutine" })
end

function TestCoroutine.test_errors_close_variables()
  local closed = 0
  local function fail()
    local _ <close> = setmetatable({}, {
      __close = function()
        closed = closed + 1
      end,
    })
    error("broken", 0)
  end
  lu.assertEquals({ pcall(coroutine.wrap(fail)) }, { false, "broken" })
  local thread = coroutine.create(fail)
  lu.assertEquals({ coroutine.resume(thread) }, { false, "broken" })
  lu.assertEquals(closed, 1)
  lu.assertEquals({ coroutine.close(thread) }, { false, "broken" })
  lu.assertEquals({ closed, coroutine.close(thread) }, { 2, true })
end

function TestCoroutine.test_closing_one_that_sleeps_in_xpcall_gives_the_real_error()
  local thread = coroutine.create(function()
    local _ <close> = setmetatable({}, {
      __close = function()
        error("in close", 0)
      end,
    })
    xpcall(coroutine.yield, print)
  end)
  coroutine.resume(thread)
  lu.assertEquals({ coroutine.close(thread) }, { false, "in close" })
end

function TestCoroutine.test_a_running_one_is_neither_resumed_nor_closed()
  local thread
  thread = coroutine.create(function()
    return select(2, coroutine.resume(thread, 1)), select(2, pcall(coroutine.close, thread))
  end)
  lu.assertEquals(
    { coroutine.resume(thread) },
    { true, "cannot resume non-suspended coroutine", "cannot close a running coroutine" }
  )
end

local NAN = 0 / 0
local MISUSES = {
  { app.on_start, "function expected", 1 },
  { app.on_tick, "function expected", NAN },
  { app.on_quit, "function expected" },
  { app.quit, "integer expected, got string", "1" },
  { app.quit, "NaN", NAN },
  { app.quit, "0 to 255", 256 },
  { app.keep, "string expected", 1, print },
  { app.keep, "function expected", "name", {} },
  { keel.clock.now, "did you mean 'real'", "reel" },
  { keel.clock.set_scale, "NaN", NAN },
  { keel.clock.set_scale, "0 or more", -1 },
  { keel.clock.set_scale, "at most 1000", 1001 },
  { keel.clock.set_paused, "boolean expected", 1 },
  { task.spawn, "function expected", "code" },
  { task.defer, "function expected" },
  { task.cancel, "keel.Handle expected, got number", 1 },
  { task.wait, "NaN", NAN },
  { task.wait, "finite", math.huge },
  { task.wait, "number expected, got string", "1" },
  { task.delay, "0 or more", -1, print },
  { task.delay, "function expected", 1 },
  { task.every, "above 0", 0, print },
  { task.every, "NaN", NAN, print },
  { task.real.wait, "NaN", NAN },
  { task.real.delay, "number expected, got function", print, 1 },
  { task.real.every, "NaN", NAN, print },
  { keel.messages.listen, "not a tag", "A..B", print },
  { keel.messages.listen, "function expected", "A" },
  { keel.messages.listen, "did you mean 'match'", "A", print, { mach = "exact" } },
  { keel.messages.listen, "did you mean 'partial'", "A", print, { match = "partal" } },
  { keel.messages.send, "string expected", NAN },
  { keel.messages.wait, "NaN", "A", NAN },
  { keel.tags.matches, "string expected", "A" },
  { keel.tags.matches, "255 bytes", ("a"):rep(256), "a" },
  { handle.invalid.is_valid, "keel.Handle expected, got table", {} },
  { handle.invalid.release, "keel.Handle expected, got FILE*", io.stdout },
}

function TestApp.test_misuse_raises_at_the_callers_line()
  for _, case in ipairs(MISUSES) do
    local line
    local ok, message = pcall(function()
      line = debug.getinfo(1, "l").currentline + 1
      case[1](table.unpack(case, 3))
    end)
    lu.assertFalse(ok, case[2])
    lu.assertStrContains(message, "app_test.lua:" .. line .. ": bad argument #")
    lu.assertStrContains(message, case[2])
  end
end

function TestHandle.test_a_mistyped_method_gets_the_nearest()
  lu.assertErrorMsgContains("did you mean 'release'", function()
    handle.generate():relase()
  end)
end
