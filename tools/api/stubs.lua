-- Writes an API description as LuaLS definition files: one for each module, which types
-- `require "keel.grid"`, and one for the global `keel` and the classes.

---@param lines string[]
---@param format string
local function add(lines, format, ...)
  table.insert(lines, (format:format(...):gsub(" +$", "")))
end

---@param lines string[]
---@param text string
local function add_text(lines, text)
  add(lines, "")
  for line in text:gmatch "([^\n]*)\n?" do
    add(lines, "--- %s", line)
  end
end

---@param lines string[]
---@param entry api.Function|api.Table
local function add_annotations(lines, entry)
  for _, annotation in ipairs(entry.annotations) do
    add(lines, "---%s", annotation)
  end
end

---@param lines string[]
---@param entry api.Function
---@param name string
local function add_function(lines, entry, name)
  add_text(lines, entry.text)
  add_annotations(lines, entry)
  local names = {}
  for index, parameter in ipairs(entry.parameters) do
    names[index] = parameter.name:gsub("%?$", "")
    add(lines, "---@param %s %s %s", parameter.name, parameter.type, parameter.text)
  end
  for _, result in ipairs(entry.results) do
    local text = result.text ~= "" and "# " .. result.text or ""
    add(lines, "---@return %s %s %s", result.type, result.name, text)
  end
  add(lines, "function %s(%s) end", name, table.concat(names, ", "))
end

---@param lines string[]
---@param entry api.Table
---@param class string
local function add_class(lines, entry, class)
  add_text(lines, entry.text)
  add(lines, "---@class %s%s", class, entry.parent and ": " .. entry.parent or "")
  for _, field in ipairs(entry.fields) do
    -- Alone, this name would read as the field's visibility.
    local name = field.name == "package" and "public package" or field.name
    add(lines, "---@field %s %s %s", name, field.type, field.text)
  end
  add_annotations(lines, entry)
end

--- Declares a table such as `task.real` before the first function in it.
---@param lines string[]
---@param module api.Table
local function add_module_functions(lines, module)
  local declared = { [module.name] = true }
  for _, entry in ipairs(module.functions) do
    local owner = entry.name:match "^(.+)%."
    if not declared[owner] then
      declared[owner] = true
      add(lines, "\n%s = {}", owner)
    end
    add_function(lines, entry, entry.name)
  end
end

---@param module api.Table
---@return string[]
local function module_file(module)
  local lines = { "---@meta keel." .. module.name }
  add_class(lines, module, "keel." .. module.name)
  add(lines, "local %s = {}", module.name)
  add_module_functions(lines, module)
  add(lines, "\nreturn %s", module.name)
  return lines
end

---@param lines string[]
---@param api api.Description
local function add_types(lines, api)
  for _, alias in ipairs(api.aliases) do
    add_text(lines, alias.text)
    add(lines, "---@alias %s %s", alias.name, alias.type)
  end
  for _, class in ipairs(api.classes) do
    local variable = class.name:match "[%w_]+$"
    add_class(lines, class, class.name)
    if #class.functions > 0 then
      add(lines, "local %s = {}", variable)
    end
    for _, method in ipairs(class.functions) do
      add_function(lines, method, variable .. method.name:match ":.*")
    end
  end
end

---@param api api.Description
---@param root api.Table
---@return string[]
local function root_file(api, root)
  local lines = { "---@meta" }
  add_class(lines, root, "keel")
  for _, module in ipairs(api.modules) do
    if module ~= root then
      add(lines, "---@field %s keel.%s", module.name, module.name)
    end
  end
  add(lines, "keel = {}")
  add_module_functions(lines, root)
  add_types(lines, api)
  return lines
end

---@param api api.Description
---@return table<string, string> files by relative path
return function(api)
  local files = {}
  for _, module in ipairs(api.modules) do
    local is_root = module.name == "keel"
    local path = is_root and "keel.lua" or "keel/" .. module.name .. ".lua"
    local lines = is_root and root_file(api, module) or module_file(module)
    files[path] = table.concat(lines, "\n") .. "\n"
  end
  return files
end
