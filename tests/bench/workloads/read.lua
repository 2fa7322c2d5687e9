local rooms = require "rooms"

-- Without --fast, the frames in which it waits for the disk take next to no processor time.
local workload = rooms.workload("Read a save of 400 rooms", function()
  assert(keel.save.read("bench"):wait())
end, function()
  rooms.spawn()
  assert(keel.save.write("bench"):wait())
end)
workload.keel.flags = nil
return workload
