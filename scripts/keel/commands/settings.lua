-- `keel settings GAME [ACTION]`, on a game that is loaded but not started. Changes are saved as
-- the run ends.
local app = require "keel.app"
local settings = require "keel.settings"

---Only the built-in package has these.
---@class SettingsCommandHelpers
---@field list fun(name?: string): true?, string?
---@field find fun(name: string): string?, string? the block's id and the key, or nil and a message
---@field spell fun(id: string, key: string): string
---@field assign fun(id: string, key: string, text: string, step?: integer): true?, string?
---@field require_saving fun()
local helpers = rawget(settings, "command")

local REFUSED = 1
local WRONG_COMMAND_LINE = 2

---@alias SettingsAction fun(...: string): integer?, string? the status and message of a failure

---@type SettingsAction
local function list(name)
  local ok, message = helpers.list(name)
  if not ok then
    return WRONG_COMMAND_LINE, message
  end
end

---@param name string
---@return string? id, string key_or_message
local function find_setting(name)
  local id, key = helpers.find(name)
  if not key then
    return nil, ("'%s' is a whole block; add .KEY, or use 'list' to see its keys"):format(name)
  end
  return id, key
end

---@type SettingsAction
local function get(name)
  local id, key = find_setting(name)
  if not id then
    return WRONG_COMMAND_LINE, key
  end
  print(helpers.spell(id, key))
end

---@type SettingsAction
local function set(name, text)
  local id, key = find_setting(name)
  if not id then
    return WRONG_COMMAND_LINE, key
  end
  helpers.require_saving()
  local ok, message = helpers.assign(id, key, text)
  if not ok then
    return REFUSED, message
  end
end

---@type SettingsAction
local function reset(name)
  local id, key = helpers.find(name)
  if not id then
    return WRONG_COMMAND_LINE, key
  end
  helpers.require_saving()
  settings.reset(id, key)
end

---@type table<string, { run: SettingsAction, least: integer, most: integer, usage: string }>
local ACTIONS = {
  list = { run = list, least = 0, most = 1, usage = "list [PAGE]" },
  get = { run = get, least = 1, most = 1, usage = "get PACKAGE:BLOCK.KEY" },
  set = { run = set, least = 2, most = 2, usage = "set PACKAGE:BLOCK.KEY VALUE" },
  reset = { run = reset, least = 1, most = 1, usage = "reset PACKAGE:BLOCK[.KEY]" },
}

---@type SettingsAction
local function run(name, ...)
  local action = ACTIONS[name or "list"]
  if not action then
    return WRONG_COMMAND_LINE, ("unknown action '%s'; use list, get, set or reset"):format(name)
  end
  local words = { ... }
  if name == "set" and #words == 1 and words[1]:find "=" then
    words = { words[1]:match "^(.-)=(.*)$" } -- as --set takes it
  end
  if #words < action.least or #words > action.most then
    local advice = #words > action.most and ", with quotes around what has spaces" or ""
    return WRONG_COMMAND_LINE, ("write 'keel settings GAME %s'%s"):format(action.usage, advice)
  end
  return action.run(table.unpack(words))
end

local status, message = run(table.unpack(app.args))
if status then
  keel.log.error(message)
end
app.quit(status or 0)
