-- luacheck: globals client_text
local lu = require "luaunit"
local testing = require "keel.testing"

local function press(key)
  testing.key(key, true)
  testing.key(key, false)
  testing.step()
end

local function shown_text()
  local texts = {}
  for _, command in ipairs(testing.drawn()) do
    table.insert(texts, command.text)
  end
  return table.concat(texts, "|")
end

client_text = shown_text

function test_each_category_shows_its_facts()
  keel.loading.add_hold("maps"):release()
  keel.task.every(1, function() end)
  lu.assertEquals(shown_text(), "")
  press "f3"
  for _, fact in ipairs { "0|Holds", "0|Actors", "running", "1|Timers", "standalone|Mode" } do
    lu.assertStrContains(shown_text(), fact)
    press "f4"
  end
  press "f3"
  lu.assertEquals(shown_text(), "")
end

function test_the_network_category_shows_each_connection()
  keel.world.spawn { net = {} }
  keel.world.spawn { position = { 900, 0 }, net = {} }
  local ann = testing.client("ann", { latency = 0.05 })
  local keys = { "f3", "f4", "f4", "f4", "f4" }
  for _, key in ipairs(keys) do
    ann:eval("keel.testing.key(...)", key)
    press(key)
  end
  lu.assertStrMatches(shown_text(), ".*server|Mode.*100 ms|ann|%d+|Actors|.*KiB/s|Sent.*")
  lu.assertStrMatches(ann:eval "return client_text()", ".*client|Mode.*100 ms|Server|.*")
  keel.net.kick(ann.player, "out of time")
  testing.step(10)
  lu.assertStrContains(ann:eval "return client_text()", "out of time")
end

function test_a_category_runs_only_while_it_is_chosen()
  local calls = 0
  local category = keel.debugger.category("Waves", function()
    calls = calls + 1
    return { "Left\t12" }
  end)
  press "f3"
  for _ = 1, 5 do
    lu.assertStrContains(shown_text(), "Waves")
    lu.assertEquals(calls, 0)
    press "f4"
  end
  lu.assertStrContains(shown_text(), "12|Left")
  category:release()
  testing.step()
  lu.assertNotStrContains(shown_text(), "Waves")
end

function test_the_game_keeps_its_keys()
  local heard = {}
  keel.input.on_key(function(key, is_down)
    heard[#heard + 1] = is_down and key or nil
  end)
  for _, key in ipairs { "f4", "f3", "f4", "tab", "left" } do
    press(key)
  end
  lu.assertEquals(heard, { "f4", "tab", "left" })
end

function test_a_category_needs_a_name_and_a_function()
  lu.assertErrorMsgContains("1 to 64 bytes", keel.debugger.category, "", print)
  lu.assertErrorMsgContains("#2", keel.debugger.category, "Waves")
end
