local lu = require "luaunit"
local app, clock, task, testing = keel.app, keel.clock, keel.task, keel.testing

local function recorder()
  local log = {}
  return log, function(word)
    table.insert(log, word)
  end
end

local function closer(action)
  return setmetatable({}, { __close = action })
end

TestTask = {}

function TestTask.test_spawn_runs_up_to_the_first_wait()
  local log, note = recorder()
  task.spawn(function(a, b, c)
    note { a, b == nil, c }
    task.wait()
    note "later"
  end, 1, nil, 3)
  lu.assertEquals(log, { { 1, true, 3 } })
  testing.step()
  lu.assertEquals(log[2], "later")
end

function TestTask.test_hundreds_of_timers_come_and_go_with_their_own_callbacks()
  local timers, beats, callbacks = {}, {}, setmetatable({}, { __mode = "v" })
  local function start(index)
    local function beat()
      beats[index] = beats[index] + 1
    end
    beats[index], callbacks[index], timers[index] = 0, beat, task.every(1 / 60, beat)
  end
  for index = 1, 600 do
    start(index)
  end
  testing.step()
  for index = 1, 600, 2 do
    timers[index]:release()
  end
  for index = 601, 1000 do
    start(index)
  end
  collectgarbage()
  testing.step(2)
  for index = 1, 1000 do
    local is_released = index <= 600 and index % 2 == 1
    lu.assertEquals(beats[index], index > 600 and 2 or is_released and 1 or 3)
    lu.assertEquals(callbacks[index] == nil, is_released)
  end
end

function TestTask.test_a_second_is_sixty_frames()
  for _ = 1, 5 do
    local frame = app.frame()
    lu.assertEquals(task.wait(1), 1)
    lu.assertEquals(app.frame() - frame, 60)
  end
end

function TestTask.test_the_shortest_wait_is_one_frame()
  lu.assertEquals(task.wait(), 1 / 60)
  lu.assertEquals(task.wait(0), 1 / 60)
  lu.assertEquals(app.frame(), 2)
end

function TestTask.test_wait_gives_all_results_again_and_again()
  local child = task.delay(0.5, function(word)
    return word, nil, 3, nil
  end, "one")
  for _ = 1, 2 do
    lu.assertEquals(table.pack(child:wait()), { "one", nil, 3, n = 4 })
    lu.assertEquals(app.frame(), 30)
  end
  lu.assertFalse(child:is_valid())
end

