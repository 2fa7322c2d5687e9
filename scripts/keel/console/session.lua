-- One connected client.
local natives = require "console.natives"

local OWN_FRAMES = "\n\t%[C%]: in %a+ 'xpcall'\n\tkeel:console/.*"

---@class console.Session
---@field client integer
---@field wants_json boolean
---@field reads_log boolean
---@field public package string where its code runs
---@field visited table<string, true> the packages that may hold something of it
---@field job? keel.Handle the task that answers its statement or command
---@field watches console.Watch[]
local Session = {}
Session.__index = Session

---@param client integer
---@param wants_json boolean
---@param reads_log boolean
---@return console.Session
function Session.new(client, wants_json, reads_log)
  return setmetatable({
    client = client,
    wants_json = wants_json,
    reads_log = reads_log,
    package = natives.packages()[1] or "keel",
    visited = {},
    watches = {},
  }, Session)
end

---@param session console.Session
---@param package string
---@param is_interruptible boolean
---@param path string
---@return any ...
local function visit(session, package, is_interruptible, path, ...)
  local module, name = path:match "^(.+)%.(.+)$"
  local request = { module = module, name = name, arguments = table.pack(...) }
  session.visited[package] = true
  local reply, failure = natives.visit(session.client, package, request, is_interruptible)
  if not reply then
    error(failure and failure:gsub(OWN_FRAMES, "") or "cancelled", 0)
  end
  return table.unpack(reply, 1, reply.n)
end

--- Calls a function of guest/, such as "prompt.evaluate", in the state of the session's package,
--- and waits for it. Arguments and results are values.
---@param path string
---@return any ...
function Session:call(path, ...)
  return visit(self, self.package, true, path, ...)
end

--- The same in any package, for work that is not part of a statement or a command.
---@param package string
---@param path string
---@return any ...
function Session:call_aside(package, path, ...)
  return visit(self, package, false, path, ...)
end

return Session
