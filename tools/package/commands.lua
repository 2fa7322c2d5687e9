-- Keel's commands and options, read from the program's own help, which it writes from its tables.
-- The manual page and the completions are made from this, so they cannot go stale.
local system = require "tools.system"

---@class package.Value what may be typed in one place
---@field name string as the help shows it
---@field kind "files"|"folders"|"choices"|"text"
---@field choices? string[]

---@class package.Option
---@field name string
---@field short_name? string
---@field value? package.Value
---@field is_value_optional boolean it is then given only after "="
---@field help string

---@class package.Command
---@field name string
---@field usage string the operands, as the help shows them
---@field summary string
---@field details string
---@field operands package.Value[]
---@field options package.Option[]

---@class package.Program
---@field version string
---@field commands package.Command[]
---@field options package.Option[]

local KINDS = {
  PATH = "files",
  FILE = "files",
  GAME = "files",
  SOCKET = "files",
  ZIP = "files",
  DIR = "folders",
}

local function all_matches(text, pattern)
  local matches = {}
  for match in text:gmatch(pattern) do
    table.insert(matches, match)
  end
  return matches
end

local function named_value(name)
  return { name = name, kind = KINDS[name] or "text" }
end

local function choice_of(name, choices)
  return { name = name, kind = "choices", choices = choices }
end

-- Help such as "text (default), tap or nil" lists all that the value can be.
local function option_value(name, help)
  local list = help:gsub(" %(default%)", ""):gsub(" or ", ",", 1):gsub(", ", ",")
  if list:find "^%l+,[%l,]+$" then
    return choice_of(name, all_matches(list, "%l+"))
  end
  return named_value(name)
end

local function read_option(line)
  local name, rest = line:match "(%-%-[%l%d-]+)(.*)"
  assert(name, "the help has an option that cannot be read: " .. line)
  local optional, required = rest:match "^%[=(%S+)%]", rest:match "^ ([^%l%s]+) "
  local value_name = optional or required
  local help = rest:match(value_name and "^ ?%S+ +(.*)" or "^ +(.*)")
  return {
    name = name,
    short_name = line:match "^  (%-%a),",
    value = value_name and option_value(value_name, help),
    is_value_optional = optional ~= nil,
    help = help,
  }
end

local function read_options(help)
  local options = {}
  for line in help:match("\nOptions:\n(.*)"):gmatch "[^\n]+" do
    table.insert(options, read_option(line))
  end
  return options
end

local function read_operands(usage, details, command_names)
  local operands = {}
  for word in usage:gsub("%[%-%- .-%]", ""):gmatch "[%a|]+" do
    if word == "COMMAND" then
      table.insert(operands, choice_of(word, command_names))
    elseif word == "ACTION" then
      table.insert(operands, choice_of(word, all_matches(details, "\n  (%l+)")))
      table.insert(operands, named_value(details:find "\n  %l+ ZIP" and "ZIP" or "VALUE"))
    elseif word:find "|" then
      table.insert(operands, choice_of(word, all_matches(word, "%l+")))
    else
      table.insert(operands, named_value(word))
    end
  end
  return operands
end

local function read_command(help, command_names)
  local name, usage, summary, details =
    help:match "^Usage: keel (%S+) %[OPTIONS%] ([^\n]*)\n\n([^\n]*)%.\n\n(.*)\nOptions:\n"
  assert(name, "the help of a command cannot be read:\n" .. help)
  return {
    name = name,
    usage = usage,
    summary = summary,
    details = details,
    operands = read_operands(usage, details, command_names),
    options = read_options(help),
  }
end

---@param keel string the program's path
---@return package.Program
return function(keel)
  local help = system.run { keel, "--help" }
  local names = all_matches(help:match "\nCommands:(.-)\n\n", "\n  (%S+)")
  local program = {
    version = system.run({ keel, "--version" }):match "%S+$",
    commands = {},
    options = read_options(help),
  }
  for index, name in ipairs(names) do
    program.commands[index] = read_command(system.run { keel, name, "--help" }, names)
  end
  return program
end
