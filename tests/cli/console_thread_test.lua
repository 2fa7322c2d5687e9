-- The console's socket: whatever a client does, the game goes on.
local lu = require "luaunit"
local socket = require "socket"
local support = require "tests.cli.support"
local wire = require "tests.cli.wire"

local GAME_ENDED, BAD_PROTOCOL, TOO_SLOW, NO_ROOM = 1, 2, 3, 4
local GAME = 'print "ready"'
local MIB = 1 << 20
-- ThreadSanitizer holds a signal back until the program calls the C library, hence the clock.
local LOOP = 'while true do keel.clock.now "real" end'

local function start(flag, options)
  options = options or {}
  options.args = { "--headless", flag }
  options.env = options.env or { XDG_RUNTIME_DIR = support.temp_dir() }
  return support.start_script(GAME, options)
end

local function start_game(path, options)
  path = path or support.temp_dir() .. "/game.sock"
  local game = start("--console=" .. path, options)
  game:wait_for "ready"
  game.path = path
  return game
end

-- Nil if there is no such file.
local function mode_of(path)
  return support.run_program({ "stat", "-c", "%a", path }).stdout:match "%d+"
end

local function value_of(client, code)
  local answer = client:evaluate(code)
  lu.assertEquals(answer.kind, "result", answer.text)
  return answer.text
end

local function wait_until(game, condition, timeout)
  local client = wire.join(game.path)
  client.socket:settimeout(timeout or 30)
  local code = "repeat keel.task.wait() until %s return true"
  lu.assertEquals(value_of(client, code:format(condition)), "true")
  client:close()
end

-- Frames still pass, and the game ends cleanly and takes its socket with it.
local function assert_runs_on(game)
  wait_until(game, "true", 8) -- sooner than the game's own limit would end a loop
  game:signal "TERM"
  local result = game:wait()
  lu.assertEquals(result.status, 0, result.stderr)
  lu.assertNil(mode_of(game.path))
end

local function assert_goodbye(client, reason, words)
  local frame = client:answer()
  lu.assertEquals({ frame.kind, frame.detail }, { "goodbye", reason })
  lu.assertStrContains(frame.text, words)
  lu.assertNil(client:receive())
  client:close()
  return frame
end

local function assert_refused(process, words)
  local result = process:wait()
  lu.assertNotEquals(result.status, 0)
  lu.assertStrContains(result.stderr, words)
end

-- Returns once the game is in a loop that never yields.
local function get_stuck(client)
  client:send("evaluate", 'print "stuck" ' .. LOOP)
  lu.assertEquals(client:receive().text, "stuck\n")
end

function test_the_game_greets_and_answers_bytes_that_come_one_by_one()
  local game = start_game()
  local client = wire.connect(game.path)
  lu.assertEquals({ client.hello.name, client.hello.number }, { "main", game.pid })
  for byte in (wire.hello() .. wire.frame("evaluate", "6 * 7")):gmatch "." do
    client:write(byte)
    socket.sleep(0.001)
  end
  lu.assertEquals(client:answer().text, "42")
  assert_runs_on(game)
end

function test_what_breaks_the_protocol_gets_a_reason()
  local game = start_game()
  for bytes, words in pairs {
    ["GET / HTTP/1.1\r\n\r\n"] = "not Keel's console protocol",
    ["KEELCON\9"] = "the game speaks version 1 of the console protocol and the client version 9",
    [wire.GREETING .. wire.frame("evaluate", "1")] = "kind 2",
    [wire.hello() .. wire.frame("result", "1")] = "kind 6",
    [wire.hello() .. wire.header("evaluate", MIB + 1)] = "over the limit of 1 MiB",
  } do
    local client = wire.connect(game.path)
    client:write(bytes)
    assert_goodbye(client, BAD_PROTOCOL, words)
  end
  local silent = wire.connect(game.path)
  silent:write "KEEL"
  local cut_short = wire.join(game.path)
  cut_short:write(wire.header("evaluate", 100) .. "half")
  cut_short:close()
  assert_runs_on(game)
end

function test_an_interrupt_is_heard_while_lua_is_stuck_or_before_it_starts()
  local game = start_game()
  local client = wire.join(game.path)
  get_stuck(client)
  client:send "interrupt"
  lu.assertStrContains(client:answer().text, "interrupted")
  client:write(wire.frame("evaluate", LOOP) .. wire.frame("interrupt", ""))
  lu.assertStrContains(client:answer().text, "interrupted")
  client:send "interrupt"
  lu.assertEquals(value_of(client, "keel.task.wait() return 1"), "1")
  assert_runs_on(game)
end

function test_a_killed_client_takes_its_loop_with_it()
  local game = start_game()
  local code = 'io.stderr:write "stuck" io.stderr:flush() ' .. LOOP
  local client = support.start { "attach", game.path, "-e", code }
  game:wait_for "stuck"
  client:signal "KILL"
  client:wait()
  assert_runs_on(game)
end

function test_a_flood_is_held_back_and_its_end_is_noticed()
  local game = start_game()
  local client = wire.join(game.path)
  get_stuck(client)
  client.socket:settimeout(0.5)
  local _, problem, taken = client.socket:send(wire.frame("evaluate", (" "):rep(1013)):rep(8192))
  lu.assertEquals(problem, "timeout")
  lu.assertTrue(taken < 4 * MIB)
  client:close()
  assert_runs_on(game)
