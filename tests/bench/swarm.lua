-- The sides of W2 and W2s: 50,000 actors that all move, of which 1,000 look around each frame.
local crowd = require "crowd"
local measure = require "measure"

local ACTORS, QUERIES = 50000 * measure.scale, 1000 * measure.scale
local FRAMES, STEP, RADIUS = 20, 1 / 60, crowd.RADIUS

local swarm = {}

local function scatter()
  local coordinate = crowd.coordinates()
  local xs, ys = crowd.points(ACTORS, coordinate)
  local vxs, vys = crowd.points(ACTORS, function()
    return coordinate(200) - 100
  end)
  return xs, ys, vxs, vys
end

-- `advance()` moves everyone by a frame, and `look(i)` counts those around the ith.
local function time_a_frame(advance, look)
  local turn = 0
  local seconds, checksum = measure.repeated(function()
    local sum = 0
    for _ = 1, FRAMES do
      advance()
      for _ = 1, QUERIES do
        turn = turn % ACTORS + 1
        sum = sum + look(turn)
      end
    end
    return sum
  end)
  return seconds / FRAMES, checksum
end

-- `steer(actors)`, if given, runs before each frame.
function swarm.keel(steer)
  local function run()
    local xs, ys, vxs, vys = scatter()
    local actors, in_radius, options = crowd.spawn(xs, ys), keel.world.in_radius, { into = {} }
    keel.task.wait() -- from here on, one wait spans exactly one movement
    keel.world.set_velocities(actors, vxs, vys)
    local function advance()
      if steer then
        steer(actors)
      end
      keel.task.wait()
    end
    local seconds, checksum = time_a_frame(advance, function(i)
      local x, y = actors[i]:position()
      local _, count = in_radius(x, y, RADIUS, options)
      return count
    end)
    keel.app.quit()
    return seconds, checksum
  end
  return { host = "keel", flags = { "--fast" }, run = run }
end

-- Likewise, with `steer(objects)`.
function swarm.spatial_hash(steer)
  local function run()
    local xs, ys, vxs, vys = scatter()
    local cells, objects = crowd.hash(xs, ys)
    local move, query, found = crowd.move, crowd.query, {}
    for i, object in ipairs(objects) do
      object.vx, object.vy = vxs[i], vys[i]
    end
    local function advance()
      if steer then
        steer(objects)
      end
      for i = 1, ACTORS do
        local object = objects[i]
        move(cells, object, object.x + object.vx * STEP, object.y + object.vy * STEP)
      end
    end
    return time_a_frame(advance, function(i)
      return query(cells, objects[i].x, objects[i].y, RADIUS, found)
    end)
  end
  return { host = "luajit", name = "Spatial hash on LuaJIT", run = run }
end

function swarm.ffi_grid()
  local function run()
    local ffi_grid = require "ffi_grid"
    local grid, query, found = ffi_grid.new(scatter()), ffi_grid.query, {}
    local function advance()
      ffi_grid.advance(grid, STEP)
    end
    return time_a_frame(advance, function(i)
      return query(grid, grid.bodies[i].x, grid.bodies[i].y, RADIUS, found)
    end)
  end
  return { host = "luajit", name = "FFI grid on LuaJIT", aim = 1, run = run }
end

return swarm
