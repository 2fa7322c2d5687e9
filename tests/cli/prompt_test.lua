local lu = require "luaunit"
local open_terminal = require "tests.cli.terminal"
local support = require "tests.cli.support"
local system = require "tools.system"

local GAME = 'keel.app.on_quit(function() print "saved" end)'

local function start(terminal, command)
  terminal:enter("stty -g >modes; " .. command)
  terminal:expect "\nmain>"
  return terminal
end

local function open_repl(source, width, height)
  return start(
    open_terminal({ ["game.lua"] = source or GAME }, width, height),
    "keel repl game.lua"
  )
end

local function check(terminal, code, result)
  terminal:enter(code)
  terminal:expect(("%s\n%s\nmain>"):format(code, result))
end

-- Also checks that the terminal is as it was.
local function expect_exit(terminal, status)
  terminal:expect "\n$"
  terminal:enter 'echo "status $?"; stty -g | cmp - modes'
  terminal:expect(("\nstatus %d\n$"):format(status))
end

local function attach_to_game(terminal)
  local game = support.start_script(GAME, { args = { "--console" }, env = terminal.env })
  game:wait_for "keel attach"
  start(terminal, "keel attach")
  return game
end

function test_editing_in_utf8_whatever_the_locale()
  local terminal <close> = open_repl()
  terminal:type 'utf8.len "é漢x字"'
  terminal:press("Left", "Left", "BSpace", "Home")
  terminal:type "10 * "
  terminal:press("End", "Enter")
  terminal:expect 'main> 10 * utf8.len "é漢字"\n30\nmain>'
  terminal:type '"漢字'
  terminal:expect 'main> "漢字'
  lu.assertEquals(terminal:tmux("display", "-p", "#{cursor_x}"), "11")
end

function test_history_holds_whole_statements_between_runs()
  local terminal <close> = open_repl()
  terminal:enter "for i = 1, 2 do\rprint(i * 7)\rend"
  local statement = "main> for i = 1, 2 do\n   >> print(i * 7)\n   >> end"
  terminal:expect(statement .. "\n7\n14\nmain>")
  check(terminal, "20 + 22", "42")
  terminal:press "C-d"
  expect_exit(terminal, 0)
  lu.assertEquals(system.run { "stat", "-c%a", terminal.folder .. "/data/keel/.history" }, "600")

  start(terminal, "keel repl")
  terminal:press("Up", "Up")
  terminal:expect(statement)
  terminal:press("Left", "Up", "End", "Left", "BSpace", "9", "Enter")
  terminal:expect "print(i * 9)\n   >> end\n9\n18\nmain>"
  terminal:press "C-r"
  terminal:type "0 +"
  terminal:expect "main> 20 + 22\nsearch: 0 +"
  terminal:press("End", "0", "Enter")
  terminal:expect "main> 20 + 220\n240\nmain>"
end

function test_the_history_of_the_first_release_is_recalled_whole()
  local terminal <close> = open_terminal {
    ["data/keel/.history"] = support.read_file "tests/fixtures/release_0_1/history",
  }
  start(terminal, "keel repl")
  terminal:press "Up"
  terminal:expect 'main> #"grüß"'
  terminal:press("Up", "Enter")
  terminal:expect "main> for i = 1, 2 do\n   >> print(i * 7)\n   >> end\n7\n14\nmain>"
end

function test_completion_adds_what_is_common_and_then_lists()
  local terminal <close> = open_repl "hero = { health = 5, heading = 6, hearts = 7 }"
  terminal:type "1 + her\t.\t"
  terminal:expect "main> 1 + hero.hea"
  terminal:press "Tab"
  terminal:wait_for_match "heading  %S*health   %S*hearts\nmain> 1 %+ hero%.hea$"
  terminal:enter "l\t"
  terminal:expect "main> 1 + hero.health\n6\nmain>"
end

function test_a_paste_keeps_its_tabs_and_runs_each_statement()
  local terminal <close> = open_repl()
  terminal:paste 'function f()\n\treturn #"a\tb"\nend\nf()\nf() + 1'
  terminal:expect "   >> end\nmain> f()\n3\nmain> f() + 1"
end

