-- What a value is made of, for showing it. Nothing here raises, whatever its metamethods do.
local natives = require "console.natives"

-- Of a table with more keys, only the first to be found are sorted.
local SORTED_KEYS = 10000
local LABEL_BYTES = 1000
local KEY_RANKS = { number = 1, string = 2, boolean = 3 }

local shape = {}

---@type table<any, true> metamethods that ran out of time, and are not tried for every element
local too_slow = {}

--- Gives those another chance.
function shape.start_afresh()
  too_slow = {}
end

---@type table<string, true>
shape.keywords = {}
for word in
  string.gmatch(
    "and break do else elseif end false for function goto if in local nil not or repeat return "
      .. "then true until while",
    "%a+"
  )
do
  shape.keywords[word] = true
end

---@param key any
---@return boolean
function shape.is_name(key)
  return type(key) == "string"
    and not shape.keywords[key]
    and string.match(key, "^[%a_][%w_]*$") ~= nil
end

---@param value any
---@param name string
---@return any
function shape.metafield(value, name)
  local metatable = debug.getmetatable(value)
  return metatable and rawget(metatable, name)
end

--- The start of a text, without splitting a character.
---@param text string
---@param bytes integer
---@return string
function shape.head(text, bytes)
  local last = bytes
  while last > bytes - 3 and (string.byte(text, last + 1) or 0) & 0xC0 == 0x80 do
    last = last - 1
  end
  return string.sub(text, 1, last)
end

---@param text string
---@return string
local function as_label(text)
  local label = #text > LABEL_BYTES and shape.head(text, LABEL_BYTES) .. "..." or text
  return (string.gsub(natives.escape(label), "\n", "\\n"))
end

---@param value any
---@return boolean
function shape.is_container(value)
  return type(value) == "table" or natives.view_kind(value) ~= nil
end

--- What a metamethod says, if it is there and gives a string.
---@param value any
---@param name string
---@return string? label, any contents
local function ask(value, name)
  local method = shape.metafield(value, name)
  if method and not too_slow[method] then
    local succeeded, label, contents = natives.attempt(method, value)
    if not succeeded and label == "it takes too long" then
      too_slow[method] = true
    end
    if succeeded and type(label) == "string" then
      return as_label(label), shape.is_container(contents) and contents or nil
    end
  end
end

---@param value function
---@return string
local function describe_function(value)
  local info = debug.getinfo(value, "S")
  if info.what == "C" then
    return "<function>"
  end
  local source = string.match(info.source, "^@(.*)") or info.short_src
  return string.format("<function %s:%d>", as_label(source), info.linedefined)
end

--- For all but nil, booleans, numbers and strings. A plain table has no label.
---@param value any
---@return string? label, any contents a table or a view
function shape.of(value)
  local label, contents = ask(value, "__show")
  if label then
    return label, contents
  end
  local view, struct_type = natives.view_kind(value)
  if view then
    return struct_type or view == "set" and "set" or nil, value
  end
  if type(value) == "function" then
    return describe_function(value)
  end
  label = ask(value, "__tostring")
  if label then
    return type(value) == "table" and label or "<" .. label .. ">"
  end
  local name = shape.metafield(value, "__name")
  label = type(name) == "string" and as_label(name) or nil
  if type(value) == "table" then
    return label, value
  end
  return string.format("<%s %p>", label or type(value), value)
end

local function key_precedes(a, b)
  local rank, other_rank = KEY_RANKS[type(a)] or math.huge, KEY_RANKS[type(b)] or math.huge
  if rank ~= other_rank then
    return rank < other_rank
  elseif type(a) == "boolean" then
    return b and not a
  end
  return rank ~= math.huge and a < b
end

--- The sequence and then the other keys, sorted; a struct's are in the order of its declaration.
---@param container any
---@param limit integer
---@return any[] keys, integer sequence_length, integer total
function shape.keys(container, limit)
  local others, length, total = natives.keys(container, math.max(limit, SORTED_KEYS))
  if natives.view_kind(container) ~= "struct" then
    table.sort(others, key_precedes)
  end
  local keys = {}
  for index = 1, math.min(limit, length + #others) do
    keys[index] = index <= length and index or others[index - length]
  end
  return keys, length, total
end

--- The key must be one that the container has.
---@param container any
---@param key any
---@return any
function shape.get(container, key)
  if type(container) == "table" then
    return rawget(container, key)
  end
  return container[key]
end

return shape
