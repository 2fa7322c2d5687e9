-- What a client's statements, completions and watches do inside a package.
local Scope = require "console.guest.scope"
local complete = require "console.guest.complete"
local json = require "console.guest.json"
local natives = require "console.natives"
local shape = require "console.guest.shape"
local show = require "console.guest.show"

local MESSAGE_BYTES = 10000

---@type table<integer, console.Scope>
local scopes = {}

---@type table<integer, table<string, function>> each client's compiled watches, by their code
local watches = {}

local prompt = {}

---@param client integer
---@return console.Scope
local function scope_of(client)
  scopes[client] = scopes[client] or Scope.new(client)
  return scopes[client]
end

---@param problem any
---@return string
local function describe_error(problem)
  if type(problem) ~= "string" then
    return show { problem, n = 1 }
  end
  return #problem > MESSAGE_BYTES and shape.head(problem, MESSAGE_BYTES) .. "..." or problem
end

--- Keeps the frames above the console's own, unless they say no more than the message does.
---@param traceback string
---@return string
local function trim_traceback(traceback)
  local frames = string.match(traceback, "^(.*)\n\t[^\n]*\n\tkeel:console/guest/prompt")
    or traceback
  frames = string.gsub(frames, "\n\t%[C%]: in %?", "")
  frames = string.gsub(frames, "in function <prompt:%d+>$", "in the statement")
  local _, lines = string.gsub(frames, "\n\t[^[]", "")
  return lines > 1 and "\n" .. frames or ""
end

---@param client integer
---@param code string
---@param wants_json boolean
---@return "result"|"error"|"incomplete" kind, string text
function prompt.evaluate(client, code, wants_json)
  local scope = scope_of(client)
  local statement, message, is_unfinished = scope:compile(code)
  if not statement then
    return is_unfinished and "incomplete" or "error", message --[[@as string]]
  end
  local traceback = ""
  local outcome = table.pack(xpcall(statement, function(problem)
    traceback = debug.traceback(nil, 2)
    return problem
  end))
  if not outcome[1] then
    return "error", describe_error(outcome[2]) .. trim_traceback(traceback)
  end
  local values = table.move(outcome, 2, outcome.n, 1, { n = outcome.n - 1 })
  if values.n > 0 then
    scope:set_result(values[1])
  end
  return "result", (wants_json and json or show)(values)
end

---@param client integer
---@param text string
---@return string[] names, integer start
function prompt.complete(client, text)
  return complete(scope_of(client), text)
end

--- The present value of a watched expression, on one line, or its error.
---@param client integer
---@param code string
---@param is_new boolean
---@return string? text, string? message if it does not compile
function prompt.watch(client, code, is_new)
  watches[client] = watches[client] or {}
  ---@type function?, string?
  local expression, message = watches[client][code], nil
  if is_new or not expression then
    expression, message = scope_of(client):compile("return " .. code)
    watches[client][code] = expression
  end
  if not expression then
    return nil, message
  end
  local succeeded, outcome = natives.attempt(function()
    return table.pack(expression())
  end)
  return succeeded and show(outcome, math.huge) or "error: " .. describe_error(outcome)
end

--- The living actor that an expression gives, or that the component it gives belongs to.
---@param client integer
---@param code string
---@return any actor
function prompt.find_actor(client, code)
  local expression = scope_of(client):compile("return " .. code)
  local succeeded, actor = natives.attempt(function()
    local value = expression and expression()
    value = getmetatable(value) == "keel.Actor" and value or value and value.actor
    return value and value:is_valid() and value
  end)
  return succeeded and actor or nil
end

---@param client integer
function prompt.forget(client)
  scope_of(client):close()
  scopes[client] = nil
  watches[client] = nil
end

return prompt
