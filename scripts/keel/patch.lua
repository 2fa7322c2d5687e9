-- Patches a reloaded file's tables in place, so that whoever holds one sees the new version.
-- It runs in the state of the reloading package, which may lack `debug`, so that is passed in.

---@class Patch
---@field debug debuglib
---@field source string the file's chunk name
---@field owners table[]
---@field shared table<any, true> what other files or app.keep own, which is never changed
---@field globals table as they were before the file ran
---@field old_of table<table, table> the table that each new one is patched into
local Patch = {}
Patch.__index = Patch

---@param source string
---@param debug debuglib
---@param owners table[] tables whose values are not this file's to change
---@return Patch
function Patch.begin(source, debug, owners)
  local patch = { debug = debug, source = source, owners = owners, globals = {}, old_of = {} }
  patch.shared = {}
  for name, value in next, _ENV do
    patch.globals[name] = value
  end
  return setmetatable(patch, Patch)
end

---@param value any
---@return boolean
function Patch:is_own_function(value)
  return type(value) == "function" and self.debug.getinfo(value, "S").source == self.source
end

--- Only a table with this file's functions is surely its own. Patching any other could overwrite
--- a stranger's data, as when `colors.red` is edited to `colors.blue`.
---@param value any
---@return boolean
function Patch:is_own_class(value)
  if type(value) == "table" and not self.shared[value] then
    for _, member in next, value do
      if self:is_own_function(member) then
        return true
      end
    end
  end
  return false
end

---@param action function
---@return table<string, any>
function Patch:upvalues(action)
  local values = {}
  for index = 1, self.debug.getinfo(action, "u").nups do
    local name, value = self.debug.getupvalue(action, index)
    values[name] = value
  end
  return values
end

--- Finds the classes that stand in the same place in both versions: under one key, or as a local
--- of one name.
---@param old any
---@param new any
function Patch:match(old, new)
  if self:is_own_class(old) and self:is_own_class(new) then
    self:pair(old, new)
  elseif self:is_own_function(old) and self:is_own_function(new) then
    local old_locals = self:upvalues(old)
    for name, value in next, self:upvalues(new) do
      if type(value) == "table" then
        self:match(old_locals[name], value)
      end
    end
  end
end

---@param old table
---@param new table
function Patch:pair(old, new)
  if rawequal(old, new) or self.old_of[new] then
    return
  end
  self.old_of[new] = old
  self:match(self.debug.getmetatable(old), self.debug.getmetatable(new))
  for key, value in next, new do
    self:match(rawget(old, key), value)
  end
end

--- Makes all that the new version built refer to the old tables.
---@param pending any[]
function Patch:redirect(pending)
  local seen = {}
  local function follow(value)
    local kind = type(value)
    if (kind == "table" or kind == "function") and not seen[value] and not self.shared[value] then
      seen[value] = true
      pending[#pending + 1] = value
    end
    return self.old_of[value] or value
  end
  while #pending > 0 do
    local object = pending[#pending]
    pending[#pending] = nil
    if type(object) == "table" then
      self.debug.setmetatable(object, follow(self.debug.getmetatable(object)))
      for key, value in next, object do
        rawset(object, key, follow(value))
      end
    elseif self:is_own_function(object) then
      for index = 1, self.debug.getinfo(object, "u").nups do
        self.debug.setupvalue(
          object,
          index,
          follow(select(2, self.debug.getupvalue(object, index)))
        )
      end
    end
  end
end

--- What `redirect` could not reach still has the new table, so that forwards to the old one.
---@param old table
---@param new table
function Patch:move(old, new)
  for key, value in next, old do
    if rawget(new, key) == nil and (self:is_own_function(value) or math.type(key)) then
      rawset(old, key, nil)
    end
  end
  for key, value in next, new do
    rawset(old, key, value)
    if type(key) ~= "string" or key:sub(1, 2) ~= "__" then
      rawset(new, key, nil)
    end
  end
  self.debug.setmetatable(old, self.debug.getmetatable(new))
  self.debug.setmetatable(new, {
    __index = old,
    __newindex = old,
    __pairs = function()
      return pairs(old)
    end,
  })
end

function Patch:find_shared()
  self.shared[_ENV] = true
  for _, owner in ipairs(self.owners) do
    for _, value in next, owner do
      if type(value) == "table" then
        self.shared[value] = true
      end
    end
  end
end

--- Call when the file has run to its end.
---@param pairs_of table<table, table> old tables by their new ones: the module, for one
---@param built any[] whatever else the new version made, such as its callbacks
function Patch:commit(pairs_of, built)
  self:find_shared()
  for new, old in next, pairs_of do
    self.shared[old] = nil
    if not self.shared[new] then
      self:pair(old, new)
    end
  end
  for name, value in next, _ENV do
    if not rawequal(self.globals[name], value) then
      self:match(self.globals[name], value)
      built[#built + 1] = value
      rawset(_ENV, name, self.old_of[value] or value)
    end
  end
  for new in next, self.old_of do
    built[#built + 1] = new
  end
  self:redirect(built)
  for new, old in next, self.old_of do
    self:move(old, new)
  end
end

--- Call when the file has raised: brings back its global functions and classes.
function Patch:roll_back()
  self:find_shared()
  for name, old in next, self.globals do
    if self:is_own_function(old) or self:is_own_class(old) then
      rawset(_ENV, name, old)
    end
  end
end

return Patch
