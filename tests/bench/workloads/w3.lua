-- 10,000 ticks on a private field. Keel isolates each from the others' errors; the peer does not.
local measure = require "measure"

local COUNT, FRAMES, STEP = 10000 * measure.scale, 100, 1 / 60

local function tick(self, dt)
  self.t = self.t + dt
end

local function time_a_tick(objects, advance)
  local seconds = measure.repeated(advance)
  local total = 0
  for _, object in ipairs(objects) do
    total = total + object.t
  end
  return seconds / (FRAMES * COUNT), total
end

local function run_keel()
  local Timer, objects = keel.world.component { name = "Timer" }, {}
  Timer.tick = tick
  for index = 1, COUNT do
    objects[index] = keel.world.spawn({}):add(Timer)
    objects[index].t = 0.0
  end
  local seconds, checksum = time_a_tick(objects, function()
    keel.task.wait(FRAMES * STEP)
    keel.task.defer(function() end):wait() -- until the last frame's ticks have run
  end)
  keel.app.quit()
  return seconds, checksum
end

local function run_bare_loop()
  local objects = {}
  for index = 1, COUNT do
    objects[index] = { t = 0.0, tick = tick }
  end
  return time_a_tick(objects, function()
    for _ = 1, FRAMES do
      for index = 1, #objects do
        objects[index]:tick(STEP)
      end
    end
  end)
end

return {
  title = "One of 10,000 ticks",
  must_reach = 1 / 1.4,
  aim = 1 / 1.1,
  grows = "each",
  keel = { host = "keel", flags = { "--fast" }, run = run_keel },
  peer = { host = "lua", name = "Bare loop on Lua 5.4", run = run_bare_loop },
  second_peer = { host = "luajit", name = "Bare loop on LuaJIT", run = run_bare_loop },
}
