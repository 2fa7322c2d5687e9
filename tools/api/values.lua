-- Reads what follows `@param`, `@field` and `@return`, where a type may hold spaces and commas.
local values = {}

local GROUPS = { "^%b()", "^%b{}", "^%b[]", "^%b<>", '^%b""', "^%b''" }

--- The last position of the piece of a type that starts at `position`, if one does.
---@param text string
---@param position integer
---@return integer?
local function piece_end(text, position)
  for _, group in ipairs(GROUPS) do
    local _, last = text:find(group, position)
    if last then
      return last
    end
  end
  local _, last = text:find("^%s*[|:]%s*", position)
  return last or text:find("^[^%s,]", position)
end

---@param text string
---@return string type, string rest
local function split_type(text)
  local last = 0
  while true do
    local next_last = piece_end(text, last + 1)
    if not next_last then
      return text:sub(1, last), text:match("^%s*(.*)", last + 1)
    end
    last = next_last
  end
end

---@param text string
---@return string
local function description(text)
  return text:match "^[%s#]*(.-)%s*$"
end

--- Reads `name type text`.
---@param text string
---@return api.Value?
function values.named(text)
  local name, rest = text:match "^(%S+)%s+(%S.*)"
  if not name then
    return nil
  end
  local type_name, remainder = split_type(rest)
  return { name = name, type = type_name, text = description(remainder) }
end

--- Reads `type name, type name text`. Names are optional.
---@param text string
---@return api.Value[]
function values.results(text)
  local results = {}
  repeat
    local type_name, rest = split_type(text)
    local name, remainder = rest:match "^([%w_.?]*)%s*(.*)"
    text = remainder:match "^,%s*(.+)"
    local result = { name = name, type = type_name, text = text and "" or description(remainder) }
    table.insert(results, result)
  until not text
  return results
end

return values
