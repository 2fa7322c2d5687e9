-- Usage: lua5.4 tools/promise.lua KEEL
-- Adds what is new in the public API to its list. Fails if something on the list has gone.
local list = require "tools.promised.list"
local system = require "tools.system"

local text = system.read(list.PATH)
local promised, current = list.parse(text), list.current(arg[1])
system.write(list.PATH, list.extend(text, current))
print(("Added %d entries to %s."):format(#list.without(current, promised), list.PATH))

local gone = list.without(promised, current)
if #gone > 0 then
  io.stderr:write("These are promised, so bring them back:\n", table.concat(gone, "\n"), "\n")
  os.exit(false)
end
