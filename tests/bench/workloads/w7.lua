-- The worst frame with 100 MiB of small tables alive. Each frame makes 5,000 more, of which 500
-- replace live ones.
local measure = require "measure"

local CHUNKS, FRAMES = 872 * measure.scale, 1500 * measure.scale

local function run(end_frame)
  local random, live = measure.random_source(), {}
  for index = 1, CHUNKS do
    local chunk = {}
    for i = 1, 1000 do
      chunk[i] = { x = i, y = i }
    end
    live[index] = chunk
  end
  collectgarbage()
  end_frame()

  local worst, checksum = 0, 0
  for frame = 1, FRAMES do
    local started = os.clock()
    for i = 1, 5000 do
      local made = { x = i, y = frame }
      if i % 10 == 0 then
        local chunk, slot = live[1 + random() % CHUNKS], 1 + random() % 1000
        checksum = checksum + chunk[slot].y
        chunk[slot] = made
      end
    end
    end_frame()
    worst = math.max(worst, os.clock() - started)
  end
  return worst, checksum, worst
end

local function run_keel()
  local worst, checksum, longest_frame = run(keel.task.wait)
  keel.app.quit()
  return worst, checksum, longest_frame
end

-- The mode of an embedded Lua. The `lua` program starts in the generational one.
local function run_lua()
  collectgarbage "incremental"
  return run(function() end)
end

return {
  title = "The worst frame with 100 MiB live",
  must_reach = 10,
  aim = 17,
  grows = "whole",
  keel = { host = "keel", flags = { "--fast" }, run = run_keel },
  peer = { host = "lua", name = "Lua 5.4's own collector", run = run_lua },
}
