-- The start of an empty script, whose user folder has mods that each require the one before.
local INIT = [[
local greeting = require "greeting"
keel.app.on_start(function() greeting(%d) end)
]]

return function(count)
  local folder = "build/bench/user_with_" .. count
  return {
    title = ("Start with %d mods"):format(count),
    keel = { host = "keel", flags = { "--user-dir", folder } },
    prepare = function(system)
      for index = 1, count do
        local mod = ("%s/mods/mod_%d/"):format(folder, index)
        local before = index > 1 and "mod_" .. index - 1 or "main"
        local manifest = "name = mod_%d\nversion = 1.0\ndepends = %s >= 0, ? absent\n"
        system.write(mod .. "mod.ini", manifest:format(index, before))
        system.write(mod .. "init.lua", INIT:format(index))
        system.write(mod .. "greeting.lua", 'return function(name) return "hello " .. name end\n')
      end
    end,
  }
end
