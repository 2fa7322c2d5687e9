local lu = require "luaunit"
local support = require "tests.cli.support"

local LOADING = [[
  local hold = keel.loading.add_hold("Maps", { text = "Reading maps" })
  hold:set_progress(0.5)
  keel.task.wait()
  print "printed"
  keel.task.wait()
  io.write "written\n"
  keel.task.wait()
  keel.log.warn "logged"
  keel.task.wait()
  hold:release()
  keel.task.wait()
  print "done"
]]

local DRAWING = "\0277\27%[%?7l(.-)\27%[K\27%[%?7h\0278"

local function in_shell(command)
  return { "sh", "-c", command, "-" }
end

-- What a terminal of that width is sent, with plain newlines.
local function run_on_terminal(source, columns, env)
  local script = support.write_tree { ["main.lua"] = source } .. "/main.lua"
  local keel = support.quote { support.keel, "run", script, "--fast" }
  local command = ("stty cols %d rows 24; exec %s"):format(columns, keel)
  env = env or { NO_COLOR = "1" }
  env.TERM = env.TERM or "xterm"
  env.SHELL = "/bin/sh"
  local result = support.run_program({ "script", "-qec", command, "/dev/null" }, { env = env })
  lu.assertEquals(result.status, 0, result.stdout)
  return (result.stdout:gsub("\r\n", "\n"))
end

function test_log_entries_are_labelled_indented_and_escaped()
  local result = support.run_script [[
    print "a\0\27b"
    keel.log.warn "one\nerror: two\27[2J\r\255\n"
  ]]
  lu.assertEquals(result.stdout, "a\0\27b\n")
  lu.assertEquals(result.stderr, "warning: [main] one\n  error: two\\x1B[2J\\x0D\\xFF\n")
end

function test_the_two_streams_keep_their_order()
  local source = "print(1) keel.log.info(2) io.write '3\\n' keel.log.error(4) print(5)"
  local result = support.run_script(source, { prefix = in_shell 'exec "$@" 2>&1' })
  lu.assertEquals(result.stdout, "1\ninfo: [main] 2\n3\nerror: [main] 4\n5\n")
end

local CHATTY = [[
  for _ = 1, 200 do
    print(("x"):rep(1000))
    keel.task.wait()
  end
  keel.log.info "finished"
]]

function test_a_closed_pipe_spares_the_game()
  local options = { args = { "--fast" }, prefix = in_shell '"$@" | head -c 1' }
  local result = support.run_script(CHATTY, options)
  lu.assertEquals({ result.stdout, result.stderr }, { "x", "info: [main] finished\n" })
end

function test_a_full_disk_spares_the_game_and_is_told_once()
  for _, command in ipairs { 'exec "$@" >/dev/full', 'ulimit -f 8; exec "$@"' } do
    local result = support.run_script(CHATTY, { args = { "--fast" }, prefix = in_shell(command) })
    lu.assertEquals(result.status, 0)
    local warning = "warning: cannot write to standard output: [^\n]+\n"
    lu.assertStrMatches(result.stderr, warning .. "info: %[main%] finished\n")
  end
end

function test_closed_streams_spare_the_game()
  local options = { args = { "--fast" }, prefix = in_shell 'exec "$@" <&- >&- 2>&-' }
  lu.assertEquals(support.run_script(CHATTY, options).status, 0)
end

function test_colour_is_for_terminals_that_want_it()
  local source, plain = "keel.log.warn 'x'", "warning: [main] x\n"
  local coloured = "\27[1;33mwarning:\27[0m [main] x\n"
  lu.assertEquals(run_on_terminal(source, 80, { NO_COLOR = false }), coloured)
  lu.assertEquals(run_on_terminal(source, 80, { NO_COLOR = "1" }), plain)
  lu.assertEquals(run_on_terminal(source, 80, { NO_COLOR = false, TERM = "dumb" }), plain)
end

function test_print_cannot_steer_a_terminal()
  lu.assertEquals(run_on_terminal([[print("\27[2J", "é")]], 80), "\\x1B[2J\té\n")
end

function test_a_pipe_gets_no_progress_line()
  lu.assertEquals(support.run_script(LOADING, { args = { "--fast" } }), {
    status = 0,
    stdout = "printed\nwritten\ndone\n",
    stderr = "warning: [main] logged\n",
  })
end

function test_the_progress_line_makes_way_for_other_output_and_is_erased()
  local sent = run_on_terminal(LOADING, 80)
  lu.assertEquals(sent:match(DRAWING), "[##########..........]  50% Reading maps")
  local events = sent:gsub(DRAWING, "<draw>"):gsub("\27%[K", "<erase>")
  local shown = "<draw><erase>"
  lu.assertEquals(events:gsub(shown, ""), "printed\nwritten\nwarning: [main] logged\ndone\n")
  lu.assertStrContains(events, shown .. "written\n" .. shown .. "warning")
end

function test_the_progress_line_fits_the_width_and_is_erased_at_exit()
  local source = [[
    keel.loading.add_hold("Maps", { text = "\n\27" .. ("地"):rep(99) }):set_progress(1)
    keel.task.wait()
    keel.task.wait()
  ]]
  local expected = {
    [40] = "[#############] 100%  \\x1B" .. ("地"):rep(6),
    [9] = " \\x1B地",
  }
  for columns, line in pairs(expected) do
    local sent = run_on_terminal(source, columns)
    lu.assertEquals(sent:match(DRAWING), line)
    lu.assertEquals(sent:gsub(DRAWING, ""), "\27[K")
  end
end

support.main()
