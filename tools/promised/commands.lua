-- The commands and flags of the program and of its console, as its own help gives them.
local system = require "tools.system"

local commands = {}

---@param help string
---@param heading string
---@return fun(): string? rows the first column of each
local function rows_under(help, heading)
  local section = (help .. "\n\n"):match(heading .. ":(\n.-)\n\n") or ""
  return section:gsub("(%S)  [^\n]*", "%1"):gmatch "\n  ([^\n]+)"
end

local function add_flags(add, prefix, help)
  for row in rows_under(help, "Options") do
    local short, long, rest = row:match "^(%-?%a?),? ?(%-%-[%w-]+)(.*)"
    local value = rest:match "^%[=" and "[=VALUE]" or rest:find "^ [%u[]" and " VALUE" or ""
    add("%s %s%s", prefix, long, value)
    if short ~= "" then
      add("%s %s%s", prefix, short, value)
    end
  end
end

---@param keel string the program's path
---@param add fun(format: string, ...: any)
function commands.of_program(keel, add)
  local overview = system.run { keel, "--help" }
  add_flags(add, "keel", overview)
  for row in rows_under(overview, "Commands") do
    local name = row:match "%S+"
    local help = system.run { keel, name, "--help" }
    add("keel %s", name)
    add_flags(add, "keel " .. name, help)
    for action in rows_under(help, "Actions") do
      add("keel %s %s", name, action:match "%S+")
    end
  end
end

---@param keel string the program's path
---@param add fun(format: string, ...: any)
function commands.of_console(keel, add)
  local help = "\n" .. system.run { keel, "repl", "--headless", "-e", ":help" }
  for name, argument in help:gmatch "\n(:%l+) ?(%S?)" do
    if not argument:find "%u" then
      add("%s", name)
    end
    if argument ~= "" then
      add("%s ARGUMENT", name)
    end
  end
end

return commands
