-- The Lua API as the running program has it, whatever the annotations say.
local system = require "tools.system"

-- It runs under `keel test`, the only place where keel.testing exists.
local LIST_LIVE_API = [[
local function list_members(prefix, members)
  for name, value in pairs(members) do
    local kind = type(value) == "function" and "function" or "value"
    print(("\napi %s %s.%s"):format(kind, prefix, name))
    if name == name:upper() then
      print(("\napi constant %s.%s = %q"):format(prefix, name, value))
    elseif type(value) == "table" and prefix ~= "keel" then
      list_members(prefix .. "." .. name, value)
    end
  end
end

function test_list()
  for key in pairs(package.preload) do
    local name = key:match "^keel%.(.+)"
    if name then
      assert(keel[name] == require(key), key .. " differs from what require gives")
      print("\napi module " .. name)
      list_members(name, keel[name])
    end
  end
  list_members("keel", keel)
  for class, metatable in pairs(debug.getregistry()) do
    if tostring(class):find "^keel%.%u" and rawget(metatable, "__methods") then
      print("\napi class " .. class)
      for name in pairs(metatable.__methods) do
        print(("\napi method %s:%s"):format(class, name))
      end
      for name in pairs(metatable.__properties) do
        print(("\napi property %s.%s"):format(class, name))
      end
    end
  end
end
]]

--- Iterates over each module, function, value, constant, class, method and property.
---@param keel string the program's path
---@return fun(): string, string kind_and_name
return function(keel)
  local folder <close> = system.scratch_folder()
  system.write(folder.path .. "/mod.ini", "name = api\nversion = 1.0\n")
  system.write(folder.path .. "/init.lua", "")
  system.write(folder.path .. "/tests/list_test.lua", LIST_LIVE_API)
  return system.run({ keel, "test", folder.path }):gmatch "\napi (%l+) ([^\n]+)"
end
