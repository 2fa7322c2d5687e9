-- 100,000 repeating timers with periods of 60 to 159 frames, so that about 1,000 are due a frame.
local measure = require "measure"

local TIMERS, FRAMES, RATE = 100000 * measure.scale, 100, 60

-- `start(first, period, job)` adds a timer, in frames; `advance(frames)` lets them pass.
local function time_a_frame(start, advance)
  local random, woken = measure.random_source(), 0
  for _ = 1, TIMERS do
    local period = 60 + random() % 100
    start(1 + random() % period, period, function()
      woken = woken + 1
      return period
    end)
  end
  local seconds, checksum = measure.repeated(function()
    advance(FRAMES)
    return woken
  end)
  return seconds / FRAMES, checksum
end

local function run_keel()
  local task = keel.task
  local function start(first, period, job)
    task.delay(first / RATE, function()
      job()
      task.every(period / RATE, job)
    end)
  end
  local function advance(frames)
    task.wait(frames / RATE)
    task.defer(function() end):wait() -- until the last frame's timers have all run
  end
  local seconds, checksum = time_a_frame(start, advance)
  keel.app.quit()
  return seconds, checksum
end

-- While the heap's top job is due, runs it and sifts it down to its next deadline.
local function run_due_jobs(deadlines, jobs, count, now)
  while deadlines[1] <= now do
    local job = jobs[1]
    local deadline, place, child = now + job(), 1, 2
    while child <= count do
      if child < count and deadlines[child + 1] < deadlines[child] then
        child = child + 1
      end
      local earliest = deadlines[child]
      if earliest >= deadline then
        break
      end
      deadlines[place], jobs[place] = earliest, jobs[child]
      place, child = child, child + child
    end
    deadlines[place], jobs[place] = deadline, job
  end
end

local function run_binary_heap()
  local deadlines, jobs, count, now = {}, {}, 0, 0
  local function start(first, _, job)
    count = count + 1
    local place = count
    deadlines[place], jobs[place] = first, job
    while place > 1 and deadlines[math.floor(place / 2)] > first do
      local parent = math.floor(place / 2)
      deadlines[place], jobs[place] = deadlines[parent], jobs[parent]
      place = parent
    end
    deadlines[place], jobs[place] = first, job
  end
  local function advance(frames)
    for _ = 1, frames do
      now = now + 1
      run_due_jobs(deadlines, jobs, count, now)
    end
  end
  return time_a_frame(start, advance)
end

return {
  title = "A frame of 100,000 timers",
  must_reach = 3,
  aim = 4.5,
  grows = "whole",
  keel = { host = "keel", flags = { "--fast" }, run = run_keel },
  peer = { host = "luajit", name = "Binary heap on LuaJIT", run = run_binary_heap },
}