function test_ctrl_c_clears_and_interrupts_and_spares_the_game()
  local terminal <close> = open_repl()
  terminal:type "if true then\rhalf"
  terminal:press "C-c"
  terminal:expect "main> if true then\n   >> half^C\nmain>"
  for _, code in ipairs { "while true do end", "task.wait(1000)" } do
    terminal:press "C-l"
    terminal:enter('print "in" ' .. code)
    terminal:expect "\nin"
    terminal:press "C-c"
    terminal:wait_for_match "\nerror: [^\n]*interrupted.*\nmain>$"
  end
  check(terminal, "1 + 1", "2")
  terminal:press "C-d"
  terminal:expect "saved\n$"
  expect_exit(terminal, 0)
end

function test_frames_go_on_and_output_passes_above_a_wrapped_line()
  local source = [[
    local count = 0
    keel.task.every(0.05, function()
      count = count + 1
      io.write "a"
      keel.task.wait()
      print("b" .. count)
      keel.log.info "c"
    end)
  ]]
  local terminal <close> = open_terminal({ ["game.lua"] = source }, 20, 12)
  terminal:enter "keel repl game.lua"
  terminal:expect "\nmain>"
  terminal:type(("x"):rep(40))
  local typed = ("main> %s\n%s\nxxxxxx"):format(("x"):rep(14), ("x"):rep(20))
  terminal:expect(typed)
  local first = terminal:wait_for_match(".*ab(%d+)\n.*" .. typed .. "$")
  local later = ("\nab%d+\ninfo: %[main%] c"):rep(4) .. "\n" .. typed .. "$"
  local last
  repeat
    last = terminal:wait_for_match(later):match "%d+"
  until tonumber(last) > tonumber(first)
end

function test_the_progress_line_stands_above_the_prompt()
  local terminal <close> = open_repl()
  terminal:enter 'hold = loading.add_hold "Baking"'
  terminal:wait_for_match "\n%[[#.]+%][^\n]*Loading\nmain>$"
  terminal:enter "hold:release()"
  terminal:expect 'main> hold = loading.add_hold "Baking"\nmain> hold:release()\nmain>'
end

function test_text_from_the_game_is_escaped()
  local terminal <close> = open_repl()
  check(terminal, 'print "\\27[2J"', "\\x1B[2J")
  check(terminal, 'do io.write "\\27[2J\\n" end', "\\x1B[2J")
end

function test_a_statement_taller_than_the_screen()
  local terminal <close> = open_repl(nil, 80, 6)
  terminal:type("#{" .. ("\r1,"):rep(9))
  terminal:expect(("\n   >> 1,"):rep(6):sub(2))
  terminal:enter "}"
  terminal:expect "1,}\n9\nmain>"
  local _, count = terminal:tmux("capture-pane", "-p", "-S", "-"):gsub("main> #{", "")
  lu.assertEquals(count, 1)
end

function test_repl_gives_the_status_of_its_game()
  local terminal <close> = open_repl()
  terminal:enter "app.quit(7)"
  expect_exit(terminal, 7)
  terminal:enter "keel repl missing.lua"
  terminal:wait_for_match "\nerror: [^\n]*cannot read missing.lua.*:reload.*\nmain>"
  terminal:press "C-d"
  expect_exit(terminal, 1)

  start(terminal, "keel repl")
  system.run { "kill", "-KILL", terminal:wait_for_match ".*process (%d+)" }
  terminal:expect "error: the game died: Killed\n$"
  expect_exit(terminal, 137)
end

function test_ctrl_z_hands_the_terminal_back_for_a_while()
  local terminal <close> = open_repl()
  terminal:type "6 *"
  terminal:press "C-z"
  terminal:expect "\n$"
  terminal:enter "stty -g | cmp - modes && fg"
  terminal:expect "\nmain> 6 *"
  check(terminal, " 7", "42")
end

function test_ctrl_d_detaches_and_a_client_hears_of_the_end()
  local terminal <close> = open_terminal()
  local game = attach_to_game(terminal)
  terminal:press "C-d"
  expect_exit(terminal, 0)
  start(terminal, "keel attach")
  game:signal "TERM"
  terminal:wait_for_match "the game [^\n]*ended"
  expect_exit(terminal, 0)
  lu.assertEquals(game:wait().stdout, "saved\n")

  game = attach_to_game(terminal)
  game:signal "KILL"
  terminal:wait_for_match "error: the game has died"
  expect_exit(terminal, 1)
  game:wait()
end

support.main()
