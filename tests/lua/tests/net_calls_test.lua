local lu = require "luaunit"
local assert_refused = require "refusal"

local messages, net, players, testing, world =
  keel.messages, keel.net, keel.players, keel.testing, keel.world

-- Every machine runs this. Each method notes its name and arguments in the global `heard`.
local GAME = [[
  heard = {}
  local function is_angle(_, angle)
    if angle == "cheat" then
      return false, "kick"
    end
    return angle >= 0
  end
  local Gun = keel.world.component {
    name = "Gun",
    fields = { { "ammo", 10, replicate = true } },
    rpc = {
      server = { to = "server", reliable = true },
      client = { to = "client", reliable = true },
      multicast = { to = "multicast", reliable = true },
      flash = { to = "multicast" },
      aim = { to = "server", reliable = true, validate = is_angle },
    },
  }
  for _, name in ipairs { "plain", "server", "client", "multicast", "flash", "aim" } do
    Gun[name] = function(self, ...)
      heard[#heard + 1] = { name, ... }
      last = { caller = keel.net.caller(), ammo = self.ammo, args = table.pack(...) }
    end
  end
  function gun(name)
    return keel.world.find(name or "gun"):get "Gun"
  end
  function take()
    local taken = heard
    heard = {}
    return taken
  end
]]

local here = {
  eval = function(_, code)
    return assert(load(code))()
  end,
}

local function join(name, options)
  local client = testing.client(name, options)
  client:eval(GAME)
  return client
end

local function spawn_gun(options, name)
  return world.spawn { name = name or "gun", components = { Gun = {} }, net = options }
end

local function start()
  here:eval(GAME)
  return join "ann", join "bob"
end

local function settle()
  testing.step(4)
end

-- Who calls, who owns the actor, and where each kind of call then runs.
local ROUTES = {
  {
    "server",
    "ann",
    plain = "server",
    multicast = "server ann bob",
    server = "server",
    client = "ann",
  },
  {
    "server",
    "server",
    plain = "server",
    multicast = "server ann bob",
    server = "server",
    client = "server",
  },
  {
    "server",
    "nobody",
    plain = "server",
    multicast = "server ann bob",
    server = "server",
    client = "server",
  },
  { "ann", "ann", plain = "ann", multicast = "ann", server = "server", client = "ann" },
  { "ann", "bob", plain = "ann", multicast = "ann", server = "", client = "ann" },
  { "ann", "server", plain = "ann", multicast = "ann", server = "", client = "ann" },
  { "ann", "nobody", plain = "ann", multicast = "ann", server = "", client = "ann" },
}

function test_each_of_the_28_routes()
  local ann, bob = start()
  local machines = { server = here, ann = ann, bob = bob }
  local host = players.me() or testing.spawn_player "host"
  for name, owner in pairs { ann = ann.player, bob = bob.player, server = host, nobody = false } do
    spawn_gun({ owner = owner or nil, always_relevant = true }, name)
  end
  settle()
  for _, row in ipairs(ROUTES) do
    for _, kind in ipairs { "plain", "multicast", "server", "client" } do
      local call = ("gun(%q):%s(7)"):format(row[2], kind)
      machines[row[1]]:eval(call)
      settle()
      local ran = {}
      for _, name in ipairs { "server", "ann", "bob" } do
        for _, noted in ipairs(machines[name]:eval "return take()") do
          lu.assertEquals(noted, { kind, 7 })
          ran[#ran + 1] = name
        end
      end
      lu.assertEquals(table.concat(ran, " "), row[kind], call .. " on " .. row[1])
    end
  end
end

function test_alone_every_call_runs_at_once_with_copies()
  here:eval(GAME)
  local component = spawn_gun():get "Gun"
  local list = { 1 }
  for _, kind in ipairs { "server", "client", "multicast" } do
    lu.assertEquals(select("#", component[kind](component, list, nil, 3)), 0)
    lu.assertEquals(here:eval "return last.args", { { 1 }, nil, 3, n = 3 })
    lu.assertNotIs(here:eval "return last.args[1]", list)
  end
  component:aim(-1)
  lu.assertEquals(#here:eval "return take()", 3)
  component:aim(1)
  lu.assertEquals(here:eval "return last.caller", players.me())
  lu.assertNil(net.caller())
  lu.assertErrorMsgContains("function", component.server, component, print)
  lu.assertErrorMsgContains("at most 32", component.server, component, ("x"):rep(33):byte(1, -1))
  lu.assertErrorMsgContains("with a colon", component.server)
end

function test_declarations_are_checked()
  local function refuse(words, rpc)
    assert_refused(words, world.component, { name = "Bad", fields = { { "ammo", 1 } }, rpc = rpc })
  end
  refuse("names of methods", { "fire" })
  refuse("must be a table", { fire = "server" })
  refuse("needs 'to'", { fire = {} })
  refuse("did you mean 'server'", { fire = { to = "sever" } })
  refuse("did you mean 'reliable'", { fire = { to = "server", relable = true } })
  refuse("'reliable': boolean expected", { fire = { to = "server", reliable = 1 } })
  refuse('"server" only', { fire = { to = "client", validate = print } })
  refuse("Keel calls that method itself", { tick = { to = "server" } })
  refuse("name of a field", { ammo = { to = "server" } })
end

function test_the_server_knows_the_caller_and_references_cross()
  local ann, bob = start()
  local actor = spawn_gun { owner = ann.player }
  settle()
  ann:eval "gun():server(gun().actor, keel.players.me(), nil, { 1.5 })"
  settle()
  lu.assertEquals(here:eval "return last.caller", ann.player)
  lu.assertEquals(here:eval "return last.args", { actor, ann.player, nil, { 1.5 }, n = 4 })

  actor:get("Gun"):flash(spawn_gun({}, "new"))
  settle()
  lu.assertTrue(bob:eval "return last.args[1] == gun('new').actor and last.caller == nil")
end

function test_a_call_follows_its_actor_and_flushes_it()
  local ann = start()
  local component = spawn_gun({ dormancy = "all" }):get "Gun"
  component:flash "first"
  settle()
  component.ammo = 3
  settle()
  lu.assertEquals(ann:eval "return gun().ammo", 10)
  component:multicast "second"
  component.actor:destroy()
  settle()
  lu.assertEquals(ann:eval "return take()", { { "flash", "first" }, { "multicast", "second" } })
  lu.assertEquals(ann:eval "return last.ammo", 3)
end

function test_a_multicast_skips_those_for_whom_the_actor_is_not_relevant()
  local ann, bob = start()
  spawn_gun({ owner = ann.player, only_relevant_to_owner = true }):get("Gun"):multicast()
  settle()
  lu.assertEquals({ #ann:eval "return take()", #bob:eval "return take()" }, { 1, 0 })
end

function test_reliable_calls_arrive_once_and_in_order_through_loss()
  here:eval(GAME)
  local ann = join("ann", { latency = 0.15, loss = 0.3 })
  local component = spawn_gun({ owner = ann.player }):get "Gun"
  testing.advance(3)
  local down, up = {}, {}
  for i = 1, 40 do
    local text = i % 10 == 0 and ("x"):rep(20000) or ""
    component:client(i, text)
    ann:eval(("gun():server(%d, %q)"):format(i, text))
    down[i], up[i] = { "client", i, text }, { "server", i, text }
    testing.step()
  end
  testing.advance(6)
  lu.assertEquals(ann:eval "return take()", down)
  lu.assertEquals(here:eval "return take()", up)
end

function test_large_values_go_in_pieces_up_to_a_limit()
  local ann = start()
  spawn_gun({ owner = ann.player }):get("Gun"):flash(("x"):rep(300000))
  testing.advance(1)
  lu.assertEquals(ann:eval "return #last.args[1]", 300000)
  local _, message = ann:eval "return pcall(gun().server, gun(), ('x'):rep(1 << 20))"
  lu.assertStrContains(message, "a client sends at most 1 MiB")
end

function test_hooks_and_heirs_run_where_the_call_does()
  local ann = start()
  for _, machine in ipairs { here, ann } do
    machine:eval [[
      keel.world.hook("Gun", "server", function(next, self, number)
        next(self, number + 1)
      end)
      keel.world.component { name = "Rifle", extends = "Gun" }
    ]]
  end
  local options = { owner = ann.player, only_relevant_to_owner = true }
  world.spawn { name = "gun", components = { Rifle = {} }, net = options }
  settle()
  ann:eval "gun():server(1)"
  settle()
  lu.assertEquals(here:eval "return take()", { { "server", 2 } })
  lu.assertEquals(ann:eval "return take()", {})
end

function test_a_part_calls_by_the_owner_of_its_whole()
  local ann = start()
  for _, machine in ipairs { here, ann } do
    machine:eval [[
      keel.prefab.define("tank", { children = { turret = { components = { Gun = {} } } } })
      function turret()
        return keel.world.find("tank"):child("turret"):get "Gun"
      end
    ]]
  end
  world.spawn("tank", { name = "tank", net = { owner = ann.player } })
  settle()
  ann:eval "turret():server()"
  here:eval "turret():client()"
  settle()
  lu.assertEquals(here:eval "return take()", { { "server" } })
  lu.assertEquals(ann:eval "return take()", { { "client" } })
end

function test_the_server_checks_ownership_itself()
  local ann, bob = start()
  local actor = spawn_gun { owner = ann.player }
  settle()
  actor:set_owner(bob.player)
  ann:eval "gun():server 'late'"
  settle()
  bob:eval "gun():server 'mine'"
  settle()
  lu.assertEquals(here:eval "return take()", { { "server", "mine" } })
  lu.assertEquals(ann:eval "return keel.net.mode()", "client")
end

function test_a_client_cannot_call_what_the_server_has_not_declared_for_it()
  here:eval(GAME)
  local eve = testing.client "eve"
  eve:eval(
    (GAME:gsub('to = "%a+"', 'to = "server"'):gsub("rpc = {", 'rpc = { plain = { to = "server" },'))
  )
  spawn_gun { owner = eve.player }
  settle()
  eve:eval "gun():plain() gun():client() gun():multicast() gun():server()"
  settle()
  lu.assertEquals(here:eval "return take()", { { "server" } })
end

function test_validate_refuses_wrong_values_and_may_kick()
  local ann, bob = start()
  spawn_gun { owner = ann.player }
  spawn_gun({ owner = bob.player }, "other")
  settle()
  ann:eval [[
    keel.net.on_disconnect(function(why) reason = why end)
    gun():aim(-1) gun():aim {} gun():aim() gun():aim(1) gun():aim "cheat" gun():aim(2)
  ]]
  settle()
  bob:eval "gun('other'):aim(3)"
  settle()
  lu.assertEquals(here:eval "return take()", { { "aim", 1 }, { "aim", 3 } })
  lu.assertStrContains(ann:eval "return reason", "invalid call of 'aim'")
end

function test_a_client_that_floods_is_dropped_and_the_others_play_on()
  local ann, bob = start()
  spawn_gun { owner = ann.player }
  spawn_gun({ owner = bob.player }, "other")
  settle()
  world.hook("Gun", "server", function() end)
  for _ = 1, 30 do
    ann:eval [[
      local own = keel.net.mode() == "client" and gun()
      for _ = 1, own and 3000 or 0 do own:server() end
    ]]
    testing.step()
  end
  lu.assertEquals(ann:eval "return keel.net.mode()", "standalone")
  bob:eval "gun('other'):aim(3)"
  settle()
  lu.assertEquals(here:eval "return take()", { { "aim", 3 } })
end

function test_on_send_sees_calls_and_relayed_messages_both_ways()
  local ann = start()
  local actor = spawn_gun { owner = ann.player }
  messages.accept "Chat"
  settle()
  local seen = {}
  testing.on_send(function(sent)
    seen[#seen + 1] = sent
  end)
  actor:get("Gun"):flash(1)
  actor:get("Gun"):plain()
  messages.send("Chat", "local")
  messages.send("Chat", "hello", { to = ann.player })
  ann:eval "gun():server() keel.messages.send('Chat', 'hi', { to = 'server' })"
  settle()
  local gun = seen[1].component
  lu.assertStrMatches(gun, ".*:Gun")
  lu.assertEquals(seen, {
    {
      kind = "rpc",
      to = "multicast",
      reliable = false,
      actor = actor,
      component = gun,
      method = "flash",
      args = { 1, n = 1 },
    },
    { kind = "message", to = ann.player, reliable = true, channel = "Chat", payload = "hello" },
    {
      kind = "rpc",
      to = "server",
      from = ann.player,
      reliable = true,
      actor = actor,
      component = gun,
      method = "server",
      args = { n = 0 },
    },
    {
      kind = "message",
      to = "server",
      from = ann.player,
      reliable = true,
      channel = "Chat",
      payload = "hi",
    },
  })
end

function test_calls_made_as_an_actor_begins_and_ends_find_it_in_play()
  local ann = start()
  for _, machine in ipairs { here, ann } do
    machine:eval [[
      local Bomb = keel.world.component { name = "Bomb", extends = "Gun" }
      function Bomb:begin_play()
        heard[#heard + 1] = "began"
        if keel.net.is_server() then self:client "armed" else self:server "seen" end
      end
      function Bomb:end_play()
        if keel.net.is_server() then self:client "bang" else heard[#heard + 1] = "ended" end
      end
    ]]
  end
  local options = { owner = ann.player, only_relevant_to_owner = true }
  local bomb = world.spawn { components = { Bomb = {} }, net = options }
  settle()
  bomb:destroy()
  settle()
  lu.assertEquals(here:eval "return take()", { "began", { "server", "seen" } })
  lu.assertEquals(
    ann:eval "return take()",
    { "began", { "client", "armed" }, { "client", "bang" }, "ended" }
  )
end

function test_a_players_state_actor_takes_their_calls()
  local ann = start()
  ann.player.state:add "Gun"
  settle()
  ann:eval "keel.players.me().state:get('Gun'):server()"
  settle()
  lu.assertEquals(here:eval "return take()", { { "server" } })
end

function test_a_call_may_end_its_own_actor_or_connection()
  local ann, bob = start()
  spawn_gun { owner = ann.player }
  spawn_gun({ owner = bob.player }, "other")
  settle()
  world.hook("Gun", "server", function(next, self, action)
    next(self, action)
    if action == "destroy" then
      self.actor:destroy()
    else
      net.kick(net.caller())
    end
  end)
  ann:eval "gun():server 'destroy' gun():server 'again'"
  settle()
  bob:eval "gun('other'):server 'kick' gun('other'):server 'again'"
  settle()
  lu.assertEquals(here:eval "return take()", { { "server", "destroy" }, { "server", "kick" } })
end
