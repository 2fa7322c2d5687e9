-- The thread that keeps connections alive. Three games run together, so as to wait only once.
local lu = require "luaunit"
local processes = require "tests.cli.net_processes"
local support = require "tests.cli.support"

local TIMEOUT = "--net-timeout=2"

function test_a_long_frame_drops_nobody_but_a_killed_server_is_noticed()
  local game = processes.game [[
    players.on_join(function()
      if keel.app.args[1] == "slow" then
        keel.task.delay(0.2, function()
          os.execute "sleep 3"
          keel.task.wait(0.1)
          print("awake as " .. net.mode() .. " with " .. #players.list())
        end)
      end
    end)
  ]]
  local slow_server = processes.serve(game, TIMEOUT, "--", "slow")
  local server = processes.serve(game, TIMEOUT)
  local doomed_server = processes.serve(game)
  local client = processes.join(game, slow_server, "red", TIMEOUT)
  local slow_client = processes.join(game, server, "blue", TIMEOUT, "--", "slow")
  local orphan = processes.join(game, doomed_server, "orphan", TIMEOUT)
  processes.kill(doomed_server)

  slow_server:wait_for "awake"
  slow_client:wait_for "awake"
  lu.assertStrContains(slow_server:stdout(), "awake as server with 1")
  lu.assertStrContains(slow_client:stdout(), "awake as client with 1")
  lu.assertStrContains(orphan:wait().stdout, "disconnected: ")
  for _, process in ipairs { client, slow_client, server, slow_server } do
    processes.stop(process)
  end
end

support.main()
