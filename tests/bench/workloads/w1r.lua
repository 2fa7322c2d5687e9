-- W1, and the script reads the position of each hit.
local crowd = require "crowd"

local RADIUS = crowd.RADIUS

return crowd.query_workload {
  title = "The same, reading each hit",
  must_reach = 1.5,
  aim = 4,
  keel = function(xs, ys)
    local in_radius, options, sum = keel.world.in_radius, { into = {} }, 0
    for i = 1, #xs do
      local found, count = in_radius(xs[i], ys[i], RADIUS, options)
      for hit = 1, count do
        sum = sum + found[hit]:position()
      end
    end
    return sum * 16
  end,
  peer = crowd.sum_hits,
}
