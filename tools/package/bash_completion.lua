-- Completion for bash. It works with or without the bash-completion package.

local SCRIPT = [==[
# Completion for keel(1), generated from its tables of commands and options.

# What may follow an option, or stand as operand N: files, folders, text, or "choices" and those.
_keel_expects() {
    case "$1 $2" in
@expectations@
    esac
}

_keel_options() {
    case $1 in
@options@
    esac
}

_keel() {
    local current=${COMP_WORDS[COMP_CWORD]} command='' option='' operand=1 index word
    # Bash makes a word of each "=" and ":", so a value may be several words.
    for ((index = 1; index < COMP_CWORD; index++)); do
        word=${COMP_WORDS[index]}
        if [[ $word == -- ]]; then
            compopt -o default 2>/dev/null
            return
        elif [[ $word == [=:] ]]; then
            option=${COMP_WORDS[index - 1]}
        elif [[ $option ]]; then
            option=''
        elif [[ $word == -* ]]; then
            [[ $(_keel_expects "$command" "$word") ]] && option=$word
        elif [[ $command ]]; then
            ((operand++))
        else
            command=$word
        fi
    done
    if [[ $current == = ]]; then
        current=''
        option=${COMP_WORDS[COMP_CWORD - 1]}
    fi

    local expected
    if [[ $option ]]; then
        expected=$(_keel_expects "$command" "$option")$(_keel_expects "$command" "$option=")
    elif [[ $current == -* ]]; then
        expected="choices $(_keel_options "$command")"
    else
        expected=$(_keel_expects "$command" "$operand")
    fi
    COMPREPLY=()
    case $expected in
    files) compopt -o default 2>/dev/null ;;
    folders) compopt -o dirnames 2>/dev/null ;;
    choices*) mapfile -t COMPREPLY < <(compgen -W "${expected#choices}" -- "$current") ;;
    esac
}

complete -F _keel keel
]==]

local function add_case(cases, label, answer)
  table.insert(cases, ("    '%s') echo '%s' ;;"):format(label, answer))
end

local function describe(value)
  return value.choices and "choices " .. table.concat(value.choices, " ") or value.kind
end

local function add_options(cases, command_name, options)
  local names = {}
  for _, option in ipairs(options) do
    table.insert(names, option.name)
    for _, name in ipairs(option.value and { option.name, option.short_name } or {}) do
      local label = command_name .. " " .. name .. (option.is_value_optional and "=" or "")
      add_case(cases.expectations, label, describe(option.value))
    end
  end
  add_case(cases.options, command_name, table.concat(names, " "))
end

---@param program package.Program
---@return string
return function(program)
  local cases, names = { expectations = {}, options = {} }, {}
  for _, command in ipairs(program.commands) do
    table.insert(names, command.name)
    for position, operand in ipairs(command.operands) do
      add_case(cases.expectations, command.name .. " " .. position, describe(operand))
    end
    add_options(cases, command.name, command.options)
  end
  add_case(cases.expectations, " 1", describe { choices = names })
  add_options(cases, "", program.options)
  return (SCRIPT:gsub("@(%l+)@", function(name)
    return table.concat(cases[name], "\n")
  end))
end
