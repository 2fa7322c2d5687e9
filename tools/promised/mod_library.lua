-- The part of Lua's standard library that a mod is given, as a running one sees it.
local system = require "tools.system"

-- Only some builds of Lua 5.4 have these, so Keel cannot promise them.
local DEPRECATED_MATH = " atan2 cosh frexp ldexp log10 pow sinh tanh "

local LIST_GLOBALS = [[
for name, value in pairs(_G) do
  print(name)
  if type(value) == "table" and name ~= "_G" and name ~= "keel" then
    for member in pairs(value) do
      print(name .. "." .. member)
    end
  end
end
]]

---@param keel string the program's path
---@param add fun(format: string, ...: any)
return function(keel, add)
  local scratch <close> = system.scratch_folder()
  local folder = scratch.path
  system.write(folder .. "/game.lua", "")
  system.write(folder .. "/lister/mod.ini", "name = lister\nversion = 1\n")
  system.write(folder .. "/lister/init.lua", LIST_GLOBALS)
  local game, mod = folder .. "/game.lua", folder .. "/lister"
  for name in system.run({ keel, "run", game, "--mod", mod, "--user-dir", folder }):gmatch "%S+" do
    local in_math = name:match "^math%.(.+)"
    if not (in_math and DEPRECATED_MATH:find(" " .. in_math .. " ", 1, true)) then
      add("%s", name)
    end
  end
end
