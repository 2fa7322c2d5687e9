-- Describes the API as this checkout's source documents it.
local parse = require "tools.api.parse"
local system = require "tools.system"

local SOURCES = { { "bindings", "*.c" }, { "scripts/keel", "*.lua" } }

---@return api.Description
return function()
  local files = {}
  for _, place in ipairs(SOURCES) do
    for _, path in ipairs(system.find(place[1], place[2])) do
      table.insert(files, { path = path, source = system.read(path) })
    end
  end
  return parse(files)
end
