-- The test that soak_test.lua puts into a copy of the example game. It plays in laps, and prints the
-- use of memory after each. The module `soak_plan` says where the copy is, and how long to play.
local Hero = require "hero"
local lu = require "luaunit"
local map = require "map"
local options = require "options"
local plan = require "soak_plan"
local clock, testing, world = keel.clock, keel.testing, keel.world

local SCRIPTS = { "game/slime.lua", "game/scenery.lua", "game/room.lua", "bats/init.lua" }
local LEGS = 3 -- of walking, in a lap

world.level("even", { prefab = "torch", assets = { "assets/rooms/*.json" } })
world.level("odd", { prefab = "chest", assets = { "assets/sprites/*.png" } })

local function walk()
  testing.advance(plan.lap_seconds / LEGS)
  lu.assertTrue(#testing.drawn() > 0)
end

local function reload(friend, lap)
  for _, script in ipairs(SCRIPTS) do
    local file <close> = assert(io.open(plan.folder .. "/" .. script, "r+"))
    local source = file:read("a"):gsub("%-%- lap %d+\n$", "")
    file:seek "set"
    file:write(source, ("-- lap %06d\n"):format(lap))
  end
  friend:eval "keel.task.spawn(keel.testing.reload)"
  lu.assertEquals({ testing.reload() }, { #SCRIPTS, 0 })
end

-- The game's streamer expects its rooms to stay, so they come along, and nobody walks meanwhile.
local function travel_and_save(lap)
  clock.set_paused(true)
  testing.advance(0.3) -- for the friend's last moves to arrive
  for _, name in ipairs { "Room", "Hero" } do
    for _, actor in ipairs(world.in_radius(0, 0, 1e9, { component = name })) do
      actor:set_persistent(true)
    end
  end
  assert(world.travel(lap % 2 == 0 and "even" or "odd"):wait())
  assert(keel.save.write("soak"):wait())
  assert(keel.save.read("soak"):wait())
  clock.set_paused(false)
end

local function reload_mod()
  assert(keel.mods.unload "visitor")
  assert(keel.mods.load(plan.folder .. "/visitor"))
end

-- Also runs on the client.
local function measure()
  keel.messages.send "Soak.Collect"
  collectgarbage()
  collectgarbage()
  local figures = { shared = keel.profile.shared_memory() }
  for _, package in ipairs(keel.profile.packages()) do
    figures[package.name .. ".lua"] = package.lua_memory
    figures[package.name .. ".core"] = package.core_memory
  end
  return figures
end

local function resident_bytes()
  local status <close> = io.open "/proc/self/status"
  return status and status:read("a"):match "VmRSS:%s*(%d+)" * 1024
end

local function report(side, figures)
  for name, bytes in pairs(figures) do
    print(("memory %s.%s %d"):format(side, name, bytes))
  end
end

function test_play()
  map.ROOMS_REMEMBERED = plan.rooms_remembered or map.ROOMS_REMEMBERED
  options.exploring.speed = plan.speed or options.exploring.speed
  local friend = testing.client("friend", { latency = 0.05, loss = 0.02 })
  testing.start()
  keel.loading.wait()
  Hero.begin_tour()
  friend:eval 'require("hero").begin_tour()'
  friend:eval "keel.app.quit = function() end" -- the game would end with its connection
  for lap = 1, plan.laps do
    walk()
    reload(friend, lap)
    travel_and_save(lap)
    walk()
    report("client", friend:eval(measure))
    lu.assertNil(friend.reason)
    friend:received() -- which the test would otherwise keep
    friend:disconnect()
    reload_mod()
    walk()
    report("server", measure())
    report("process", { resident = plan.has_true_size and resident_bytes() or nil })
    friend:reconnect()
  end
  local x, y = Hero.mine():position()
  print(("walked %d tiles"):format(math.floor(math.abs(x) + math.abs(y))))
end
