-- Peers that fall silent. All of them do so together, so that the test waits only once.
local lu = require "luaunit"
local processes = require "tests.cli.net_processes"
local support = require "tests.cli.support"

local TIMEOUT = "--net-timeout=2"

-- The server keeps every connection busy.
local CHATTY = [[
keel.messages.listen("Chat", function(text)
  if mode == "client" and text == "blue is gone" then
    print("heard " .. text)
  end
end)
if mode == "server" then
  keel.app.on_tick(function()
    keel.messages.send("Chat", ("x"):rep(2000), { to = "clients" })
  end)
  players.on_leave(function(player)
    keel.messages.send("Chat", player.name .. " is gone", { to = "clients" })
  end)
end
]]

function test_those_who_die_or_stop_are_given_up_and_the_rest_play_on()
  local game = processes.game(CHATTY)
  local server = processes.serve(game, TIMEOUT)
  local doomed_server = processes.serve(game)
  local orphan = processes.join(game, doomed_server, "orphan", TIMEOUT)
  local killed = processes.join(game, server, "red")
  local stopped = processes.join(game, server, "blue", TIMEOUT)
  local survivor = processes.join(game, server, "green")

  processes.kill(killed)
  stopped:signal "STOP"
  doomed_server:signal "STOP" -- it keeps its port, so that the next client reaches nobody else
  local unanswered = processes.connect(game, doomed_server.address, "late", TIMEOUT)

  survivor:wait_for "left red"
  survivor:wait_for "heard blue is gone"
  stopped:signal "CONT"
  stopped:wait_for "disconnected: "
  lu.assertEquals(stopped:wait().status, 0)

  local result = unanswered:wait()
  lu.assertEquals(result.status, 1)
  lu.assertStrContains(result.stderr, doomed_server.address)
  orphan:wait_for "disconnected: "
  lu.assertEquals(orphan:wait().status, 0)
  processes.kill(doomed_server)

  lu.assertNotStrContains(survivor:stdout(), "disconnected")
  processes.stop(survivor)
  server:wait_for "left green"
  processes.stop(server)
end

support.main()
