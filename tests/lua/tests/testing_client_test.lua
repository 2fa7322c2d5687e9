-- luacheck: globals mode_at_the_top
local lu = require "luaunit"
local net = require "keel.net"
local refusal = require "refusal"
local testing = require "keel.testing"

mode_at_the_top = net.mode()

function test_a_client_has_joined_when_the_call_returns()
  lu.assertEquals(net.mode(), "standalone")
  local ann = testing.client "ann"
  lu.assertEquals(net.mode(), "server")
  lu.assertEquals({ ann.name, ann.player.id, ann.player.name }, { "ann", "ann", "ann" })
  lu.assertNil(ann.reason)
  lu.assertEquals(keel.players.list(), { keel.players.me(), ann.player })
  lu.assertEquals(ann:eval "return mode_at_the_top", "client")
  lu.assertEquals(ann:eval "return keel.players.me().name", "ann")
  lu.assertFalse(ann:eval "return keel.loading.has_holds()")
end

function test_a_client_runs_one_frame_for_each_of_the_tests_unless_frozen()
  local ann = testing.client "ann"
  local first = ann:eval "return keel.app.frame()"
  testing.step(5)
  ann:freeze()
  testing.step(7)
  ann:freeze(false)
  testing.step()
  lu.assertEquals(ann:eval "return keel.app.frame()", first + 6)
end

function test_eval_copies_arguments_and_results()
  local ann, bob = testing.client "ann", testing.client "bob"
  local results = table.pack(ann:eval("kept = ...; return ...", { 1, a = "\0" }, nil, 2.5, nil))
  lu.assertEquals(results, { { 1, a = "\0" }, nil, 2.5, n = 4 })
  lu.assertEquals(ann:eval "return kept.a", "\0")
  lu.assertNil(bob:eval "return kept")
  lu.assertNil(rawget(_G, "kept"))
end

function test_a_function_takes_its_modules_and_plain_locals_along()
  local ann, count, nothing = testing.client "ann", 3, nil
  local results = {
    ann:eval(function(more)
      lu.assertNil(nothing)
      return net.mode(), count + more, mode_at_the_top
    end, 4),
  }
  lu.assertEquals(results, { "client", 7, "client" })
  refusal("the local 'results', a table", ann.eval, ann, function()
    return results
  end)
end

function test_actors_and_players_cross_as_the_other_sides_own()
  local ann = testing.client "ann"
  local near = keel.world.spawn { name = "near", net = {} }
  local far = keel.world.spawn { position = { 900, 0 }, net = {} }
  local plain = keel.world.spawn {}
  testing.step()
  lu.assertTrue(ann:eval("return ... == keel.world.find 'near'", near))
  lu.assertEquals(ann:eval "return { keel.world.find 'near' }", { near })
  lu.assertEquals(ann:eval "return keel.players.me()", ann.player)
  lu.assertTrue(ann:eval(function()
    return near:is_valid() and far == nil and plain == nil
  end))
  ann:disconnect()
  testing.step(3)
  lu.assertTrue(ann:eval("return ... == nil", near))
end

function test_what_cannot_cross_or_run_raises()
  local ann = testing.client "ann"
  refusal("on the client 'ann': eval:1: sunk", ann.eval, ann, "error 'sunk'")
  refusal("on the client 'ann': eval:1:", ann.eval, ann, "return return")
  refusal("a function", ann.eval, ann, "return print")
  refusal("a function", ann.eval, ann, "return", print)
  refusal("written in Lua", ann.eval, ann, print)
  refusal("binary chunk", ann.eval, ann, string.dump(function() end))
  refusal("wait", ann.eval, ann, "keel.task.wait(1)")
  refusal("a client has no clients", ann.eval, ann, "keel.testing.client 'bob'")
  lu.assertEquals(ann:eval "return 1", 1)
end

function test_setup_runs_before_the_join()
  local ann = testing.client("ann", { setup = "was_held = keel.loading.has_holds()" })
  lu.assertTrue(ann:eval "return was_held")
end

function test_a_client_starts_when_the_test_does()
  local setup = "keel.app.on_start(function() has_started = true end)"
  local ann = testing.client("ann", { setup = setup })
  lu.assertNil(ann:eval "return has_started")
  testing.start()
  local bob = testing.client("bob", { setup = setup })
  lu.assertTrue(ann:eval "return has_started")
  lu.assertTrue(bob:eval "return has_started")
end

function test_latency_delays_the_join()
  testing.client "ann"
  local quick = keel.app.frame()
  testing.client("bob", { latency = 0.5, jitter = 0.1, loss = 0.3 })
  lu.assertTrue(quick < 15, quick)
  lu.assertTrue(keel.app.frame() - quick >= 60)
end

function test_a_client_leaves_and_returns_as_the_same_player()
  local ann = testing.client "ann"
  local player = ann.player
  for _, leave in ipairs { ann.disconnect, ann.cut } do
    leave(ann)
    testing.step(3)
    lu.assertEquals(#keel.players.list(), 1)
    lu.assertIsString(ann.reason)
    lu.assertEquals(ann:eval "return keel.net.mode()", "standalone")
    refusal("is not connected", ann.send, ann, "x")
    ann:reconnect()
    lu.assertEquals({ keel.players.list()[2], ann.player, ann.reason }, { player, player })
  end
end

function test_a_refusal_raises_unless_it_is_expected()
  net.listen("0", { password = "sesame" })
  refusal("the client 'ann' could not join", testing.client, "ann")
  local bob = testing.client("bob", { password = "barley", may_fail = true })
  lu.assertStrContains(bob.reason, "password")
  lu.assertNil(bob.player)
  lu.assertEquals(testing.client("cy", { password = "sesame" }).player.name, "cy")
end

function test_received_bytes_are_given_once()
  local ann = testing.client "ann"
  testing.client "bartholomew"
  lu.assertStrContains(ann:received(), "bartholomew")
  lu.assertEquals(ann:received(), "")
end

function test_a_malformed_message_ends_only_that_connection()
  local ann, bob = testing.client "ann", testing.client "bob"
  ann:send "\255\255\255"
  testing.step(4)
  lu.assertIsString(ann.reason)
  lu.assertNil(bob.reason)
end

function test_bad_options_are_refused()
  refusal("1 to 255 bytes", testing.client, "")
  refusal("'latency'", testing.client, "ann", { latncy = 1 })
  refusal("in seconds", testing.client, "ann", { latency = 150 })
  refusal("below 1", testing.client, "ann", { loss = 30 })
  refusal(
    "'setup': string or function written in Lua expected",
    testing.client,
    "ann",
    { setup = 1 }
  )
  local ann = testing.client "ann"
  refusal("in seconds", ann.set_link, ann, { jitter = -1 })
end
