-- Completion for zsh.
local system = require "tools.system"

local SCRIPT = [=[
#compdef keel
# Completion for keel(1), generated from its tables of commands and options.

local context state state_descr line
local -A opt_args

_arguments @options@ '1:command:->command' '*::word:->words' && return

if [[ $state == command ]]; then
    local -a descriptions=(@commands@)
    _describe command descriptions
    return
fi

case $words[1] in
@cases@
esac
]=]

local ACTIONS = { files = "_files", folders = "_files -/", text = " " }
local NEXT_LINE = " \\\n        "

local function escape(text)
  return (text:gsub("[][:\\]", "\\%0"))
end

local function value_spec(value)
  local action = value.choices and "(" .. table.concat(value.choices, " ") .. ")"
  return ":" .. escape(value.name) .. ":" .. (action or ACTIONS[value.kind])
end

local function option_spec(name, option)
  local repeats = option.help:find "(repeatable)" and "*" or ""
  local help = "[" .. escape(option.help) .. "]"
  if not option.value then
    return repeats .. name .. help
  elseif option.is_value_optional then
    return repeats .. name .. "=-" .. help .. ":" .. value_spec(option.value)
  end
  return repeats .. name .. (name == option.name and "=" or "") .. help .. value_spec(option.value)
end

local function specs(options, operands)
  local words = {}
  for _, option in ipairs(options) do
    for _, name in ipairs { option.name, option.short_name } do
      table.insert(words, system.quote { option_spec(name, option) })
    end
  end
  for position, operand in ipairs(operands) do
    table.insert(words, system.quote { position .. value_spec(operand) })
  end
  return table.concat(words, NEXT_LINE)
end

---@param program package.Program
---@return string
return function(program)
  local commands, cases = {}, {}
  for index, command in ipairs(program.commands) do
    commands[index] = command.name .. ":" .. command.summary
    local arguments = specs(command.options, command.operands)
    cases[index] = ("%s)\n    _arguments -S %s\n    ;;"):format(command.name, arguments)
  end
  return (
    SCRIPT:gsub("@(%l+)@", {
      options = specs(program.options, {}),
      commands = system.quote(commands),
      cases = table.concat(cases, "\n"),
    })
  )
end
