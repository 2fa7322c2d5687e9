-- Completion for fish.

local HEAD = [[
# Completion for keel(1), generated from its tables of commands and options.

function __keel_command_is
    set -l words (commandline -opc)
    test "$words[2]" = $argv[1]
end

# Whether operand N is being typed. The other arguments are the options that take a value.
function __keel_operand_is
    set -l position 1
    set -l previous
    for word in (commandline -opc)[3..-1]
        if not string match -q -- '-*' $word; and not contains -- "$previous" $argv[2..-1]
            set position (math $position + 1)
        end
        set previous $word
    end
    test $position = $argv[1]
end

complete -c keel -f]]

local function quote(text)
  return "'" .. text:gsub("[\\']", "\\%0") .. "'"
end

local function candidates(value)
  if value.choices then
    return " -f -a " .. quote(table.concat(value.choices, " "))
  end
  local BY_KIND =
    { files = " -F", folders = " -f -a '(__fish_complete_directories)'", text = " -f" }
  return BY_KIND[value.kind]
end

local function add_rule(lines, condition, rule)
  table.insert(lines, "complete -c keel -n " .. quote(condition) .. rule)
end

local function add_options(lines, condition, options)
  for _, option in ipairs(options) do
    local rule = " -l " .. option.name:sub(3) .. " -d " .. quote(option.help)
    if option.short_name then
      rule = rule .. " -s " .. option.short_name:sub(2)
    end
    if option.value and not option.is_value_optional then
      rule = rule .. " -r" .. candidates(option.value)
    end
    add_rule(lines, condition, rule)
  end
end

local function options_with_values(options)
  local names = {}
  for _, option in ipairs(options) do
    if option.value and not option.is_value_optional then
      table.insert(names, table.concat({ option.name, option.short_name }, " "))
    end
  end
  return table.concat(names, " ")
end

local function add_command(lines, command)
  add_rule(
    lines,
    "__fish_use_subcommand",
    " -a " .. command.name .. " -d " .. quote(command.summary)
  )
  local is_command = "__keel_command_is " .. command.name
  add_options(lines, is_command, command.options)
  local with_values = options_with_values(command.options)
  for position, operand in ipairs(command.operands) do
    local condition = ("%s; and __keel_operand_is %d %s"):format(is_command, position, with_values)
    add_rule(lines, condition, candidates(operand))
  end
end

---@param program package.Program
---@return string
return function(program)
  local lines = { HEAD }
  add_options(lines, "__fish_use_subcommand", program.options)
  for _, command in ipairs(program.commands) do
    add_command(lines, command)
  end
  return table.concat(lines, "\n") .. "\n"
end
