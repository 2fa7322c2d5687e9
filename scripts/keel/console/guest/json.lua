-- Any value as valid JSON. What JSON cannot hold becomes a string that describes it.
local natives = require "console.natives"
local shape = require "console.guest.shape"
local show = require "console.guest.show"

local DEPTH = 64
local RESULT_VALUES = 100000
local RESULT_STRING_BYTES = 2 << 20

---@class console.Encoding
---@field open table<any, true?> the values that are being encoded, to find cycles
---@field values_left integer
---@field bytes_left integer

---@param encoding console.Encoding
---@param text string
---@return string
local function encode_string(encoding, text)
  local head = #text > encoding.bytes_left and shape.head(text, encoding.bytes_left) or text
  encoding.bytes_left = math.max(encoding.bytes_left - #head, 0)
  return natives.json_string(
    #head < #text and string.format("%s... (%d bytes)", head, #text) or text
  )
end

---@param value any
---@return string
local function describe(value)
  return show({ value, n = 1 }, math.huge)
end

local encode_value

---@param encoding console.Encoding
---@param contents any
---@param depth integer
---@return string
local function encode_contents(encoding, contents, depth)
  local keys, length, total = shape.keys(contents, encoding.values_left)
  local is_list = length == total and natives.view_kind(contents) ~= "struct"
  local parts = {}
  for index, key in ipairs(keys) do
    if encoding.values_left <= 0 or encoding.bytes_left == 0 then
      break
    end
    local name = not is_list
      and encode_string(encoding, type(key) == "string" and key or describe(key))
    local part = encode_value(encoding, shape.get(contents, key), depth + 1)
    parts[index] = name and name .. ":" .. part or part
  end
  if #parts < total then
    parts[#parts + 1] =
      string.format(is_list and '"... %d more"' or '"...":"%d more"', total - #parts)
  end
  return (is_list and "[" or "{") .. table.concat(parts, ",") .. (is_list and "]" or "}")
end

---@param encoding console.Encoding
---@param value any
---@param depth integer
---@return string
function encode_value(encoding, value, depth)
  encoding.values_left = encoding.values_left - 1
  if type(value) == "nil" then
    return "null"
  elseif type(value) == "string" then
    return encode_string(encoding, value)
  elseif type(value) == "number" or type(value) == "boolean" then
    local text = describe(value)
    return (type(value) == "boolean" or value - value == 0) and text or '"' .. text .. '"'
  elseif encoding.open[value] then
    return '"<cycle>"'
  end
  local label, contents = shape.of(value)
  contents = contents or type(value) == "table" and value
  if not contents or depth >= DEPTH then
    return encode_string(encoding, contents and "{...}" or label --[[@as string]])
  end
  encoding.open[value] = true
  local text = encode_contents(encoding, contents, depth)
  encoding.open[value] = nil
  return text
end

--- No value gives null, and several give an array.
---@param values table as `table.pack` gives them
---@return string
return function(values)
  local encoding = { open = {}, values_left = RESULT_VALUES, bytes_left = RESULT_STRING_BYTES }
  local parts = {}
  for index = 1, math.max(values.n, 1) do
    parts[index] = encode_value(encoding, values[index], 0)
  end
  return values.n > 1 and "[" .. table.concat(parts, ",") .. "]" or parts[1]
end