function TestTask.test_equal_deadlines_run_in_the_order_they_were_set()
  local log, note = recorder()
  task.delay(0.105, note, "last, in the same frame")
  for number = 1, 20 do
    task.delay(0.101, note, number)
  end
  testing.step(7)
  lu.assertEquals(#log, 21)
  for number = 1, 20 do
    lu.assertEquals(log[number], number)
  end
end

function TestTask.test_the_order_of_a_frame()
  local log, note = recorder()
  task.defer(function()
    note "deferred"
    task.defer(note, "deferred again")
  end)
  local tick = app.on_tick(function()
    note "tick"
    task.defer(note, "deferred by tick")
  end)
  task.delay(0, note, "timer")
  testing.step()
  lu.assertEquals(log, { "timer", "tick", "deferred", "deferred by tick" })
  tick:release()
  testing.step()
  lu.assertEquals(log[5], "deferred again")
end

function TestTask.test_every_does_not_drift()
  local counts = {}
  for _, period in ipairs { 0.01, 0.025, 1 / 3, 1 } do
    task.every(period, function()
      counts[period] = (counts[period] or 0) + 1
    end)
  end
  testing.advance(100)
  lu.assertEquals(counts, { [0.01] = 10000, [0.025] = 4000, [1 / 3] = 300, [1] = 100 })
end

function TestTask.test_a_timer_callback_may_wait_and_ends_with_its_timer()
  local started, finished, closed = 0, 0, 0
  local timer = task.every(1, function()
    local _ <close> = closer(function()
      closed = closed + 1
    end)
    started = started + 1
    task.wait(1.5)
    finished = finished + 1
  end)
  testing.advance(3)
  timer:release()
  testing.advance(3)
  lu.assertEquals({ started, finished, closed }, { 3, 1, 3 })
end

function TestTask.test_cancel_closes_variables_and_tells_waiters()
  local log, note = recorder()
  local child = task.spawn(function()
    local _ <close> = closer(function()
      note "closed"
    end)
    task.wait(1)
    note "never"
  end)
  task.delay(0.5, task.cancel, child)
  lu.assertEquals({ child:wait() }, { nil, "cancelled" })
  task.cancel(child)
  testing.advance(1)
  lu.assertEquals(log, { "closed" })
end

function TestTask.test_a_running_task_that_is_cancelled_ends_at_its_next_wait()
  local log, note = recorder()
  local outer
  outer = task.defer(function()
    local _ <close> = closer(function()
      note "closed"
    end)
    task.spawn(task.cancel, outer)
    note "goes on"
    task.wait()
    note "never"
  end)
  testing.step(3)
  lu.assertEquals(log, { "goes on", "closed" })
end

function TestTask.test_a_timer_that_releases_itself_and_then_waits_ends()
  local log, note = recorder()
  local timer
  timer = task.every(0.1, function()
    timer:release()
    note "once"
    task.wait()
    note "never"
  end)
  testing.advance(1)
  lu.assertEquals(log, { "once" })
end

function TestTask.test_a_task_may_wait_inside_pcall()
  local ok, message = pcall(function()
    task.wait(0.5)
    error("late", 0)
  end)
  lu.assertEquals({ ok, message, app.frame() }, { false, "late", 30 })
end

function TestTask.test_a_long_chain_of_waiters_needs_no_stack()
  local last = task.delay(0, math.abs, 0)
  for _ = 1, 5000 do
    last = task.spawn(function(before)
      return before:wait() + 1
    end, last)
  end
  lu.assertEquals({ last:wait(), app.frame() }, { 5000, 1 })
end

function TestTask.test_a_task_cannot_wait_for_itself()
  local own
  own = task.defer(function()
    return pcall(own.wait, own)
  end)
  lu.assertStrMatches(select(2, own:wait()), ".*task_test.lua:%d+: a task cannot wait for itself")
end

function TestTask.test_waiting_outside_a_task_says_to_spawn_one()
  lu.assertErrorMsgContains("task.spawn", coroutine.wrap(task.wait))
  lu.assertErrorMsgContains("task.spawn", table.sort, { 1, 2 }, task.wait)
  local message
  keel.messages.listen("Go", function()
    message = select(2, pcall(task.wait))
  end)
  keel.messages.send "Go"
  lu.assertStrContains(message, "task.spawn")
end

function TestTask.test_scripts_cannot_drive_a_task_as_a_coroutine()
  local thread
  local child = task.spawn(function()
    thread = coroutine.running()
    return task.wait(1)
  end)
  lu.assertErrorMsgContains("this is a task", coroutine.resume, thread)
  lu.assertErrorMsgContains("this is a task", coroutine.close, thread)
  lu.assertErrorMsgContains("use task.wait", coroutine.yield)
  lu.assertEquals(child:wait(), 1)
end

function TestTask.test_ended_tasks_leave_no_memory_behind()
  local function churn()
    for _ = 1, 2000 do
      task.spawn(task.wait)
      task.cancel(task.delay(5, print))
      task.every(1, print):release()
    end
    testing.step(2)
    collectgarbage()
    return collectgarbage "count"
  end
  local before = churn()
  lu.assertTrue(churn() < before + 32)
end

TestClock = {}

function TestClock.test_a_scale_changes_game_time_but_not_frames()
  local steps = {}
  app.on_tick(function(dt)
    steps[dt] = true
  end)
  clock.set_scale(0.5)
  lu.assertEquals(task.wait(1), 1)
  lu.assertEquals({ app.frame(), clock.now(), clock.now "game" }, { 120, 1, 1 })
  lu.assertEquals(task.real.wait(1), 1)
  lu.assertEquals({ app.frame(), clock.now() }, { 180, 1.5 })
  lu.assertEquals(steps, { [0.5 / 60] = true })
end

function TestClock.test_the_scale_and_the_pause_can_be_read()
  lu.assertEquals({ clock.scale(), clock.is_paused() }, { 1, false })
  clock.set_scale(2)
  clock.set_paused(true)
  lu.assertEquals({ clock.scale(), clock.is_paused() }, { 2, true })
end

function TestClock.test_a_pause_stops_timed_waits_only()
  local log, note = recorder()
  clock.set_paused(true)
  task.delay(0, note, "game")
  task.real.delay(0.1, note, "real")
  task.real.every(0.15, function()
    note "real every"
  end)
  local last_step
  app.on_tick(function(dt)
    last_step = dt
  end)
  lu.assertEquals(task.wait(), 0)
  testing.step(10)
  lu.assertEquals({ log, last_step, clock.now() }, { { "real", "real every" }, 0, 0 })
  clock.set_paused(false)
  testing.step()
  lu.assertEquals(log[3], "game")
end

function TestClock.test_real_time_moves_within_a_frame()
  local start = clock.now "real"
  repeat
  until clock.now "real" > start
  lu.assertEquals(clock.now(), 0)
end
