-- W1, and before each query an actor jumps to its centre, from anywhere on the square.
local crowd = require "crowd"

local RADIUS = crowd.RADIUS
local turn = 0

return crowd.query_workload {
  title = "A move, then a query",
  must_reach = 3,
  aim = 5,
  keel = function(xs, ys, actors)
    local in_radius, options, sum = keel.world.in_radius, { into = {} }, 0
    for i = 1, #xs do
      turn = turn % (#actors - 1) + 1
      actors[turn]:set_position(xs[i], ys[i])
      local _, count = in_radius(xs[i], ys[i], RADIUS, options)
      sum = sum + count
    end
    return sum
  end,
  peer = function(xs, ys, cells, objects)
    local move, query, found, sum = crowd.move, crowd.query, {}, 0
    for i = 1, #xs do
      turn = turn % (#objects - 1) + 1
      move(cells, objects[turn], xs[i], ys[i])
      sum = sum + query(cells, xs[i], ys[i], RADIUS, found)
    end
    return sum
  end,
}
