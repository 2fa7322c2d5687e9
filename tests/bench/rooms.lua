-- What the workloads on prefabs and saves share: rooms of five actors, with a nested prefab, a
-- reference, an override and groups.
local measure = require "measure"

local rooms = { COUNT = 400 * measure.scale }

function rooms.define()
  local world, prefab = keel.world, keel.prefab
  world.component { name = "Loot", fields = { { "items", {}, type = "table" } } }
  world.component { name = "Lock", fields = { { "key", type = "actor" } } }
  prefab.define("wall", { tags = { "Wall" } })
  prefab.define("room", {
    children = {
      wall_east = { prefab = "wall", position = { 5, 0 } },
      wall_north = { prefab = "wall", position = { 0, 5 } },
      door = { components = { Lock = { key = prefab.ref "../chest" } } },
      chest = { components = { Loot = { items = { { id = "gold", count = 1 } } } } },
    },
    groups = { open_north = { elements = { "door" }, include = { "wall_e*" } } },
  })
end

function rooms.spawn()
  local spawned = {}
  for index = 1, rooms.COUNT do
    spawned[index] = keel.world.spawn("room", {
      position = { 20 * index, 0 },
      overrides = { ["chest/Loot.items[id=gold].count"] = index },
      active = { "chest", "open_north" },
    })
  end
  return spawned
end

-- A workload whose `job` is timed, in a world where the prefabs are defined and `set_up` has run.
function rooms.workload(title, job, set_up)
  local function run()
    rooms.define()
    local given = set_up and set_up()
    local seconds = measure.repeated(function()
      job(given)
    end)
    return seconds, keel.world.count {}
  end
  return {
    title = title,
    grows = "whole",
    keel = { host = "keel", flags = { "--fast" }, run = run },
  }
end

return rooms
