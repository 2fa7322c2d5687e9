-- 50,000 actors that all move, of which 1,000 look around them each frame.
local swarm = require "swarm"

return {
  title = "A frame of 50,000 movers",
  must_reach = 3,
  aim = 6,
  grows = "whole",
  keel = swarm.keel(),
  peer = swarm.spatial_hash(),
  second_peer = swarm.ffi_grid(),
}
