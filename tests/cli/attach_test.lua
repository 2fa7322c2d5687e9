local lu = require "luaunit"
local support = require "tests.cli.support"

local function private_env()
  return { XDG_RUNTIME_DIR = support.temp_dir() }
end

local function start_game(env, flag)
  local game = support.start_script("score = 41", { args = { flag or "--console" }, env = env })
  game:wait_for "keel attach"
  return game
end

local function stop(game)
  game:signal "TERM"
  lu.assertEquals(game:wait().status, 0)
end

local function pipe(text, ...)
  return support.run({ "repl", ... }, { stdin = text, cwd = support.temp_dir() })
end

local function check(result, status, stdout, complaint)
  lu.assertEquals({ result.status, result.stdout }, { status, stdout }, result.stderr)
  lu.assertStrContains(result.stderr, complaint or "")
  lu.assertEquals(result.stderr == "", complaint == nil, result.stderr)
end

function test_attach_runs_code_up_to_the_first_error()
  local socket = support.temp_dir() .. "/game.sock"
  local game = start_game(private_env(), "--console=" .. socket)
  local function attach(...)
    return support.run { "attach", socket, ... }
  end
  check(attach("-e", "local n = score", "-e", "n + 1", "-e", "print 'hi'"), 0, "42\nhi\n")
  check(attach("-e", "1", "-e", "error 'boom'", "-e", "2"), 1, "1\n", "boom")
  check(attach("-e", "if score then"), 1, "", "unfinished")
  check(support.run({ "attach", socket }, { stdin = "score\n" }), 0, "41\n")
  check(attach("-e", "task.delay(0.1, app.quit) task.wait(100)"), 1, "", "error: ")
  lu.assertEquals(game:wait().status, 0)
  check(attach("-e", "1"), 1, "", socket)
end

function test_attach_finds_the_one_game_or_lists_them()
  local env = private_env()
  local function attach()
    return support.run({ "attach", "-e", "score" }, { env = env })
  end
  check(attach(), 1, "", "no running game")
  local first = start_game(env)
  check(attach(), 0, "41\n")
  local second = start_game(env)
  local result = attach()
  check(result, 1, "", "2 games are running")
  for _, game in ipairs { first, second } do
    lu.assertStrContains(result.stderr, game:stderr():match "keel attach %S+")
  end
  second:signal "KILL"
  second:wait()
  check(attach(), 0, "41\n")
  stop(first)
end

function test_a_client_is_told_when_the_game_dies()
  local env = private_env()
  local game = start_game(env)
  local client = support.start({ "attach", "-e", "print 'in' task.wait(100)" }, { env = env })
  client:wait_for "in"
  game:signal "KILL"
  game:wait()
  check(client:wait(), 1, "in\n", "the game has died")
end

function test_a_signal_ends_the_client_and_its_code_and_not_the_game()
  local env = private_env()
  local game = start_game(env)
  local client = support.start({ "attach", "-e", "print 'in' while true do end" }, { env = env })
  client:wait_for "in"
  client:signal "INT"
  check(client:wait(), 130, "in\n")
  check(support.run({ "attach", "-e", "score" }, { env = env }), 0, "41\n")
  stop(game)
end

function test_a_pipe_holds_statements_of_several_lines()
  check(pipe "function f(n)\n  return n * 2\nend\n\n-- note\nf(\n21)\n1 +\n1", 0, "42\n2\n")
  check(pipe "\u{FEFF}#[[a\r\nb]]\r\n", 0, "3\n")
  check(pipe "", 0, "")
end

function test_a_pipe_goes_on_after_an_error()
  check(pipe "error 'boom'\nx = = 1\n2\n", 1, "2\n", "boom")
  check(pipe "1\nfor i = 1, 3 do\n", 1, "1\n", "unfinished")
  check(pipe("1\n", "--frames=0"), 1, "", "unanswered")
  check(pipe "1\n\0002\n", 1, "1\n", "NUL")
  check(pipe("#'" .. ("x"):rep(1 << 20) .. "'\n2\n"), 1, "", "limited to 1048576 bytes")
end

function test_json_keeps_standard_output_for_results()
  check(pipe("print 'aside' return { 1, 'é' }", "--json"), 0, '[1,"é"]\n', "aside")
end

function test_repl_takes_the_options_of_run()
  local folder = support.write_tree {
    ["game.lua"] = 'print "noise" keel.app.on_quit(function() print "saved" end)',
    ["util.lua"] = "return 5",
    ["broken.lua"] = "x = = 1",
  }
  local function repl(...)
    return support.run({ "repl", ... }, { cwd = folder })
  end
  check(repl("game.lua", "--rate=30", "-e", "#app.args", "--", "a"), 0, "1\n", "noise\nsaved\n")
  check(repl("-e", "(require 'util') + #app.args", "--", "a", "b"), 0, "7\n")
  check(repl("-e", "app.quit(3)"), 3, "")
  check(repl("broken.lua", "-e", "1"), 1, "", "broken.lua:1:")
  check(repl("game.lua", "extra"), 2, "", "unexpected 'extra'")
  check(repl "--console=", 2, "", "--console=SOCKET")
  check(repl("--console=" .. folder .. "/util.lua", "-e", "1"), 1, "", "util.lua")
end

function test_the_game_does_not_outlive_a_killed_repl()
  local code = "app.on_quit(function() io.write 'saved' end) print 'in' task.wait(100)"
  local folder = support.write_tree { ["game.lua"] = "" }
  local repl = support.start { "repl", folder .. "/game.lua", "-e", code }
  repl:wait_for "in"
  repl:signal "KILL"
  local script = 'until grep -q saved "$0"; do sleep 0.02; done'
  local waiter = { "sh", "-c", script, repl.folder .. "/stderr" }
  lu.assertEquals(support.run_program(waiter, { timeout = 20 }).status, 0)
  repl:wait()
end

support.main()
