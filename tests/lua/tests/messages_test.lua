local lu = require "luaunit"
local messages, tags, task, testing = keel.messages, keel.tags, keel.task, keel.testing

local function channels_heard(channel, options)
  local heard = {}
  messages.listen(channel, function(_, name)
    table.insert(heard, name)
  end, options)
  return heard
end

TestMessages = {}

function TestMessages.test_exact_and_partial_listeners()
  local exact, partial = channels_heard "A.B", channels_heard("a.b", { match = "partial" })
  for _, channel in ipairs { "A", "A.B", "a.B", "A.BC", "A.B.C" } do
    messages.send(channel)
  end
  lu.assertEquals(exact, { "A.B", "a.B" })
  lu.assertEquals(partial, { "A.B", "a.B", "A.B.C" })
end

function TestMessages.test_listeners_run_in_the_order_they_were_added()
  local order = {}
  for number, channel in ipairs { "A.B.C", "A", "A.B", "A.B.C" } do
    messages.listen(channel, function()
      table.insert(order, number)
    end, { match = number < 4 and "partial" or "exact" })
  end
  messages.send "A.B.C"
  lu.assertEquals(order, { 1, 2, 3, 4 })
end

function TestMessages.test_each_listener_gets_its_own_copy()
  local sent, seen = { count = 1, ratio = 1.0 }, {}
  for _ = 1, 2 do
    messages.listen("Copy", function(payload)
      table.insert(seen, payload.count .. " " .. payload.ratio)
      payload.count = 99
    end)
  end
  messages.send("Copy", sent)
  lu.assertEquals({ seen, sent.count }, { { "1 1.0", "1 1.0" }, 1 })
end

function TestMessages.test_what_is_not_a_value_is_refused_even_unheard()
  lu.assertErrorMsgContains("inner", messages.send, "Nobody", { inner = { print } })
  lu.assertErrorMsgContains("keel.Handle", messages.send, "Nobody", keel.handle.generate())
end

function TestMessages.test_wait_resumes_within_the_send()
  local results
  task.spawn(function()
    results = { messages.wait "Door.Open" }
  end)
  messages.send("door.open", { id = 7 })
  lu.assertEquals(results, { { id = 7 }, "door.open" })
end

function TestMessages.test_wait_in_a_loop_hears_each_message_once()
  local heard = {}
  local waiter = task.spawn(function()
    while true do
      table.insert(heard, (messages.wait("Count", 1)))
    end
  end)
  messages.send("Count", 1)
  messages.send("Count", 2)
  task.cancel(waiter)
  messages.send("Count", 3)
  lu.assertEquals(heard, { 1, 2 })
end

function TestMessages.test_wait_times_out_and_then_hears_nothing()
  lu.assertEquals({ messages.wait("Never", 0.5) }, { nil, "timeout" })
  task.delay(0.1, messages.send, "Never")
  lu.assertEquals(task.wait(1), 1)
end

function TestMessages.test_a_message_in_time_cancels_the_timeout()
  task.delay(0.1, messages.send, "Soon", false)
  lu.assertEquals({ messages.wait("Soon", 0.5) }, { false, "Soon" })
  lu.assertEquals(task.wait(1), 1)
end

function TestMessages.test_sends_nest_64_deep()
  local depth, problem = 0, nil
  messages.listen("Echo", function()
    depth = depth + 1
    local ok, message = pcall(messages.send, "Echo")
    problem = problem or (not ok and message)
  end)
  messages.send "Echo"
  lu.assertEquals(depth, 64)
  lu.assertStrContains(problem, "deeper than 64")
  testing.step()
  messages.send "Echo"
  lu.assertEquals(depth, 128)
end

function TestMessages.test_a_listener_that_sends_twice_still_ends()
  local calls = 0
  messages.listen("Fork", function()
    calls = calls + 1
    pcall(messages.send, "Fork")
    pcall(messages.send, "Fork")
  end)
  messages.send "Fork"
  lu.assertEquals(calls, 65)
end

TestTags = {}

function TestTags.test_matches()
  lu.assertTrue(tags.matches("Team.Red", "team"))
  lu.assertTrue(tags.matches("Team.Red", "Team.Red"))
  lu.assertFalse(tags.matches("Team.Red", "Team.R"))
  lu.assertFalse(tags.matches("Team", "Team.Red"))
end

function TestTags.test_constants()
  lu.assertEquals(tags.SETTINGS_CHANGED, "Keel.Message.Settings.Changed")
  lu.assertEquals(tags.HOLD_CHANGED, "Keel.Message.Loading.HoldChanged")
  lu.assertTrue(tags.matches(tags.HOLD_CHANGED, tags.MESSAGE))
  lu.assertTrue(tags.matches(tags.ACCESSIBILITY, tags.SETTING_CATEGORY))
end
