local rooms = require "rooms"

return rooms.workload("Spawn and destroy 1,000 rooms", function()
  for _, room in ipairs(rooms.spawn()) do
    room:destroy()
  end
end)
