-- Servers and clients as processes on loopback, for the tests of the real network.
local lu = require "luaunit"
local support = require "tests.cli.support"

local processes = {}

-- Every process says what happens to it, in lines that tests wait for.
local REPORTER = [[
local net, players = keel.net, keel.players
local mode = net.mode()
print("mode " .. mode)
players.on_join(function(player)
  print("joined " .. player.name)
end)
players.on_leave(function(player)
  print("left " .. player.name)
end)
net.on_disconnect(function(reason)
  print("disconnected: " .. reason)
end)
]]

-- A game whose init.lua goes on with `source`.
function processes.game(source, name)
  return support.write_tree {
    ["mod.ini"] = ("name = %s\nversion = 1.0\n"):format(name or "arena"),
    ["init.lua"] = REPORTER .. (source or ""),
  }
end

-- Starts a process, and gives it the `address` at which it comes to listen.
function processes.start_listening(arguments, options)
  local server = support.start(arguments, options)
  server:wait_for "listening on"
  server.address = server:stderr():match "listening on (127%.0%.0%.1:%d+)"
  lu.assertNotNil(server.address, server:stderr())
  return server
end

function processes.serve(game, ...)
  return processes.start_listening { "run", game, "--headless", "--listen", "0", ... }
end

function processes.connect(game, address, name, ...)
  return support.start { "run", game, "--connect", address, "--player-name", name, ... }
end

-- Also waits until the client is in the game.
function processes.join(game, server, name, ...)
  local client = processes.connect(game, server.address, name, ...)
  client:wait_for("joined " .. name)
  return client
end

-- Ends a process as Ctrl-C would, and expects that all went well.
function processes.stop(process)
  process:signal "TERM"
  local result = process:wait()
  lu.assertEquals(result.status, 0, result.stderr)
  return result
end

-- Returns once the process is gone.
function processes.kill(process)
  process:signal "KILL"
  lu.assertEquals(process:wait().status, 128 + 9)
end

return processes
