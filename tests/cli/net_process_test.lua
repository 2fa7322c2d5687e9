local lu = require "luaunit"
local processes = require "tests.cli.net_processes"
local support = require "tests.cli.support"

local game = processes.game()

local function assert_refused(client, words)
  local result = client:wait()
  lu.assertEquals(result.status, 1, result.stderr)
  lu.assertStrContains(result.stderr, words)
  lu.assertNotStrContains(result.stdout, "joined")
end

function test_clients_join_a_dedicated_server_and_see_each_other_come_and_go()
  local server = processes.serve(game)
  local red = processes.join(game, server, "red")
  local bare_port = server.address:match "%d+$"
  local blue = processes.connect(game, bare_port, "blue")
  blue:wait_for "joined blue"
  red:wait_for "joined blue"

  lu.assertStrContains(processes.stop(blue).stdout, "mode client\njoined red\njoined blue\n")
  red:wait_for "left blue"
  local said = processes.stop(server).stdout
  lu.assertStrContains(said, "mode server\njoined red\njoined blue\nleft blue\n")

  -- With nothing more to wait for, the client ends by itself.
  local result = red:wait()
  lu.assertEquals(result.status, 0, result.stderr)
  lu.assertStrContains(result.stdout, "disconnected: ")
end

function test_a_server_that_is_not_headless_has_a_player()
  local no_display = { env = { DISPLAY = false, WAYLAND_DISPLAY = false } }
  local server = processes.start_listening({ "run", game, "--listen", "0" }, no_display)
  server:wait_for "joined Player"
  local client = processes.connect(game, server.address:gsub("127.0.0.1", "localhost"), "red")
  client:wait_for "joined red"
  lu.assertStrContains(processes.stop(client).stdout, "joined Player\njoined red\n")
  processes.stop(server)
end

function test_a_refused_client_says_why_and_fails()
  local server = processes.serve(game, "--password", "sesame", "--max-players", "1")
  local address = server.address
  local other_game = processes.game("", "other")
  local mod = support.write_tree { ["mod.ini"] = "name = hats\nversion = 1.0\n", ["init.lua"] = "" }
  local refusals = {
    [processes.connect(game, address, "a")] = "password",
    [processes.connect(game, address, "b", "--password=Sesame")] = "password",
    [processes.connect(other_game, address, "c", "--password=sesame")] = "arena",
    [processes.connect(game, address, "d", "--password=sesame", "--mod", mod)] = "hats",
  }
  for client, words in pairs(refusals) do
    assert_refused(client, words)
  end

  local arguments = { "run", game, "--connect", address, "--player-name", "red" }
  local red = support.start(arguments, { env = { KEEL_PASSWORD = "sesame" } })
  red:wait_for "joined red"
  assert_refused(processes.connect(game, address, "e", "--password=sesame"), "full")
  processes.stop(red)
  processes.stop(server)
end

function test_a_port_in_use_is_an_error_before_any_script_runs()
  local server = processes.serve(game)
  local result = support.run { "run", game, "--listen", server.address }
  lu.assertEquals({ result.status, result.stdout }, { 1, "" })
  lu.assertStrContains(
    result.stderr,
    "cannot listen on " .. server.address .. ": the port is in use"
  )
  processes.stop(server)
end

function test_a_server_ignores_stray_datagrams()
  local server = processes.serve(game)
  local udp = assert(require("socket").udp())
  assert(udp:setsockname("127.0.0.1", 0))
  assert(udp:setpeername(server.address:match "(.*):(.*)"))
  for _, size in ipairs { 0, 1, 4, 48, 1400, 8000 } do
    assert(udp:send(("\xff"):rep(size)))
    assert(udp:send(("\x0f\xff\x82\xff"):rep(size // 4)))
  end
  udp:close()
  processes.stop(processes.join(game, server, "red"))
  processes.stop(server)
end

function test_a_script_can_listen_again_on_the_same_port()
  local result = support.run_script [[
    local net = keel.net
    local address = assert(net.listen(0))
    net.disconnect()
    keel.task.wait()
    keel.task.wait()
    assert(net.listen(address))
    print(net.mode(), net.address() == address)
    keel.app.quit()
  ]]
  lu.assertEquals({ result.status, result.stdout }, { 0, "server\ttrue\n" }, result.stderr)
end

function test_a_game_without_a_network_has_no_socket()
  local result = support.run_script [[
    os.execute "ls -l /proc/$PPID/fd | grep -c socket:"
  ]]
  lu.assertEquals(result.stdout, "0\n")
end

support.main()
