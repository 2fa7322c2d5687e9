-- A million moving actors without components: the memory that they take, and the longest frame.
local crowd = require "crowd"

local ACTORS, FRAMES = 1000000, 60

local function peak_bytes()
  local file = assert(io.open "/proc/self/status")
  local kibibytes = file:read("*a"):match "VmHWM:%s*(%d+)"
  file:close()
  return tonumber(kibibytes) * 1024
end

local function run_keel()
  local coordinate = crowd.coordinates()
  for i = 1, ACTORS do
    local actor = keel.world.spawn { position = { coordinate(), coordinate() } }
    actor:set_velocity(coordinate(200) - 100, coordinate(200) - 100)
    if i % 10000 == 0 then
      keel.task.wait()
    end
  end
  local longest = 0
  for _ = 1, FRAMES do
    local started = os.clock()
    keel.task.wait()
    longest = math.max(longest, os.clock() - started)
  end
  keel.app.quit()
  return peak_bytes() / ACTORS, keel.world.count(), longest
end

return {
  title = "An actor among a million",
  at_most = 256,
  unit = "%.0f bytes",
  keel = { host = "keel", flags = { "--fast" }, run = run_keel },
}
