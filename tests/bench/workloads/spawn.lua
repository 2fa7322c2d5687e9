local rooms = require "rooms"

return rooms.workload("Spawn and destroy 400 rooms", function()
  for _, room in ipairs(rooms.spawn()) do
    room:destroy()
  end
end)
