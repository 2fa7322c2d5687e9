-- Only the call is timed, since the rest of a write is a worker's.
local measure = require "measure"
local rooms = require "rooms"

local function run()
  rooms.define()
  rooms.spawn()
  local times = {}
  for index = 1, 7 do
    local started = os.clock()
    local write = keel.save.write "bench"
    times[index] = os.clock() - started
    assert(write:wait())
  end
  return measure.median(times), keel.world.count {}
end

return {
  title = "Save 400 rooms",
  grows = "whole",
  keel = { host = "keel", flags = { "--fast" }, run = run },
}
