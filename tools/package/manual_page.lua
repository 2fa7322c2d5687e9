-- keel(1), in the `man` macros.
local release = require "tools.package.release"

local HEAD = [[
.TH KEEL 1 $date "Keel $version" "User Commands"
.nh
.ad l
.SH NAME
keel \- run, test and pack games written in Lua
.SH SYNOPSIS
.B keel
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
Keel is a foundation for games: a C core, and a host that exposes it to Lua 5.4.
A game is a lone script, or a folder or zip with a
.I mod.ini
and an
.IR init.lua .
Options follow the command, before or after its other words.
.SH OPTIONS]]

local TAIL = [[
.SH EXIT STATUS
.TP
.B 0
The command succeeded, or the run ended.
.TP
.B 1
The command failed, the game did not load,
or nobody caught an error of its scripts.
.TP
.B 2
The command line is wrong.
.TP
.I N
The game called
.BR app.quit(N) .
.SH ENVIRONMENT
.TP
.BR DISPLAY ", " WAYLAND_DISPLAY
A game gets a window if either is set.
.TP
.B KEEL_PASSWORD
The default of
.BR \-\-password .
.TP
.B NO_COLOR
Turns colours off.
.TP
.BR XDG_RUNTIME_DIR ", " TMPDIR
The first that is set holds the sockets of
.BR \-\-console .
.TP
.B XDG_DATA_HOME
Takes the place of
.IR \(ti/.local/share .
.SH FILES
.TP
.I \(ti/.local/share/keel/GAME/
The user folder: settings, saves and installed mods.
.TP
.I $stubs/
Stubs of the Lua API, for editors.
.SH EXAMPLES
Play the example game, then start one of your own:
.PP
.RS 4
.nf
keel run $example
keel new game my_game
keel repl my_game \-\-watch
.fi
.RE
.SH SEE ALSO
The manual, which starts at
.IR "$readme" .
]]

-- Plain hyphens and quotes would be typeset, and could not be pasted into a shell.
local ESCAPES = { ["\\"] = "\\e", ["-"] = "\\-", ["'"] = "\\(aq", ['"'] = "\\(dq" }

local function escape(text)
  return (text:gsub("[\\'\"-]", ESCAPES):gsub("^%.", "\\&."))
end

local function bold(text)
  return "\\fB" .. escape(text) .. "\\fR"
end

local function add_item(lines, term, explanation)
  table.insert(lines, ".TP\n" .. term .. "\n" .. escape(explanation))
end

local function add_options(lines, options)
  for _, option in ipairs(options) do
    local term = (option.short_name and bold(option.short_name) .. ", " or "") .. bold(option.name)
    if option.value then
      local form = option.is_value_optional and "[=\\fI%s\\fR]" or " \\fI%s\\fR"
      term = term .. form:format(escape(option.value.name))
    end
    add_item(lines, term, option.help)
  end
end

local function add_command(lines, command)
  table.insert(lines, ('.SS "keel %s [OPTIONS] %s"'):format(command.name, escape(command.usage)))
  table.insert(lines, escape(command.summary) .. ".")
  for line in command.details:gmatch "[^\n]+" do
    local action, explanation = line:match "^  (%S.-)  +(.*)"
    if action then
      add_item(lines, bold(action), explanation)
    else
      local one_sentence_a_line = escape(line):gsub("%. (%u)", ".\n%1")
      table.insert(lines, one_sentence_a_line)
    end
  end
  table.insert(lines, ".PP\nOptions:")
  add_options(lines, command.options)
end

---@param program package.Program
---@param paths { stubs: string, example: string, readme: string } where these are installed
---@return string
return function(program, paths)
  local date = os.date("!%Y-%m-%d", tonumber(release.time()))
  local lines = { (HEAD:gsub("%$(%l+)", { version = program.version, date = date })) }
  add_options(lines, program.options)
  table.insert(lines, ".SH COMMANDS")
  for _, command in ipairs(program.commands) do
    add_command(lines, command)
  end
  local tail = TAIL:gsub("%$(%l+)", function(name)
    return escape(paths[name])
  end)
  return table.concat(lines, "\n") .. "\n" .. tail
end
