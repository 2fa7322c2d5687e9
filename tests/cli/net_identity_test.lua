local lu = require "luaunit"
local support = require "tests.cli.support"
local system = require "tools.system"

local GAME = [[
local net, players = keel.net, keel.players
players.on_join(function(player)
  if player == players.me() and net.mode() == "client" then
    print("id " .. player.id .. ".")
  end
end)
if net.mode() == "server" then
  print("at " .. net.address() .. ".")
end
]]

local function write_game(script)
  return support.write_tree { ["mod.ini"] = "name = arena\nversion = 1.0\n", ["init.lua"] = script }
end

local function write_mod(lines, script)
  local manifest = "version = 1.0\n" .. lines
  return support.write_tree { ["mod.ini"] = manifest, ["init.lua"] = script or "" }
end

local game = write_game(GAME)

local function serve(...)
  local server = support.start { "run", game, "--headless", "--listen", "0", ... }
  server:wait_for "at 127"
  server.address = server:stdout():match "at (%S+)%."
  return server
end

local function connect(server, folder, ...)
  local flag = "--connect=" .. server.address
  return support.start { "run", game, "--headless", flag, "--user-dir", folder, ... }
end

local function id_of(client)
  client:wait_for "id "
  return client:stdout():match "id (%x+)%."
end

local function stop(process)
  process:signal "TERM"
  return process:wait()
end

local function visit(server, folder, ...)
  local client = connect(server, folder, ...)
  local id = id_of(client)
  stop(client)
  return id
end

function test_a_player_has_the_same_id_after_both_ends_have_started_again()
  local folder = support.temp_dir()
  local server = serve()
  local first = connect(server, folder)
  local id = id_of(first)
  lu.assertNotEquals(visit(server, folder), id) -- a second window, while the first is there
  stop(first)
  stop(server)

  local key = system.read(folder .. "/player.key")
  local copied = support.write_tree { ["player.key"] = "\xef\xbb\xbf" .. key:upper() .. "\r\n" }
  server = serve()
  lu.assertEquals(visit(server, copied), id)
  stop(server)
end

function test_a_damaged_key_is_reported_and_kept()
  local folder = support.write_tree { ["player.key"] = "0123" }
  local server = serve()
  local result = connect(server, folder):wait()
  lu.assertEquals(result.status, 1)
  lu.assertStrContains(result.stderr, "player.key should hold 32 hexadecimal digits")
  lu.assertEquals(system.read(folder .. "/player.key"), "0123")
  stop(server)
end

function test_a_mod_with_a_side_need_not_be_on_the_other()
  local server = serve("--mod", write_mod "name = admin\nside = server\n")
  local minimap = write_mod "name = minimap\nside = client\n"
  lu.assertNotNil(visit(server, support.temp_dir(), "--mod", minimap))
  stop(server)
end

function test_a_mod_cannot_open_or_close_the_network()
  local script = [[
    for _, name in ipairs { "listen", "connect", "disconnect" } do
      print(select(2, pcall(keel.net[name], "0")))
    end
  ]]
  local result =
    support.run { "run", game, "--headless", "--mod", write_mod("name = spy\n", script) }
  lu.assertEquals(select(2, result.stdout:gsub("a mod cannot", "")), 3)
end

function test_a_mod_can_be_checked_with_a_game_that_listens_as_it_loads()
  local host = write_game "assert(keel.net.listen(0)) keel.world.spawn { net = {} }"
  local result = support.run { "check", write_mod "name = hats\n", "--game", host }
  lu.assertEquals(result.status, 0, result.stderr)
end

support.main()
