local rooms = require "rooms"

return rooms.workload("Snapshot, travel and restore 400 rooms", function(state)
  local snapshot = keel.world.snapshot(state.rooms)
  assert(keel.world.travel("empty"):wait())
  state.rooms = keel.world.restore(snapshot)
end, function()
  keel.world.level("empty", {})
  return { rooms = rooms.spawn() }
end)
