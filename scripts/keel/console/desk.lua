-- Takes the console's events. Each request is answered by a task, so it may wait.
local Session = require "console.session"
local commands = require "console.commands"
local json = require "console.guest.json"
local natives = require "console.natives"
local task = require "keel.task"
local watches = require "console.watches"

local CANDIDATES = 1000

---@type table<integer, console.Session>
local sessions = {}

local desk = {}

---@param client integer
---@param wants_json boolean
---@param reads_log boolean
function desk.join(client, wants_json, reads_log)
  sessions[client] = Session.new(client, wants_json, reads_log)
end

---@param session console.Session
---@param text string
---@return "result"|"error"|"incomplete" kind, string text
local function answer(session, text)
  if not commands.is_command(text) then
    return session:call("prompt.evaluate", session.client, text, session.wants_json)
  end
  local shown, data = commands.run(session, text)
  return "result", session.wants_json and json { data or shown, n = 1 } or shown or ""
end

---@param session console.Session
---@param kind "result"|"error"|"incomplete"
---@param text string
local function finish_job(session, kind, text)
  session.job = nil
  natives.send(session.client, kind, kind == "incomplete" and "" or text, session.package)
end

---@param client integer
---@param text string
function desk.evaluate(client, text)
  local session = sessions[client]
  local job = task.spawn(function()
    local succeeded, kind, reply = pcall(answer, session, text)
    finish_job(session, succeeded and kind or "error", succeeded and reply or tostring(kind))
  end)
  session.job = job:is_valid() and job or nil
end

---@param client integer
function desk.interrupt(client)
  local session = sessions[client]
  if session.job then
    session.job:release()
    finish_job(session, "error", "interrupted")
  end
end

---@param session console.Session
---@param text string
---@return string[] names, integer start
local function complete(session, text)
  if commands.is_command(text) then
    return commands.complete(session, text)
  end
  return session:call_aside(session.package, "prompt.complete", session.client, text)
end

---@param client integer
---@param text string
function desk.complete(client, text)
  task.spawn(function()
    local succeeded, names, start = pcall(complete, sessions[client], text)
    names = succeeded and names or {}
    table.sort(names)
    local lines = table.concat(names, "\n", 1, math.min(#names, CANDIDATES))
    natives.send(client, "candidates", #names > 0 and lines .. "\n" or "", nil, start or #text)
  end)
end

---@param client integer
function desk.leave(client)
  local session = sessions[client]
  if not session then
    return
  end
  sessions[client] = nil
  if session.job then
    session.job:release()
  end
  watches.stop_all(session)
  for _, package in ipairs(natives.packages()) do
    if session.visited[package] then
      task.spawn(pcall, session.call_aside, session, package, "prompt.forget", client)
    end
  end
end

return desk
