-- Values as text for a person, in the notation of Lua.
local natives = require "console.natives"
local shape = require "console.guest.shape"

local WIDTH = 80
local DEPTH = 8
local TABLE_VALUES = 100
local RESULT_VALUES = 1000
local RESULT_STRING_BYTES = 10000
local INNER_STRING_BYTES = 200
local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t" }

---@class console.Showing
---@field open table<any, true?> the values that are being shown, to find cycles
---@field left integer how many more values may be shown
---@field width number

---@param text string
---@param limit integer
---@return string
local function show_string(text, limit)
  local head = #text > limit and shape.head(text, limit) or text
  local quoted = '"' .. natives.escape((string.gsub(head, '["\\\n\r\t]', ESCAPES))) .. '"'
  return #head < #text and string.format("%s... (%d bytes)", quoted, #text) or quoted
end

---@param number number
---@return string
local function show_number(number)
  if math.type(number) == "integer" then
    return string.format("%d", number)
  elseif number ~= number then
    return "nan"
  elseif math.abs(number) == math.huge then
    return number > 0 and "inf" or "-inf"
  end
  return natives.float_text(number)
end

--- One part to a line, except that the short elements of a list share lines.
---@param parts string[]
---@param shared integer how many of the first parts may
---@param room number
---@return string[]
local function fill_lines(parts, shared, room)
  local lines = {}
  for index, part in ipairs(parts) do
    local line = lines[#lines]
    if line and index <= shared and #line + #part + 2 <= room then
      lines[#lines] = line .. " " .. part .. ","
    else
      lines[#lines + 1] = part .. ","
    end
  end
  return lines
end

---@param parts string[]
---@param shared integer
---@param depth integer
---@param width number
---@return string
local function lay_out(parts, shared, depth, width)
  local indent = string.rep("  ", depth)
  local line = table.concat(parts, ", ")
  if #parts == 0 then
    return "{}"
  elseif #indent + #line + 4 <= width and not string.find(line, "\n", 1, true) then
    return "{ " .. line .. " }"
  end
  local separator = "\n  " .. indent
  local lines = fill_lines(parts, shared, width - #indent - 2)
  return "{" .. separator .. table.concat(lines, separator) .. "\n" .. indent .. "}"
end

local show_value

---@param showing console.Showing
---@param contents any
---@param depth integer
---@return string
local function show_contents(showing, contents, depth)
  local keys, length, total = shape.keys(contents, TABLE_VALUES)
  local parts, shared = {}, 0
  for index, key in ipairs(keys) do
    if showing.left <= 0 then
      break
    end
    local part = show_value(showing, shape.get(contents, key), depth + 1)
    if index > length then
      local is_plain = shape.is_name(key) and #key <= INNER_STRING_BYTES
      part = (is_plain and key or "[" .. show_value(showing, key, DEPTH) .. "]") .. " = " .. part
    elseif shared == index - 1 and not string.find(part, "{", 1, true) then
      shared = index
    end
    parts[index] = part
  end
  if #parts < total then
    parts[#parts + 1] = string.format("... %d more", total - #parts)
  end
  return lay_out(parts, shared, depth, showing.width)
end

---@param showing console.Showing
---@param value any
---@param depth integer
---@return string
function show_value(showing, value, depth)
  showing.left = showing.left - 1
  if type(value) == "string" then
    return show_string(value, depth == 0 and RESULT_STRING_BYTES or INNER_STRING_BYTES)
  elseif type(value) == "number" then
    return show_number(value)
  elseif type(value) == "boolean" or type(value) == "nil" then
    return tostring(value)
  elseif showing.open[value] then
    return "<cycle>"
  end
  local label, contents = shape.of(value)
  if not contents then
    return label --[[@as string]]
  end
  showing.open[value] = true
  local text = depth < DEPTH and show_contents(showing, contents, depth) or "{...}"
  showing.open[value] = nil
  return label and label .. " " .. text or text
end

---@param values table as `table.pack` gives them
---@param width? number of the widest line
---@return string
return function(values, width)
  local showing = { open = {}, left = RESULT_VALUES, width = width or WIDTH }
  local parts = {}
  for index = 1, math.min(values.n, TABLE_VALUES) do
    parts[index] = show_value(showing, values[index], 0)
  end
  if #parts < values.n then
    parts[#parts + 1] = string.format("... %d more", values.n - #parts)
  end
  return table.concat(parts, ", ")
end
