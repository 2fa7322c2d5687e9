-- What a program that is already linked needs of libkeel.so: its name and its symbols.
local system = require "tools.system"

---@param library string its path
---@param add fun(format: string, ...: any)
return function(library, add)
  add("soname %s", system.run({ "objdump", "-p", library }):match "SONAME%s+(%S+)")
  for name in system.run({ "nm", "--dynamic", "--defined-only", library }):gmatch "%x+ %a (%S+)" do
    add("%s", name)
  end
end
