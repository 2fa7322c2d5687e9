local lu = require "luaunit"

-- Asserts that `call(...)` raises with these words, at the line that calls it, or, if it is a Lua
-- function, at its first line.
return function(words, call, ...)
  local line
  local ok, message = pcall(function(...)
    line = debug.getinfo(1, "l").currentline + 1
    call(...)
  end, ...)
  lu.assertFalse(ok, words)
  local source = type(call) == "function" and debug.getinfo(call, "S")
  local is_script = source and source.what == "Lua"
  local place = is_script and "_test.lua:" .. source.linedefined + 1 or "refusal.lua:" .. line
  lu.assertStrContains(message, place .. ":")
  lu.assertStrContains(message, words)
end
