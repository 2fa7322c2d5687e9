local lu = require "luaunit"
local assert_refused = require "refusal"

local messages, players, settings, testing =
  keel.messages, keel.players, keel.settings, keel.testing

local function listen(channel)
  local heard = {}
  messages.listen(channel, function(...)
    heard[#heard + 1] = { ... }
  end, { match = "partial" })
  return heard
end

local function join(name)
  local client = testing.client(name)
  client:eval [[
    heard = {}
    keel.messages.listen("Chat", function(...) heard[#heard + 1] = { ... } end)
    function say(channel, text) keel.messages.send(channel, text, { to = "server" }) end
  ]]
  return client
end

function test_alone_a_message_reaches_this_machine_whoever_it_is_for()
  local heard = listen "Chat"
  local me = players.me()
  messages.send("Chat", 1, { to = "server" })
  messages.send("Chat", 2, { to = "clients" })
  messages.send("Chat", 3, {})
  lu.assertEquals(heard, { { 1, "Chat", me }, { 2, "Chat" }, { 3, "Chat" } })
end

function test_the_server_sends_to_all_clients_or_to_one()
  local ann, bob = join "ann", join "bob"
  messages.send("Chat", { "all" }, { to = "clients" })
  local heard = listen "Chat"
  messages.send("Chat", "ann", { to = ann.player })
  messages.send("Chat", "here")
  testing.step(4)
  lu.assertEquals(ann:eval "return heard", { { { "all" }, "Chat" }, { "ann", "Chat" } })
  lu.assertEquals(bob:eval "return heard", { { { "all" }, "Chat" } })
  lu.assertEquals(heard, { { "here", "Chat" } })
end

function test_the_server_takes_only_accepted_channels()
  local ann = join "ann"
  local heard = listen "Chat"
  local function say_on_both(text)
    ann:eval(("say('Chat', %q) say('Chat.Team', %q)"):format(text, text))
    testing.step(4)
  end
  say_on_both "closed"
  local exact = messages.accept "chat"
  say_on_both "exact"
  exact:release()
  say_on_both "closed again"
  messages.accept("Chat", { match = "partial" })
  say_on_both "partial"
  lu.assertEquals(heard, {
    { "exact", "Chat", ann.player },
    { "partial", "Chat", ann.player },
    { "partial", "Chat.Team", ann.player },
  })
  lu.assertEquals(ann:eval "return heard", {})
end

function test_a_waiting_task_gets_the_sender()
  local ann = join "ann"
  messages.accept "Chat"
  local got
  keel.task.spawn(function()
    got = { messages.wait "Chat" }
  end)
  ann:eval "say('Chat', 'hi')"
  testing.step(4)
  lu.assertEquals(got, { "hi", "Chat", ann.player })
end

function test_wrong_addresses_are_refused()
  assert_refused("'to' must be", messages.send, "Chat", 1, { to = "everyone" })
  assert_refused("'to' must be", messages.send, "Chat", 1, { to = keel.world.spawn {} })
  assert_refused("Keel's own", messages.send, "Keel.Message.Settings.Changed", 1, { to = "server" })
  assert_refused("Keel's own", messages.accept, "Keel.Message")
  local _, message = join("ann"):eval "return pcall(keel.messages.send, 'A', 1, { to = 'clients' })"
  lu.assertStrContains(message, "a client sends only to")
end

local RULES = [[
  rules = keel.settings.define {
    name = "Rules",
    scope = "server",
    fields = { { "gravity", 9.5 }, { "motto", "" }, { "teams", { "red" } } },
  }
  own = keel.settings.define { name = "Own", fields = { { "volume", 5 } } }
]]

function test_a_client_has_the_servers_settings_until_it_leaves()
  assert(load(RULES))()
  local rules = settings.get "Rules"
  rules.motto = ' "ours" ;\n'
  settings.get("Own").volume = 1
  local ann = join "ann"
  ann:eval(RULES)
  lu.assertEquals({ ann:eval "return rules.motto, own.volume" }, { rules.motto, 5 })

  ann:eval [[
    changes = {}
    keel.messages.listen("Keel.Message.Settings.Changed", function(change)
      changes[#changes + 1] = change.key
    end)
  ]]
  rules.gravity = 0.1 + 0.2
  rules.teams[2] = "blue"
  testing.step(4)
  lu.assertEquals({ ann:eval "return rules.gravity, rules.teams[2]" }, { 0.1 + 0.2, "blue" })
  lu.assertEquals(ann:eval "return changes", { "gravity", "teams" })

  local changes = { "rules.gravity = 1", "rules.teams[1] = 1", "keel.settings.reset 'Rules'" }
  for _, change in ipairs(changes) do
    local _, message = ann:eval(("return pcall(function() %s end)"):format(change))
    lu.assertStrContains(message, "the server's to change")
  end
  lu.assertEquals({ ann:eval "return rules.gravity, rules.teams[1]" }, { 0.1 + 0.2, "red" })

  ann:eval "keel.net.disconnect()"
  testing.step(4)
  lu.assertEquals({ ann:eval "return rules.gravity, rules.motto, #rules.teams" }, { 9.5, "", 1 })
  lu.assertEquals(ann:eval "rules.gravity = 2 return rules.gravity", 2)
end
