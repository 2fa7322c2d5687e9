-- What both sides of a workload share. It runs on Keel, Lua 5.4, LuaJIT and LÖVE alike.
local measure = {}

local RUNS = 7

-- A workload that `grows` multiplies its size by this. The harness changes it in a side's copy.
measure.scale = 1

-- Park-Miller, from seed 1. Products stay below 2^53, so every Lua draws the same numbers.
function measure.random_source()
  local state = 1
  return function()
    state = state * 48271 % 2147483647
    return state
  end
end

-- Sorts `values`.
function measure.median(values)
  table.sort(values)
  return (values[math.ceil(#values / 2)] + values[math.floor(#values / 2) + 1]) / 2
end

-- Calls `work` once to warm up and then seven times. Returns the median of the seconds that a call
-- took, and the last call's result. `rest`, if given, is called between two and is not timed.
function measure.repeated(work, rest)
  local times, result = {}, work()
  for run = 1, RUNS do
    if rest then
      rest()
    end
    local started = os.clock()
    result = work()
    times[run] = os.clock() - started
  end
  return measure.median(times), result
end

-- Prints the line that the harness reads. Times are in seconds. The last two are optional.
function measure.report(seconds, checksum, longest_frame, bytes_a_second)
  local line = "result %.9g %.0f %.9g %.0f"
  print(line:format(seconds, checksum, longest_frame or 0, bytes_a_second or 0))
end

return measure
