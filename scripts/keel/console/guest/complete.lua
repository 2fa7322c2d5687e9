-- The names that could end a statement, from live objects. It calls none of the package's code.
local natives = require "console.natives"
local shape = require "console.guest.shape"

local KEYS = 100000
local INHERITANCE_DEPTH = 16
local LOOKED_AT_BYTES = 500

--- The tables and views in which a value's fields are found, nearest first.
---@param value any
---@return any[]
local function layers_of(value)
  local layers = {}
  for _ = 1, INHERITANCE_DEPTH do
    if shape.is_container(value) then
      table.insert(layers, value)
    end
    table.insert(layers, type(value) == "userdata" and shape.metafield(value, "__methods") or {})
    value = shape.metafield(value, "__index")
    if type(value) ~= "table" then
      break
    end
  end
  return layers
end

---@param value any
---@return boolean
local function is_keel(value)
  return rawequal(value, rawget(natives.globals(), "keel")) and type(value) == "table"
end

---@param value any
---@param key any
---@return any
local function field_of(value, key)
  for _, layer in ipairs(layers_of(value)) do
    local found, field = pcall(shape.get, layer, key)
    if found and field ~= nil then
      return field
    end
  end
  return is_keel(value) and type(key) == "string" and natives.module(key) or nil
end

--- Splits `a.b[1]["c"]`, at the end of a text, into its keys.
---@param text string
---@return any[]? keys
local function path_at_end(text)
  local keys = {}
  while true do
    local before, key = string.match(text, "^(.*)%[%s*(%d+)%s*%]$")
    key = key and math.tointeger(tonumber(key))
    if not before then
      before, key = string.match(text, "^(.*)%[%s*[\"']([^\"']*)[\"']%s*%]$")
    end
    if not before then
      before, key = string.match(text, "^(.-)%.([%a_][%w_]*)$")
      before = before and string.sub(before, -1) ~= "." and before or nil
    end
    if not before then
      table.insert(keys, 1, string.match(text, "[%a_][%w_]*$") or false)
      return keys[1] and keys or nil
    end
    table.insert(keys, 1, key or false)
    text = before
  end
end

---@param scope console.Scope
---@param keys any[]
---@return any
local function follow(scope, keys)
  local variable = scope.locals[keys[1]]
  local value = scope:find_global(keys[1])
  if variable then
    value = variable.get()
  end
  for index = 2, #keys do
    value = field_of(value, keys[index])
  end
  return value
end

---@param scope console.Scope
---@param text string all that comes before the word
---@return any[] layers, boolean? wants_methods
local function layers_before(scope, text)
  local owner, sign = string.match(text, "^(.*[^.:])([.:])$")
  if not owner then
    return { scope.locals, scope.own, natives.globals(), natives.modules(), shape.keywords }
  end
  local keys = path_at_end(owner)
  local value = keys and follow(scope, keys)
  local layers = layers_of(value)
  if sign == "." then
    table.insert(layers, type(value) == "userdata" and shape.metafield(value, "__properties") or {})
    table.insert(layers, is_keel(value) and natives.modules() or {})
  end
  return layers, sign == ":"
end

---@param scope console.Scope
---@param text string
---@return string[] names, integer start how many bytes come before what they replace
return function(scope, text)
  local tail = string.sub(text, -LOOKED_AT_BYTES)
  local before, word = string.match(tail, "^(.-)([%w_]*)$")
  local layers, wants_methods = layers_before(scope, before)
  local names, seen = {}, {}
  for _, layer in ipairs(layers) do
    for _, key in ipairs((natives.keys(layer, KEYS))) do
      local matches = type(key) == "string" and string.sub(key, 1, #word) == word and not seen[key]
      if matches and (shape.is_name(key) or rawequal(layer, shape.keywords)) then
        local is_hidden = string.sub(key, 1, 2) == "__" and word == ""
        seen[key] = true
        if not is_hidden and (not wants_methods or type(shape.get(layer, key)) == "function") then
          table.insert(names, key)
        end
      end
    end
  end
  return names, #text - #word
end
