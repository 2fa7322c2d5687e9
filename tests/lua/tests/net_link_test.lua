-- luacheck: globals before events seen
local assert_refused = require "refusal"
local lu = require "luaunit"
local loading, net, players, testing, world =
  keel.loading, keel.net, keel.players, keel.testing, keel.world

-- Clients run this too, and each has its own `events`.
events = {}
players.on_join(function(player)
  table.insert(events, "join " .. player.id)
end)
players.on_leave(function(player)
  table.insert(events, "leave " .. player.id)
end)
net.on_disconnect(function(reason)
  table.insert(events, ("%s: %s"):format(net.mode(), reason))
end)

world.component { name = "Purse", fields = { { "coins", 0, replicate = true } } }

local function coins_of(id)
  return players.find(id).state:get("Purse").coins
end

local function take_events()
  local taken = events
  events = {}
  return taken
end

local function ids()
  local list = {}
  for index, player in ipairs(players.list()) do
    list[index] = player.id
  end
  return list
end

local function settle()
  testing.advance(0.1)
end

function test_a_game_is_standalone_until_it_listens()
  lu.assertEquals({ net.mode(), net.is_server(), net.address() }, { "standalone", true })
  net.disconnect()
  lu.assertEquals(net.listen(7000), "127.0.0.1:7000")
  lu.assertEquals({ net.mode(), net.is_server() }, { "server", true })
  local _, problem = net.connect(7000):wait()
  lu.assertStrContains(problem, "a server already")
  local ann = testing.client "ann"
  lu.assertEquals({ ann:eval "return keel.net.mode(), keel.net.is_server()" }, { "client", false })
end

function test_bad_arguments_are_named()
  assert_refused("max_players", net.listen, 0, { max_players = 0 })
  assert_refused("bandwidth", net.listen, 0, { bandwidth = 1 })
  assert_refused("did you mean 'password'", net.connect, 1, { pasword = "x" })
  assert_refused("string expected", net.connect)
  assert_refused("player expected", net.kick, "ann")
  lu.assertStrContains(select(2, net.listen "nowhere:"), "port")
  lu.assertStrContains(select(2, net.listen(0, { password = ("x"):rep(256) })), "255 bytes")
  lu.assertStrContains(select(2, net.connect(1, { name = "a\nb" }):wait()), "control characters")
  lu.assertEquals(net.mode(), "standalone")
  lu.assertEquals(ids(), { "local" })
end

function test_every_machine_has_the_same_players_in_the_same_order()
  local ann = testing.client("ann", { latency = 0.15, jitter = 0.1, loss = 0.3 })
  local bob = testing.client "bob"
  testing.spawn_player "bot"
  testing.advance(3)
  bob:disconnect()
  testing.advance(3)
  lu.assertEquals(ids(), { "local", "ann", "bot" })
  lu.assertEquals(ann:eval(ids), ids())
  lu.assertEquals(ann:eval "return keel.players.me().name", "ann")
  lu.assertEquals(
    ann:eval(take_events),
    { "join local", "join ann", "join bob", "join bot", "leave bob" }
  )
end

