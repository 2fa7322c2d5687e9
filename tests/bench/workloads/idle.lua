-- A game in which nothing happens, in real time: 10,000 still actors and as many distant timers.
local crowd = require "crowd"

local COUNT, SECONDS = 10000, 3

local function run_keel()
  crowd.spawn(crowd.points(COUNT, crowd.coordinates()))
  for index = 1, COUNT do
    keel.task.delay(60 + index, error)
  end
  keel.task.wait(0.5)
  local started, used = keel.clock.now "real", os.clock()
  keel.task.wait(SECONDS)
  keel.app.quit()
  return 100 * (os.clock() - used) / (keel.clock.now "real" - started), keel.world.count()
end

return {
  title = "An idle game",
  at_most = 1,
  unit = "%.2f%% of a core",
  keel = { host = "keel", run = run_keel },
}
