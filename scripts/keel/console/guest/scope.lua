-- The names that one client has in one package, and compiling code among them.
--
-- A local outlives its statement as the upvalue of a small closure. A later statement that
-- mentions it is compiled inside a declaration of that name, and is then joined to the upvalue.
local natives = require "console.natives"
local scan = require "console.guest.scan"

local CHUNK_NAME = "=prompt"

---@class console.Local
---@field get function its one upvalue is the variable
---@field is_constant boolean

---@class console.Scope
---@field locals table<string, console.Local>
---@field own table<string, any> `print` and `_`, which hide the package's
---@field has_result boolean
---@field environment table
local Scope = {}
Scope.__index = Scope

---@param client integer
---@return console.Scope
function Scope.new(client)
  local own = { print = natives.make_print(client) }
  local scope = setmetatable({ locals = {}, own = own, has_result = false }, Scope)
  local globals = natives.globals()
  scope.environment = setmetatable({}, {
    __metatable = false,
    __newindex = function(_, name, value)
      if name == "_" then
        scope:set_result(value)
      else
        globals[name] = value
      end
    end,
    __index = function(_, name)
      local value, is_known = scope:find_global(name)
      if is_known then
        return value
      end
      return globals[name]
    end,
  })
  return scope
end

--- Runs none of the package's code.
---@param name any
---@return any value, boolean is_known
function Scope:find_global(name)
  if name == "print" or name == "_" and self.has_result then
    return self.own[name], true
  end
  local value = rawget(natives.globals(), name)
  if value == nil and type(name) == "string" then
    value = natives.module(name)
  end
  return value, value ~= nil
end

---@param value any
function Scope:set_result(value)
  self.own._ = value
  self.has_result = true
end

--- What the client has left in the world prints as the game does from now on.
function Scope:close()
  debug.setupvalue(self.own.print, 1, 0)
end

---@param name string
---@param is_constant boolean
---@param get function
function Scope:keep(name, is_constant, get)
  local value = get()
  -- Lua folds some constants into the code, and leaves no upvalue.
  local function get_constant()
    return value
  end
  self.locals[name] = { get = is_constant and get_constant or get, is_constant = is_constant }
end

--- The code as the body of a function, on the same lines. Its closed variable rules out tail calls,
--- which would hide the statement from tracebacks.
---@param code string
---@return string
function Scope:wrap(code)
  local found = scan(code)
  local declarations, keeping = {}, {}
  for name, variable in pairs(self.locals) do
    if found.mentioned[name] then
      local attribute = variable.is_constant and "<const>" or ""
      table.insert(declarations, string.format("local %s %s = ...; ", name, attribute))
    end
  end
  for name, is_constant in pairs(found.declared) do
    local call = "; __scope:keep(%q, %s, function() return %s end); "
    table.insert(keeping, name ~= "_ENV" and string.format(call, name, is_constant, name) or "")
  end
  return table.concat {
    "local __scope = ...; ",
    table.concat(declarations),
    "return function(...) local __frame <close> = nil; ",
    string.sub(code, 1, found.last),
    found.last == #code and "\n" or "",
    table.concat(keeping),
    string.sub(code, found.last + 1),
    "\nend",
  }
end

---@param statement function
function Scope:join_locals(statement)
  for index = 1, debug.getinfo(statement, "u").nups do
    local variable = self.locals[debug.getupvalue(statement, index)]
    if variable then
      debug.upvaluejoin(statement, index, variable.get, 1)
    end
  end
end

---@param message? string
---@return boolean
local function is_cut_short(message)
  return message ~= nil and string.sub(message, -#"<eof>") == "<eof>"
end

--- Takes the code as an expression if it is one.
---@param code string
---@return function? statement, string? message, boolean? is_unfinished
function Scope:compile(code)
  local is_expression, expression_message = load("return " .. code, CHUNK_NAME, "t")
  if expression_message == "not enough memory" then -- which says nothing about the code
    return nil, expression_message
  end
  if not is_expression then
    local is_statement, message = load(code, CHUNK_NAME, "t")
    if not is_statement then
      return nil, message, is_cut_short(message) or is_cut_short(expression_message)
    end
  end
  local wrapped = self:wrap(is_expression and "return " .. code or code)
  local chunk, message = load(wrapped, CHUNK_NAME, "t", self.environment)
  if not chunk then
    return nil, message
  end
  local statement = chunk(self)
  self:join_locals(statement)
  return statement
end

return Scope
