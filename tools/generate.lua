-- Usage: lua5.4 tools/generate.lua stubs FOLDER
--        lua5.4 tools/generate.lua reference FILE
--        lua5.4 tools/generate.lua help FILE
local describe_api = require "tools.api.sources"
local help = require "tools.api.help"
local reference = require "tools.api.reference"
local stubs = require "tools.api.stubs"
local system = require "tools.system"

local kind, output = arg[1], arg[2]
local parsed, api = pcall(describe_api)
if not parsed then
  io.stderr:write(tostring(api), "\n")
  os.exit(false)
end

if kind == "stubs" then
  for path, text in pairs(stubs(api)) do
    system.write(output .. "/" .. path, text)
  end
elseif kind == "help" then
  -- Left alone if it is the same, since the program is linked again whenever it is written.
  local pages = help(api)
  if not system.exists(output) or system.read(output) ~= pages then
    system.write(output, pages)
  end
else
  system.write(output, reference(api))
end
