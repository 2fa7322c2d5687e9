-- Expressions that are evaluated every frame, and printed when they change.
local natives = require "console.natives"
local task = require "keel.task"
local text = require "console.text"

local WATCHES_PER_CLIENT = 32

---@class console.Watch
---@field id integer
---@field code string
---@field public package string
---@field value string as last shown
---@field task? keel.Handle

local watches = {}

---@param watch console.Watch
---@return string
local function describe(watch)
  return ("[watch %d] %s = %s"):format(watch.id, watch.code, watch.value)
end

---@param session console.Session
---@param watch console.Watch
local function follow(session, watch)
  repeat
    natives.wait_frame()
    local succeeded, value =
      pcall(session.call_aside, session, watch.package, "prompt.watch", session.client, watch.code)
    value = succeeded and value or ("stopped: %s"):format(value)
    if value ~= watch.value then
      watch.value = value
      natives.send(session.client, "output", describe(watch) .. "\n")
    end
  until not succeeded
end

---@param session console.Session
---@param code string
---@return string
function watches.start(session, code)
  local last = session.watches[#session.watches]
  if #session.watches == WATCHES_PER_CLIENT then
    text.fail("a client has at most %d watches; stop one with :unwatch", WATCHES_PER_CLIENT)
  end
  local value, message = session:call("prompt.watch", session.client, code, true)
  if not value then
    text.fail("%s", message)
  end
  local id = last and last.id + 1 or 1
  local watch = { id = id, code = code, package = session.package, value = value }
  table.insert(session.watches, watch)
  watch.task = task.spawn(follow, session, watch)
  return describe(watch)
end

---@param session console.Session
---@return string
function watches.list(session)
  local lines = {}
  for index, watch in ipairs(session.watches) do
    lines[index] = describe(watch)
  end
  return #lines > 0 and table.concat(lines, "\n") or "no watches"
end

---@param session console.Session
---@param id integer
function watches.stop(session, id)
  for index, watch in ipairs(session.watches) do
    if watch.id == id then
      table.remove(session.watches, index).task:release()
      return
    end
  end
  text.fail("there is no watch %d; :watch lists them", id)
end

---@param session console.Session
function watches.stop_all(session)
  while session.watches[1] do
    watches.stop(session, session.watches[1].id)
  end
end

return watches
