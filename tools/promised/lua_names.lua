-- What a script may rely on, from the annotation blocks.

--- The members of a union. A callback is just "function", so that it can be given more later.
---@param type_name string
---@return string[]
local function alternatives(type_name)
  if type_name:find "^fun%(" then
    return { "function" }
  end
  local function hide_bars(group)
    return (group:gsub("|", "\0"))
  end
  local members = {}
  for member in type_name:gsub("%b()", hide_bars):gsub("%b<>", hide_bars):gmatch "[^|]+" do
    table.insert(members, (member:gsub("%z", "|"):gsub("%?$", "")))
  end
  return members
end

---@param value api.Value
---@return string name, boolean is_optional
local function name_of(value)
  local name, marks = value.name:gsub("%?$", "")
  return name, marks > 0 or name == "..."
end

--- Each argument that a callback gets has its place.
local function add_callback_arguments(add, subject, type_name)
  local place = 0
  for name in (type_name:match "^fun(%b())" or ""):gmatch "([%w_.]+)%??:" do
    place = place + 1
    add("%s gets %d: %s", subject, place, name)
  end
end

local function add_types(add, subject, type_name)
  for _, member in ipairs(alternatives(type_name)) do
    add("%s: %s", subject, member)
  end
  add_callback_arguments(add, subject, type_name)
end

---@param entry api.Function|api.Table
local function add_overloads(add, entry)
  for _, annotation in ipairs(entry.annotations) do
    add_callback_arguments(add, entry.name .. " also", annotation:match "overload%s+(.*)" or "")
  end
end

--- One entry for each way to call it, so that a new parameter must be optional and come last.
---@param member api.Function
local function add_function(add, member)
  local names = {}
  for _, parameter in ipairs(member.parameters) do
    local name, is_optional = name_of(parameter)
    if is_optional then
      add("%s(%s)", member.name, table.concat(names, ", "))
    end
    table.insert(names, name)
    add_types(add, member.name .. " takes " .. name, parameter.type)
  end
  add("%s(%s)", member.name, table.concat(names, ", "))
  add_overloads(add, member)
  for place, result in ipairs(member.results) do
    add_types(add, ("%s gives %d"):format(member.name, place), result.type)
  end
end

---@param owner api.Table
local function add_members(add, owner)
  for _, field in ipairs(owner.fields) do
    local name, is_optional = name_of(field)
    local type_name = field.type .. (is_optional and not field.type:find "^fun%(" and "|nil" or "")
    add_types(add, owner.name .. "." .. name, type_name)
  end
  for _, member in ipairs(owner.functions) do
    add_function(add, member)
  end
end

--- The methods that Keel calls are the script's to write, so only the class's text names them.
---@param class api.Table
local function add_callbacks(add, class)
  for name in class.text:gmatch "`([%w_]+)" do
    add("%s calls %s", class.name, name)
  end
end

---@param api api.Description
---@param add fun(format: string, ...: any)
return function(api, add)
  for _, module in ipairs(api.modules) do
    add("%s is a module", module.name)
    add_members(add, module)
  end
  for _, class in ipairs(api.classes) do
    add("%s is a type", class.name)
    add_members(add, class)
    add_overloads(add, class)
    if class.parent then
      add("%s extends %s", class.name, class.parent)
    end
    if class.name == "keel.ComponentType" then
      add_callbacks(add, class)
    end
  end
  for _, alias in ipairs(api.aliases) do
    add_types(add, alias.name, alias.type)
  end
end
