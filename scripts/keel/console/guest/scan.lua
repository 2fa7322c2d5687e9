-- Finds the top-level locals of a statement. Lua has compiled it already, so it is well formed.
local NESTING =
  { ["function"] = 1, ["do"] = 1, ["if"] = 1, ["repeat"] = 1, ["end"] = -1, ["until"] = -1 }

--- The last position of the quoted string that starts at `first`.
---@param code string
---@param first integer
---@return integer
local function end_of_quoted(code, first)
  local stops = "[\\" .. string.sub(code, first, first) .. "]"
  local last = string.find(code, stops, first + 1)
  while last and string.sub(code, last, last) == "\\" do
    last = string.find(code, stops, last + 2)
  end
  return last or #code
end

--- The last position of the word, string, comment or sign that starts at `first`.
---@param code string
---@param first integer
---@return integer
local function end_of_token(code, first)
  local level = string.match(code, "^%[(=*)%[", first) or string.match(code, "^%-%-%[(=*)%[", first)
  if level then
    return select(2, string.find(code, "]" .. level .. "]", first, true)) or #code
  elseif string.find(code, "^['\"]", first) then
    return end_of_quoted(code, first)
  end
  return select(2, string.find(code, "^%-%-[^\r\n]*", first))
    or select(2, string.find(code, "^[%w_]+", first))
    or first
end

---@param code string
---@return string[] tokens_without_comments, integer[] positions
local function split(code)
  local tokens, positions = {}, {}
  local first = string.find(code, "%S")
  while first do
    local last = end_of_token(code, first)
    if not string.find(code, "^%-%-", first) then
      table.insert(tokens, string.sub(code, first, last))
      table.insert(positions, first)
    end
    first = string.find(code, "%S", last + 1)
  end
  return tokens, positions
end

---@param tokens string[]
---@param index integer of the token after `local`
---@param declared table<string, boolean>
local function read_declaration(tokens, index, declared)
  if tokens[index] == "function" then
    declared[tokens[index + 1]] = false
    return
  end
  repeat
    local has_attribute = tokens[index + 1] == "<"
    declared[tokens[index]] = has_attribute
    index = index + (has_attribute and 5 or 2)
  until tokens[index - 1] ~= ","
end

---@class console.Scan
---@field declared table<string, boolean> each top-level local, and whether it is constant
---@field mentioned table<string, true> every token
---@field last integer the end of what comes before a top-level `return`, or of the code

---@param code string
---@return console.Scan
return function(code)
  local scan = { declared = {}, mentioned = {}, last = #code }
  local tokens, positions = split(code)
  local depth = 0
  for index, token in ipairs(tokens) do
    scan.mentioned[token] = true
    depth = depth + (NESTING[token] or 0)
    if depth == 0 and token == "local" then
      read_declaration(tokens, index + 1, scan.declared)
    elseif depth == 0 and token == "return" then
      scan.last = positions[index] - 1
    end
  end
  return scan
end
