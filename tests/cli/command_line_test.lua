local lu = require "luaunit"
local support = require "tests.cli.support"

local COMMANDS = { "run", "test", "new", "check", "pack", "settings", "help" }

function test_version()
  local result = support.run { "--version" }
  local version = support.run_script("print(keel.app.version)").stdout
  lu.assertEquals(result, { status = 0, stdout = "keel " .. version, stderr = "" })
end

function test_help_lists_every_command()
  local result = support.run { "--help" }
  lu.assertEquals(result.status, 0)
  for _, command in ipairs(COMMANDS) do
    lu.assertStrContains(result.stdout, "\n  " .. command .. " ")
  end
  lu.assertEquals(support.run { "help" }, result)
  lu.assertEquals(support.run { "-h" }, result)
end

function test_each_command_has_help_that_fits_and_that_the_manual_covers()
  local manual = support.read_file "docs/command-line.md" .. support.read_file "docs/testing.md"
  for _, command in ipairs(COMMANDS) do
    local result = support.run { command, "--help" }
    lu.assertEquals({ result.status, result.stderr }, { 0, "" })
    lu.assertStrContains(result.stdout, "Usage: keel " .. command)
    lu.assertEquals(support.run { "help", command }, result)
    for line in result.stdout:gmatch "[^\n]+" do
      lu.assertTrue(#line <= 80, line)
    end
    for flag in result.stdout:gmatch "%-%-%l[%l-]+" do
      lu.assertStrContains(manual, "`" .. flag)
    end
  end
end

function test_wrong_command_lines_say_what_to_do()
  local cases = {
    { {}, "name a command" },
    { { "rnu" }, "unknown command 'rnu'; did you mean 'run'?" },
    { { "Makefile" }, "did you mean 'keel run Makefile'?" },
    { { "help", "tset" }, "did you mean 'test'?" },
    { { "--verison" }, "did you mean '--version'?" },
    { { "--fast", "run", "a.lua" }, "--fast must come after a command" },
    { { "run" }, "name a .lua file" },
    { { "settings" }, "name the game" },
    { { "run", "a.lua", "b" }, "unexpected 'b'; a script's arguments go after --" },
    { { "run", "a.lua", "--frame=3" }, "unknown option '--frame'; did you mean '--frames'?" },
    { { "run", "a.lua", "-fast" }, "did you mean '--fast'?" },
    { { "run", "a.lua", "--fast=yes" }, "--fast takes no value" },
    { { "run", "a.lua", "--frames" }, "--frames needs a value: --frames N" },
    { { "run", "a.lua", "--mod", "--fast" }, "--mod needs a value" },
    { { "run", "a.lua", "--user-dir=" }, "--user-dir needs a value" },
    { { "run", "a.lua", "--frames", "-1" }, "0 or more, not '-1'" },
    { { "run", "a.lua", "--frames", "1.5" }, "not '1.5'" },
    { { "run", "a.lua", "--rate", "0" }, "from 0.001 to 1000, not '0'" },
    { { "run", "a.lua", "--rate", "nan" }, "not 'nan'" },
    { { "run", "a.lua", "--rate", "1001" }, "not '1001'" },
    { { "run", "a.lua", "--rate", "60hz" }, "not '60hz'" },
    { { "run", "a.lua", "--seed", "9223372036854775808" }, "64 bits" },
    { { "run", "a.lua", "--set", "volume" }, "takes PACKAGE:BLOCK.KEY=VALUE" },
    { { "run", "a.lua", "--listen", "70000" }, "--listen: '70000' is not an address" },
    { { "run", "a.lua", "--connect", "0" }, "a port from 1 to 65535" },
    { { "run", "a.lua", "--listen=0", "--connect=1" }, "--listen or --connect, not both" },
    { { "run", "a.lua", "--password", "x" }, "--password needs --listen or --connect" },
    { { "run", "a.lua", "--listen=0", "--player-name=x" }, "--player-name needs --connect" },
    { { "run", "a.lua", "--max-players", "2" }, "--max-players needs --listen" },
    { { "run", "a.lua", "--listen=0", "--max-players=0" }, "a whole number from 1 to" },
    { { "run", "a.lua", "--net-timeout", "0.5" }, "from 1 to 3600, not '0.5'" },
    { { "test", "--frames", "1" }, "'keel test' has no option --frames" },
    { { "test", "-r", "0" }, "1 or more" },
    { { "\27[2J" }, "'\\x1B[2J'" },
  }
  for _, case in ipairs(cases) do
    local result = support.run(case[1])
    lu.assertStrContains(result.stderr, case[2])
    lu.assertStrMatches(result.stderr, "error: .*\n  see 'keel.* %-%-help'\n")
    lu.assertEquals({ result.status, result.stdout }, { 2, "" })
  end
end

function test_arguments_follow_two_dashes()
  local result = support.run_script('print(table.concat(keel.app.args, "|"))', {
    args = { "--headless", "--", "a b", "--frames", "", "--", "-1" },
  })
  lu.assertEquals(result, { status = 0, stdout = "a b|--frames||--|-1\n", stderr = "" })
end

function test_flags_may_come_before_the_path_and_take_an_equals_sign()
  local folder = support.write_tree { ["a.lua"] = "keel.app.on_tick(print)" }
  local result = support.run { "run", "--rate=4", "--fast", "--frames", "2", folder .. "/a.lua" }
  lu.assertEquals(result.stdout, "0.25\n0.25\n")
end

function test_help_on_a_full_disk_fails()
  local result = support.run({ "--help" }, { prefix = { "sh", "-c", '"$@" >/dev/full', "-" } })
  lu.assertEquals(result.status, 1)
  lu.assertStrContains(result.stderr, "cannot write to standard output")
end

support.main()
