-- The manual page and the shells' completions, which are generated from the program's help.
local lu = require "luaunit"
local support = require "tests.cli.support"

local program = require "tools.package.commands"(support.keel)
local bash_script = require "tools.package.bash_completion"(program)

local function sorted(list)
  table.sort(list)
  return list
end

-- The last word is the one being typed. Bash splits words at "=" and ":".
local function complete(...)
  local driver = [[
    compopt() { echo "<$2>"; }
    COMP_WORDS=(keel "$@") COMP_CWORD=$#
    _keel
    echo "${COMPREPLY[*]}"
  ]]
  local result = support.run_program { "bash", "-c", bash_script .. driver, "bash", ... }
  lu.assertEquals(result.stderr, "")
  return (result.stdout:gsub("\n", ""))
end

function test_the_help_gives_every_entry_of_the_tables()
  local wanted, found, seen = {}, {}, {}
  local flags = support.read_file "host/cli/flags.c"
  for name, help in flags:gmatch '\n    {"(%-%-[%l-]+)",[^\n]*\n +"([^"]*)"' do
    table.insert(wanted, name .. ": " .. help)
  end
  for name in support.read_file("host/cli/commands.c"):gmatch '%.name = "(%l+)"' do
    table.insert(wanted, name)
  end
  for _, command in ipairs { program, table.unpack(program.commands) } do
    found[#found + 1] = command.name
    for _, option in ipairs(command.options) do
      local entry = option.name .. ": " .. option.help
      found[#found + 1] = not seen[entry] and entry or nil
      seen[entry] = true
    end
  end
  lu.assertTrue(#wanted > 40)
  lu.assertEquals(sorted(found), sorted(wanted))
end

function test_bash_completes_commands_and_their_own_options()
  lu.assertEquals(complete "r", "run repl")
  lu.assertEquals(complete "--v", "--version")
  lu.assertEquals(complete("help", "se"), "settings")
  lu.assertEquals(complete("run", "game", "--he"), "--headless --help")
  lu.assertEquals(complete("pack", "--he"), "--help")
end

function test_bash_completes_operands_by_their_place()
  lu.assertEquals(complete("run", ""), "<default>")
  lu.assertEquals(complete("run", "game", ""), "")
  lu.assertEquals(complete("run", "--console", ""), "<default>")
  lu.assertEquals(complete("run", "game", "--", "--he"), "<default>")
  lu.assertEquals(complete("new", ""), "game mod")
  lu.assertEquals(complete("new", "game", ""), "<dirnames>")
  lu.assertEquals(complete("mods", "--user-dir", "here", "game", "in"), "install")
  lu.assertEquals(complete("mods", "game", "install", ""), "<default>")
  lu.assertEquals(complete("settings", "--set", "a", ":", "b.c", "=", "1", "game", "g"), "get")
end

function test_bash_completes_the_values_of_options()
  lu.assertEquals(complete("run", "--frames", ""), "")
  lu.assertEquals(complete("run", "game", "--mod", ""), "<default>")
  lu.assertEquals(complete("run", "game", "--console", "="), "<default>")
  lu.assertEquals(complete("run", "--user-dir", "=", "sa"), "<dirnames>")
  lu.assertEquals(complete("test", "-o", "t"), "text tap")
  lu.assertEquals(complete("pack", "-o", "t"), "<default>")
end

function test_zsh_and_fish_get_quoted_help()
  local zsh = require "tools.package.zsh_completion"(program)
  lu.assertStrContains(zsh, [['--console=-[let '\''keel attach'\'' in]::SOCKET:_files']])
  lu.assertStrContains(zsh, [[:\[HOST\:\]PORT: ']])
  local fish = require "tools.package.fish_completion"(program)
  lu.assertStrContains(fish, [[-l console -d 'let \'keel attach\' in']])
end

function test_the_manual_page_has_commands_actions_and_options()
  local paths = { stubs = "/a-b", example = "/100%", readme = "/c\\d" }
  local page = require "tools.package.manual_page"(program, paths)
  for _, text in ipairs {
    '.SS "keel run [OPTIONS] PATH [\\-\\- ARGS]"\n',
    ".TP\n\\fBdisable NAME\\fR\nkeep a mod from loading\n",
    ".TP\n\\fB\\-e\\fR, \\fB\\-\\-eval\\fR \\fICODE\\fR\n",
    "\\fB\\-\\-console\\fR[=\\fISOCKET\\fR]\nlet \\(aqkeel attach\\(aq in\n",
    "/a\\-b/",
    "keel run /100%\n",
    "/c\\ed",
  } do
    lu.assertStrContains(page, text)
  end
end

support.main()
