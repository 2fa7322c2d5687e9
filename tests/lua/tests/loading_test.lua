local assert_refused = require "refusal"
local lu = require "luaunit"
local loading, task, testing = keel.loading, keel.task, keel.testing

local CHANNEL = "Keel.Message.Loading.HoldChanged"

local function record()
  local events = {}
  loading.on_changed(function(event)
    table.insert(events, event)
  end)
  return events
end

function test_without_holds_nothing_is_known()
  lu.assertFalse(loading.has_holds())
  lu.assertEquals(loading.holds(), {})
  lu.assertNil(loading.progress())
  lu.assertNil(loading.display_progress())
  lu.assertNil(loading.text())
end

function test_the_mean_may_fall_and_the_display_may_not()
  local first, second = loading.add_hold "first", loading.add_hold "second"
  lu.assertNil(loading.display_progress())
  first:set_progress(0.75)
  lu.assertEquals(loading.progress(), 0.75)
  second:set_progress(0.25)
  lu.assertEquals({ loading.progress(), loading.display_progress() }, { 0.5, 0.75 })
  first:release()
  second:set_progress(nil)
  lu.assertEquals({ loading.progress(), loading.display_progress() }, { nil, 0.75 })
  second:release()
  loading.add_hold("third"):set_progress(0.125)
  lu.assertEquals(loading.display_progress(), 0.125)
end

function test_the_most_important_text_shows()
  loading.add_hold("silent", { priority = 99 })
  local old = loading.add_hold("old", { priority = 1 })
  loading.add_hold("new", { text = "New", priority = 1 })
  loading.add_hold("low", { text = "Low" })
  lu.assertEquals(loading.text(), "New")
  old:set_text "Old"
  lu.assertEquals(loading.text(), "Old")
  old:set_text ""
  lu.assertEquals(loading.text(), "New")
end

function test_the_listing_says_who_added_a_hold_and_when()
  local hold, line = loading.add_hold("Shaders", { text = "Wait" }), debug.getinfo(1).currentline
  keel.clock.set_paused(true)
  testing.step(60)
  hold:set_progress(3)
  loading.add_hold "later"
  local info = loading.holds()[1]
  lu.assertStrMatches(info.source, ".*loading_test.lua:" .. line)
  lu.assertStrMatches(info.package, "[%w_]+")
  lu.assertAlmostEquals(info.age, 1, 1e-9)
  info.source, info.package, info.age = nil, nil, nil
  lu.assertEquals(
    info,
    { id = hold.id, reason = "Shaders", text = "Wait", priority = 0, progress = 1 }
  )
end

function test_every_change_reaches_listeners_and_the_channel()
  local events, messages = record(), {}
  keel.messages.listen(CHANNEL, function(event)
    table.insert(messages, event)
  end)
  local id
  do
    local hold <close> = loading.add_hold "r"
    id = hold.id
    hold:set_progress(0.5)
    hold:set_progress(0.505)
    hold:set_text "t"
    hold:set_text "t"
  end
  local base = { id = id, reason = "r", count = 1 }
  local function event(fields)
    for key, value in pairs(base) do
      fields[key] = fields[key] or value
    end
    return fields
  end
  lu.assertEquals(events, {
    event { change = "added" },
    event { change = "progress", progress = 0.5, total_progress = 0.5 },
    event { change = "text", text = "t", progress = 0.505, total_progress = 0.505 },
    event { change = "removed", text = "t", progress = 0.505, count = 0 },
  })
  lu.assertEquals(messages, events)
end

function test_wait_goes_on_when_one_hold_follows_another()
  loading.wait()
  local first, is_over = loading.add_hold "first", false
  task.spawn(function()
    loading.wait()
    is_over = true
  end)
  first:release()
  local second = loading.add_hold "second"
  testing.step(2)
  lu.assertFalse(is_over)
  second:release()
  testing.step()
  lu.assertTrue(is_over)
end

function test_listeners_may_remove_and_add_listeners()
  local calls, first, second = {}, nil, nil
  first = loading.on_changed(function()
    table.insert(calls, "first")
    first:release()
    second:release()
    loading.on_changed(function(event)
      table.insert(calls, "new " .. event.change)
    end)
  end)
  second = loading.on_changed(function()
    table.insert(calls, "second")
  end)
  loading.add_hold("r"):release()
  lu.assertEquals(calls, { "first", "new removed" })
end

function test_a_listener_may_release_the_hold_that_it_hears_of()
  local hold = loading.add_hold("r", { text = "before" })
  loading.on_changed(function()
    hold:release()
    collectgarbage()
  end)
  local events = record()
  hold:set_text "after"
  lu.assertEquals({ events[1].change, events[2].change }, { "removed", "text" })
  lu.assertEquals({ events[2].reason, events[2].text }, { "r", "after" })
  lu.assertFalse(loading.has_holds())
end

function test_endless_reentry_raises_and_leaves_no_half_made_hold()
  local added, message = 0, nil
  local listener = loading.on_changed(function(event)
    if event.change == "added" then
      local ok, result = pcall(loading.add_hold, "again")
      added = added + (ok and 1 or 0)
      message = message or (not ok and result)
    end
  end)
  local ok = pcall(loading.add_hold, "r")
  listener:release()
  lu.assertStrContains(message, "64")
  lu.assertEquals(#loading.holds(), added + (ok and 1 or 0))
end

function test_misuse_raises_at_the_callers_line()
  local hold, released = loading.add_hold "r", loading.add_hold "gone"
  released:release()
  released:release()
  local cases = {
    ["string expected"] = function()
      loading.add_hold(1)
    end,
    ["table expected"] = function()
      loading.add_hold("r", "text")
    end,
    ["did you mean 'priority'"] = function()
      loading.add_hold("r", { priorty = 1 })
    end,
    ["'priority'"] = function()
      loading.add_hold("r", { priority = 0 / 0 })
    end,
    ["'text'"] = function()
      loading.add_hold("r", { text = 1 })
    end,
    ["function expected"] = function()
      loading.on_changed {}
    end,
    ["number expected"] = function()
      hold:set_progress "0.5"
    end,
    ["'set_progress'"] = function()
      hold:set_progress(0 / 0)
    end,
    ["'set_text'"] = function()
      hold:set_text(0 / 0)
    end,
    ["keel.Hold"] = function()
      hold.set_progress(0.5)
    end,
    ["released"] = function()
      released:set_progress(1)
    end,
    ["hold"] = function()
      released:set_text "late"
    end,
  }
  for words, misuse in pairs(cases) do
    assert_refused(words, misuse)
  end
  lu.assertEquals(#loading.holds(), 1)
  lu.assertNil(loading.progress())
end
