-- Both the patches and the rooms that they do not concern grow in number.
local measure = require "measure"
local rooms = require "rooms"

local PREFABS = 200 * measure.scale

return rooms.workload("Patch 200 prefabs among 400 rooms", function()
  for index = 1, PREFABS do
    keel.prefab.patch("prop" .. index, { tags = { "Patched" } }):release()
  end
end, function()
  rooms.spawn()
  for index = 1, PREFABS do
    keel.prefab.define("prop" .. index, { components = { Loot = {} } })
    keel.world.spawn("prop" .. index)
  end
end)
