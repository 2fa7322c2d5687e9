-- W2, and the script gives every actor a quarter turn each frame.
local swarm = require "swarm"

return {
  title = "The same, steered by a script",
  grows = "whole",
  keel = swarm.keel(function(actors)
    for i = 1, #actors do
      local actor = actors[i]
      local vx, vy = actor:velocity()
      actor:set_velocity(-vy, vx)
    end
  end),
  peer = swarm.spatial_hash(function(objects)
    for i = 1, #objects do
      local object = objects[i]
      object.vx, object.vy = -object.vy, object.vx
    end
  end),
}
