-- `:help` on the API. The build writes console/api.lua from the annotation blocks.
local text = require "console.text"

local help = {}

---@return table<string, string> pages by name, without "keel."
local function pages()
  return (require "console.api")
end

---@return string[]
function help.topics()
  return text.sorted_keys(pages())
end

--- The names that end with a word, as `grid.cell` does with "cell".
---@param word string
---@return string[]
local function ending_with(word)
  local found = {}
  for _, name in ipairs(help.topics()) do
    if name:match("[^.:]*$"):lower() == word:lower() then
      table.insert(found, name)
    end
  end
  return found
end

---@param topic string
---@return string
function help.page(topic)
  local name = topic:gsub("^keel%.", ""):gsub("%(.*", "")
  local page = pages()[name] or pages()[name:gsub("%.", ":")]
  if page then
    return page
  end
  local found = ending_with(name)
  if #found == 0 then
    text.fail_unknown(
      "there is no help on '%s'",
      name,
      help.topics(),
      ":help keel lists the modules"
    )
  end
  return #found == 1 and pages()[found[1]] or "see " .. table.concat(found, ", ")
end

return help
