-- Radius queries of about 31 hits among 100,000 actors, into a reused list.
local crowd = require "crowd"

local RADIUS = crowd.RADIUS

return crowd.query_workload {
  title = "A radius query",
  must_reach = 4,
  aim = 10,
  keel = function(xs, ys)
    local in_radius, options, sum = keel.world.in_radius, { into = {} }, 0
    for i = 1, #xs do
      local _, count = in_radius(xs[i], ys[i], RADIUS, options)
      sum = sum + count
    end
    return sum
  end,
  peer = function(xs, ys, cells)
    local query, found, sum = crowd.query, {}, 0
    for i = 1, #xs do
      sum = sum + query(cells, xs[i], ys[i], RADIUS, found)
    end
    return sum
  end,
  second_peer = function(xs, ys, grid)
    local query, found, sum = require("ffi_grid").query, {}, 0
    for i = 1, #xs do
      sum = sum + query(grid, xs[i], ys[i], RADIUS, found)
    end
    return sum
  end,
}
