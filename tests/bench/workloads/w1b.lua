-- W1r, with the positions of all hits read in one call.
local crowd = require "crowd"

local RADIUS = crowd.RADIUS

return crowd.query_workload {
  title = "The same, reading hits in bulk",
  aim = 4,
  keel = function(xs, ys)
    local in_radius, positions = keel.world.in_radius, keel.world.positions
    local options, hit_xs, hit_ys, sum = { into = {} }, {}, {}, 0
    for i = 1, #xs do
      local found = in_radius(xs[i], ys[i], RADIUS, options)
      for hit = 1, positions(found, hit_xs, hit_ys) do
        sum = sum + hit_xs[hit]
      end
    end
    return sum * 16
  end,
  peer = crowd.sum_hits,
}