function test_a_client_joins_under_a_hold_and_without_a_player()
  local ann = testing.client("ann", {
    setup = function()
      before = { #players.list(), players.me() == nil, loading.holds()[1].reason }
    end,
  })
  lu.assertEquals(ann:eval "return before", { 0, true, "joining" })
  lu.assertEquals(ann:eval "return #keel.loading.holds()", 0)
end

function test_clients_know_whose_pawn_is_which()
  local ann, bob = testing.client "ann", testing.client "bob"
  local function pawn_name()
    local pawn = players.find("ann").pawn
    return pawn and pawn.name
  end
  local hero = world.spawn { name = "hero", net = {} }
  ann.player:possess(hero)
  settle()
  lu.assertEquals({ ann:eval(pawn_name), bob:eval(pawn_name) }, { "hero", "hero" })
  hero:set_position(1000, 0)
  testing.advance(3)
  lu.assertNil(bob:eval(pawn_name))
  hero:set_position(0, 0)
  settle()
  lu.assertEquals(bob:eval(pawn_name), "hero")
  ann.player:possess(nil)
  settle()
  lu.assertNil(ann:eval(pawn_name))
end

function test_a_kicked_client_is_told_why_and_is_on_its_own_again()
  local ann = testing.client "ann"
  ann:eval(take_events)
  assert_refused("only the server", function()
    ann:eval "keel.net.kick(keel.players.me())"
  end)
  lu.assertFalse(net.kick(players.me()))
  lu.assertTrue(net.kick(ann.player, "too loud"))
  settle()
  lu.assertEquals(ids(), { "local" })
  lu.assertEquals(
    ann:eval(take_events),
    { "leave local", "leave ann", "join local", "standalone: too loud" }
  )
  lu.assertEquals(ann:eval "return keel.players.me().id", "local")
end

function test_one_who_returns_is_the_same_player()
  local ann, bob = testing.client "ann", testing.client "bob"
  local player, state = ann.player, ann.player.state
  take_events()
  bob:eval(take_events)
  ann:cut()
  settle()
  ann:reconnect()
  settle()
  lu.assertEquals(take_events(), { "leave ann", "join ann" })
  lu.assertEquals(bob:eval(take_events), { "leave ann", "join ann" })
  lu.assertIs(ann.player, player)
  lu.assertIs(ann.player.state, state)
end

function test_a_client_has_the_state_of_one_who_returns()
  local ann, bob = testing.client "ann", testing.client "bob"
  local purse = ann.player.state:add("Purse", { coins = 3 })
  settle()
  ann:cut()
  settle()
  ann:reconnect()
  purse.coins = 4
  settle()
  lu.assertEquals({ ann:eval(coins_of, "ann"), bob:eval(coins_of, "ann") }, { 4, 4 })
end

function test_on_join_on_a_client_sees_the_state_and_the_pawn()
  local function watch()
    seen = {}
    players.on_join(function(player)
      local purse = player.state:get "Purse"
      seen[player.id] = purse and player.pawn and purse.coins
    end)
  end
  players.on_join(function(player)
    player.state:add("Purse", { coins = #player.id })
    player:possess(world.spawn { net = {} })
  end)
  local ann = testing.client("ann", { setup = watch })
  testing.client "barbara"
  settle()
  lu.assertEquals(ann:eval "return seen", { ann = 3, barbara = 7 })
end

function test_a_clients_own_local_player_is_as_it_was_after_a_visit()
  players.me().state:add("Purse", { coins = 100 })
  local ann = testing.client "ann"
  ann:disconnect()
  settle()
  ann:eval "keel.players.me().state:add('Purse', { coins = 1 })"
  ann:reconnect()
  lu.assertEquals(ann:eval(coins_of, "local"), 100)
  ann:disconnect()
  settle()
  lu.assertEquals(ann:eval(coins_of, "local"), 1)
end

function test_a_refusal_has_its_reason_and_no_script_on_the_server_hears_of_it()
  net.listen(0, { password = "sesame", max_players = 1 })
  take_events()
  local function reason(name, password)
    return testing.client(name, { password = password, may_fail = true }).reason
  end
  lu.assertEquals(reason "ann", "the server needs a password")
  lu.assertEquals(reason("bob", "Sesame"), "the password is wrong")
  lu.assertEquals(take_events(), {})
  lu.assertNil(reason("cat", "sesame"))
  lu.assertEquals(reason("dan", "sesame"), "the server is full: it takes 1 player")
end

function test_a_name_does_not_give_anothers_id()
  net.listen(0)
  local first = testing.client "ann"
  local id = first.player.id
  lu.assertStrMatches(id, ("%x"):rep(24))
  first:disconnect()
  settle()
  local namesake = testing.client "ann"
  lu.assertEquals(namesake.player.name, "ann")
  lu.assertNotEquals(namesake.player.id, id)
  lu.assertEquals(first:reconnect().player.id, id)
end

function test_a_server_that_stops_tells_its_clients_and_can_listen_again()
  net.listen(7000, { dedicated = true })
  lu.assertNil(players.me())
  local ann = testing.client "ann"
  take_events()
  net.disconnect "back soon"
  lu.assertStrContains(select(2, net.listen(7000)), "still disconnecting")
  settle()
  lu.assertEquals(ann.reason, "back soon")
  local left = "leave " .. ann.player.id
  lu.assertEquals(take_events(), { left, "join local", "standalone: back soon" })
  net.listen(7000)
  ann:reconnect()
  lu.assertEquals(#ann:eval(ids), 2)
end

function test_a_client_can_try_again_from_on_disconnect()
  local reasons = {}
  net.on_disconnect(function(reason)
    table.insert(reasons, reason)
    if #reasons == 1 then
      net.connect(2)
    end
  end)
  net.connect(1)
  lu.assertEquals({ net.mode(), #loading.holds(), #players.list() }, { "client", 1, 0 })
  settle()
  lu.assertEquals(
    reasons,
    { "no server answers at 127.0.0.1:1", "no server answers at 127.0.0.1:2" }
  )
  lu.assertEquals({ net.mode(), #loading.holds(), ids() }, { "standalone", 0, { "local" } })
end

function test_a_failed_connect_is_awaited_and_can_be_repeated()
  for port = 1, 2 do
    local attempt = net.connect(port)
    lu.assertTrue(attempt:is_valid())
    lu.assertEquals({ attempt:wait() }, { nil, "no server answers at 127.0.0.1:" .. port })
    lu.assertEquals({ net.mode(), attempt:is_valid(), ids() }, { "standalone", false, { "local" } })
  end
end

function test_releasing_a_connect_gives_it_up()
  net.listen(7000)
  local ann = testing.client "ann"
  ann:disconnect()
  settle()
  ann:eval "attempt = keel.net.connect(7000, { name = 'ann' }); attempt:release()"
  settle()
  lu.assertEquals({ ann:eval "return attempt:wait()" }, { nil, "cancelled" })
  lu.assertEquals({ ann:eval "return keel.net.mode(), #keel.loading.holds()" }, { "standalone", 0 })
  lu.assertEquals(ids(), { "local" })
end

function test_a_connect_gives_true_or_the_refusal_and_outlasts_its_handle()
  net.listen(7000, { password = "sesame" })
  local ann = testing.client("ann", { may_fail = true })
  ann:eval "attempt = keel.net.connect(7000, { name = 'ann' })"
  settle()
  lu.assertStrContains(select(2, ann:eval "return attempt:wait()"), "password")
  ann:eval "attempt = keel.net.connect(7000, { name = 'ann', password = 'sesame' })"
  settle()
  ann:eval "attempt:release()"
  settle()
  lu.assertEquals({ ann:eval "return attempt:wait(), keel.net.mode()" }, { true, "client" })
  lu.assertEquals(#ids(), 2)
end

function test_scripts_can_kick_and_disconnect_from_the_players_callbacks()
  local ann = testing.client "ann"
  players.on_join(function(player)
    net.kick(player, "private")
  end)
  players.on_leave(function()
    net.disconnect "over"
  end)
  lu.assertEquals(testing.client("bob", { may_fail = true }).reason, "private")
  settle()
  lu.assertEquals({ ann.reason, net.mode(), ids() }, { "over", "standalone", { "local" } })
end

function test_a_message_that_no_client_may_send_ends_that_connection_only()
  local ann = testing.client "ann"
  local bob = testing.client "bob"
  for _, message in ipairs { "\0", "\1keel\1", "\3\3ann", "\4", "\5\1x\1x\0", "\7\3ann", "\255" } do
    bob:send(message)
    settle()
    lu.assertNotNil(bob.reason)
    lu.assertEquals(ann:eval(ids), { "local", "ann" })
    bob:reconnect()
  end
end

function test_a_pause_drops_nobody()
  local ann = testing.client "ann"
  keel.clock.set_paused(true)
  testing.advance(40)
  testing.client "bob"
  settle()
  lu.assertEquals(ann:eval(ids), { "local", "ann", "bob" })
end

function test_both_ends_count_the_same_bytes()
  local ann = testing.client("ann", { latency = 0.05 })
  testing.advance(0.3)
  local here, there = net.stats(ann.player), ann:eval "return keel.net.stats()"
  lu.assertEquals(there.received, #ann:received())
  lu.assertEquals(here.received, there.sent)
  lu.assertAlmostEquals(here.round_trip, 0.1, 0.02)
  lu.assertNil(net.stats(players.me()))
end
