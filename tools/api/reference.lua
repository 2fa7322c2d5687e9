-- Writes an API description as the manual's reference page.

local INTRODUCTION = [[
<!-- Generated from the source's annotation blocks. Edit those, then run `make docs`. -->
# Lua API reference

A script reaches each module as `keel.grid` or as `require "keel.grid"`. A `?` marks what may be
left out or nil.]]

---@param paragraphs string[]
---@param text string
local function add(paragraphs, text)
  if text ~= "" then
    table.insert(paragraphs, text)
  end
end

---@param module api.Table
---@return string
local function module_title(module)
  return module.name == "keel" and "keel" or "keel." .. module.name
end

--- Anchors ignore case, so `keel.Bundle` alone would get the same one as `keel.bundle`.
---@param name string
---@return string
local function type_title(name)
  return "Type " .. name
end

---@param title string
---@return string
local function link(title)
  local anchor = title:lower():gsub("%.", ""):gsub(" ", "-")
  return ("[%s](#%s)"):format(title:match "%S+$", anchor)
end

---@param label string
---@param value api.Value
---@return string
local function row(label, value)
  local cells = { label, "`" .. value.type .. "`", value.text }
  for index, cell in ipairs(cells) do
    cells[index] = cell:gsub("|", "\\|")
  end
  return "| " .. table.concat(cells, " | ") .. " |"
end

---@param heading string
---@param named api.Value[]
---@param results api.Value[]
---@return string
local function value_table(heading, named, results)
  if #named + #results == 0 then
    return ""
  end
  local rows = { "| " .. heading .. " | Type | Notes |", "|---|---|---|" }
  for _, value in ipairs(named) do
    table.insert(rows, row("`" .. value.name .. "`", value))
  end
  for _, value in ipairs(results) do
    table.insert(
      rows,
      row(value.name == "" and "returns" or "returns `" .. value.name .. "`", value)
    )
  end
  return table.concat(rows, "\n")
end

---@param paragraphs string[]
---@param entry api.Function
local function add_function(paragraphs, entry)
  local names = {}
  for index, parameter in ipairs(entry.parameters) do
    names[index] = parameter.name
  end
  local name = entry.name:gsub("^keel%.(.+:)", "%1")
  add(paragraphs, ("### `%s(%s)`"):format(name, table.concat(names, ", ")))
  add(paragraphs, entry.text)
  add(paragraphs, value_table("Name", entry.parameters, entry.results))
end

---@param paragraphs string[]
---@param title string
---@param entry api.Table
local function add_section(paragraphs, title, entry)
  add(paragraphs, "## " .. title)
  add(paragraphs, entry.text)
  add(
    paragraphs,
    entry.parent and "Has all that " .. link(type_title(entry.parent)) .. " has." or ""
  )
  add(paragraphs, value_table("Field", entry.fields, {}))
  for _, member in ipairs(entry.functions) do
    add_function(paragraphs, member)
  end
end

---@param api api.Description
---@return string
local function contents(api)
  local modules, types = {}, {}
  for index, module in ipairs(api.modules) do
    modules[index] = link(module_title(module))
  end
  for _, list in ipairs { api.classes, api.aliases } do
    for _, entry in ipairs(list) do
      table.insert(types, link(type_title(entry.name)))
    end
  end
  local format = "**Modules:**\n%s\n\n**Types:**\n%s"
  return format:format(table.concat(modules, ",\n"), table.concat(types, ",\n"))
end

---@param api api.Description
---@return string markdown
return function(api)
  local paragraphs = { INTRODUCTION, contents(api) }
  for _, module in ipairs(api.modules) do
    add_section(paragraphs, module_title(module), module)
  end
  for _, class in ipairs(api.classes) do
    add_section(paragraphs, type_title(class.name), class)
  end
  for _, alias in ipairs(api.aliases) do
    add(paragraphs, "## " .. type_title(alias.name))
    add(paragraphs, alias.text)
    add(paragraphs, "`" .. alias.type .. "`")
  end
  return table.concat(paragraphs, "\n\n") .. "\n"
end
