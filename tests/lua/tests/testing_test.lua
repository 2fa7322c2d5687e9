local lu = require "luaunit"
local testing = require "keel.testing"
local app, clock, messages, task = keel.app, keel.clock, keel.messages, keel.task

function test_step_runs_whole_frames()
  local ticks, deferred = 0, 0
  app.on_tick(function()
    ticks = ticks + 1
    task.defer(function()
      deferred = deferred + 1
    end)
  end)
  testing.step()
  testing.step(0)
  testing.step(3)
  lu.assertEquals({ ticks, deferred, app.frame() }, { 4, 4, 4 })
end

function test_advance_rounds_up_to_frames()
  for _, case in ipairs { { 0, 0 }, { 0.001, 1 }, { 0.1, 6 }, { 1 / 60, 1 }, { 1, 60 } } do
    local before = app.frame()
    testing.advance(case[1])
    lu.assertEquals(app.frame() - before, case[2])
  end
end

function test_advance_sees_a_timer_that_is_due_at_its_end()
  local has_fired = false
  task.delay(0.35, function()
    has_fired = true
  end)
  testing.advance(0.35)
  lu.assertTrue(has_fired)
end

function test_advance_ends_during_a_pause()
  clock.set_paused(true)
  testing.advance(1)
  lu.assertEquals({ app.frame(), clock.now() }, { 60, 0 })
end

function test_two_tasks_may_step_at_once()
  local other = task.spawn(function()
    testing.step(5)
    return app.frame()
  end)
  testing.step(2)
  lu.assertEquals(app.frame(), 2)
  lu.assertEquals(other:wait(), 5)
end

function test_record_lists_the_payloads_of_one_channel()
  messages.send("Door.Opened", "too early")
  local opened = testing.record "Door.Opened"
  messages.send("door.opened", { id = 1 })
  messages.send "Door.Opened"
  messages.send("Door.Opened", false)
  messages.send("Door.Opened.Wide", 2)
  lu.assertEquals(opened, { { id = 1 }, true, false })
end

function test_misuse_is_an_error_at_the_tests_line()
  local cases = {
    { testing.step, "1" },
    { testing.step, -1 },
    { testing.step, 1.5 },
    { testing.step, math.maxinteger },
    { testing.advance, nil },
    { testing.advance, 0 / 0 },
    { testing.advance, -1 },
    { testing.advance, 1e300 },
    { testing.record, 5 },
    { testing.record, "A..B" },
  }
  for _, case in ipairs(cases) do
    lu.assertErrorMsgMatches(".*testing_test.lua:%d+: bad argument #1 .*", function()
      case[1](case[2])
    end)
  end
end

function test_a_callback_cannot_step()
  local message
  app.on_tick(function()
    message = select(2, pcall(testing.step))
  end)
  testing.step()
  lu.assertStrContains(message, "task.spawn")
end
