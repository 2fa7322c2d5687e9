-- The programs that can run one side of a workload. Each function lays out what its program needs
-- in `folder`, which already holds workload.lua and measure.lua, and returns the command line.
local system = require "tools.system"

local KEEL = os.getenv "KEEL" or "build/release/keel"

local LOVE_CONFIGURATION = [[
function love.conf(config)
  config.identity = "bench"
  for name in ("window graphics audio sound joystick video mouse keyboard touch"):gmatch "%S+" do
    config.modules[name] = false
  end
end
]]

local LOVE_MAIN = [[
function love.run()
  %s
  return function() return 0 end
end
]]

local hosts = {}

local function plain_lua(program)
  return function(folder, _, code)
    system.write(folder .. "/main.lua", code)
    return { "env", "LUA_PATH=" .. folder .. "/?.lua", program, folder .. "/main.lua" }
  end
end

hosts.luajit = plain_lua "luajit"
hosts.lua = plain_lua "lua5.4"

-- The side's `assets` zip becomes "assets.zip" in LÖVE's save folder, where it can be mounted.
function hosts.love(folder, side, code)
  system.write(folder .. "/conf.lua", LOVE_CONFIGURATION)
  system.write(folder .. "/main.lua", LOVE_MAIN:format(code))
  if side.assets then
    system.write(os.getenv "XDG_DATA_HOME" .. "/love/bench/assets.zip", system.read(side.assets))
  end
  return { "love", folder }
end

-- A lone script; or, given an `assets` zip, a game that is that zip with the scripts added.
function hosts.keel(folder, side, code)
  local path = folder .. "/main.lua"
  if side.assets then
    path = folder .. "/game.zip"
    system.write(folder .. "/mod.ini", "name = bench\nversion = 1.0\n")
    system.write(folder .. "/init.lua", "keel.app.on_start(function()\n" .. code .. "\nend)\n")
    system.run { "cp", side.assets, path }
    system.run { "zip", "-q", "-j", "-r", path, folder, "-i", "*.lua", "*.ini" }
  else
    system.write(path, code)
  end
  local command = { KEEL, "run", path, table.unpack(side.flags or {}) }
  return side.env and { "env", side.env, table.unpack(command) } or command
end

-- A mod of an empty game, which has limits.
function hosts.mod(folder, side, code)
  system.write(folder .. "/mod.ini", "name = bench\nversion = 1.0\n")
  system.write(folder .. "/init.lua", code)
  local game = folder .. "/game/main.lua"
  system.write(game, "")
  return { KEEL, "run", game, "--mod", folder, table.unpack(side.flags or {}) }
end

-- The one test of a game, for a workload that needs clients. They run the workload's `define` too.
function hosts.test(folder, _, code)
  system.write(folder .. "/mod.ini", "name = bench\nversion = 1.0\n")
  system.write(folder .. "/init.lua", 'require("workload").define()\n')
  system.write(folder .. "/tests/bench_test.lua", "function test_it()\n" .. code .. "\nend\n")
  -- The log tells of each client that joins, so it is shown only after a failure.
  return { "sh", "-c", 'exec "$@" 2>&1', "sh", KEEL, "test", folder }
end

return hosts