end

function test_requests_sent_ahead_are_all_answered_in_order()
  local game = start_game()
  local client = wire.join(game.path)
  for number = 1, 40 do
    client:send("evaluate", number .. (" "):rep(100000))
  end
  for number = 1, 40 do
    lu.assertEquals(client:answer().text, tostring(number))
  end
  assert_runs_on(game)
end

function test_a_client_that_stops_reading_is_dropped_and_told_why()
  local game = start_game()
  local client = wire.join(game.path)
  value_of(client, "began = false")
  client:send("evaluate", 'began = true local s = ("x"):rep(1 << 18) while true do print(s) end')
  wait_until(game, "keel.task.wait(0.1) and began")
  assert_goodbye(client, TOO_SLOW, "did not keep up")
  assert_runs_on(game)
end

function test_a_script_gets_all_the_output_and_a_person_is_told_what_was_left_out()
  local game = start_game()
  local code = 'for _ = 1, 64 do print(("x"):rep(65535)) end done = %d'
  local script, person = wire.join(game.path), wire.join(game.path, wire.INTERACTIVE)
  script:send("evaluate", code:format(1))
  wait_until(game, "done == 1")
  person:send("evaluate", code:format(2))
  wait_until(game, "done == 2")
  lu.assertEquals(#select(2, script:answer()), 4 * MIB)
  local answer, output = person:answer()
  lu.assertEquals(answer.kind, "result")
  local note, left_out = output:match "(%((%d+) bytes of output came too fast.-\n)"
  lu.assertEquals(#output - #note + tonumber(left_out), 4 * MIB)
  assert_runs_on(game)
end

function test_a_person_who_stops_reading_is_dropped_after_a_while()
  local game = start_game()
  local client = wire.join(game.path, wire.INTERACTIVE)
  client:send("evaluate", 'print(("x"):rep(1 << 21)) began = true while true do print() end')
  wait_until(game, "began")
  assert_goodbye(client, TOO_SLOW, "did not keep up")
  assert_runs_on(game)
end

function test_each_of_many_clients_gets_its_own_answers()
  local game = start_game()
  local clients = {}
  for number = 1, 32 do
    clients[number] = wire.join(game.path)
    clients[number]:send("evaluate", ("keel.task.wait() print(%d)"):format(number))
  end
  assert_goodbye(wire.connect(game.path), NO_ROOM, "32 clients")
  for number, client in ipairs(clients) do
    lu.assertEquals(select(2, client:answer()), number .. "\n")
    client.socket:shutdown "send"
    lu.assertNil(client:receive())
    client:close()
  end
  assert_runs_on(game)
end

function test_clients_are_told_that_the_game_ended_and_none_can_keep_it()
  local game = start_game()
  local idle, deaf, ender = wire.join(game.path), wire.join(game.path), wire.join(game.path)
  deaf:send("evaluate", 'print(("x"):rep(1 << 21)) began = true')
  wait_until(game, "began")
  value_of(ender, "keel.task.delay(0.05, function() keel.app.quit(7) end)")
  lu.assertEquals(assert_goodbye(idle, GAME_ENDED, "status 7").number, 7)
  lu.assertEquals(game:wait().status, 7)
  lu.assertNil(mode_of(game.path))
end

function test_only_the_owner_can_open_the_socket_whatever_the_umask()
  local game = start_game(nil, { prefix = { "sh", "-c", 'umask 0; exec "$@"', "-" } })
  lu.assertEquals(mode_of(game.path), "600")
  assert_runs_on(game)
end

function test_the_default_socket_is_in_a_private_folder()
  local home = support.temp_dir()
  local fallback = home .. "/keel-" .. support.run_program({ "id", "-u" }).stdout:match "%d+"
  for folder, runtime in pairs { [home .. "/keel"] = home, [fallback] = false } do
    local options = { env = { XDG_RUNTIME_DIR = runtime, TMPDIR = home } }
    local game = start("--console", options)
    game:wait_for "ready"
    game.path = ("%s/main-%d.sock"):format(folder, game.pid)
    lu.assertEquals(mode_of(folder), "700")
    assert_runs_on(game)
    support.run_program { "chmod", "755", folder }
    assert_refused(start("--console", options), "is not a folder that only you can open")
  end
end

function test_a_stale_socket_is_replaced_and_a_live_one_is_not()
  local crashed = start_game()
  crashed:signal "KILL"
  crashed:wait()
  lu.assertNotNil(mode_of(crashed.path))
  local game = start_game(crashed.path)
  assert_refused(start("--console=" .. game.path), "is in use")
  assert_runs_on(game)
end

function test_a_file_in_the_socket_s_place_is_left_alone()
  local game = start_game()
  os.remove(game.path)
  support.write_file(game.path, "precious")
  game:signal "TERM"
  game:wait()
  assert_refused(start("--console=" .. game.path), "is not a socket")
  lu.assertEquals(support.read_file(game.path), "precious")
end

function test_a_path_may_have_107_bytes()
  local folder = support.temp_dir() .. "/"
  local longest = folder .. ("s"):rep(107 - #folder)
  assert_refused(start("--console=" .. longest .. "s"), "108 bytes, and the limit is 107")
  assert_refused(start("--console=" .. folder .. "no/game.sock"), "No such file or directory")
  assert_runs_on(start_game(longest))
end

support.main()
