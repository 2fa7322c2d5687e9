local lu = require "luaunit"
local refusal = require "refusal"
local clock, net, testing, world = keel.clock, keel.net, keel.testing, keel.world

local BAD_LINK = { latency = 0.15, jitter = 0.05, loss = 0.3 }

local function describe(actor)
  return {
    { actor:local_position() },
    { actor:rotation() },
    { actor:scale() },
    { actor:velocity() },
  }
end

local function x_of(actor)
  return (actor:position())
end

local function spawn(options)
  options = options or {}
  options.always_relevant = true
  local actor = world.spawn { net = options }
  testing.advance(options.owner and 1 or 0.25)
  return actor
end

local function spawn_steered(client, max_speed)
  return spawn { owner = client.player, movement = "owner", max_speed = max_speed }
end

local function walk(client, actor, frames, stride)
  for _ = 1, frames do
    client:eval(function(own, dx)
      own:move(dx, 0)
    end, actor, stride)
    testing.step()
  end
end

function test_motion_ends_exactly_at_the_servers_values()
  local client = testing.client("ada", BAD_LINK)
  local actor = spawn()
  actor:set_velocity(1 / 3, math.pi, -0.1)
  for frame = 1, 40 do
    actor:set_rotation(frame / 7, 0.1, -0.2)
    actor:set_scale(1 + frame / 9, 2, 0.3)
    testing.step()
  end
  actor:set_velocity(0, 0, 0)
  testing.advance(3)
  lu.assertEquals(client:eval(describe, actor), describe(actor))
end

function test_motion_is_shown_evenly_and_a_little_late()
  local client = testing.client("ada", { latency = 0.05 })
  local actor = spawn()
  actor:set_velocity(60, 0)
  testing.advance(0.5)
  local before = client:eval(x_of, actor)
  for _ = 1, 30 do
    testing.step()
    local x = client:eval(x_of, actor)
    lu.assertAlmostEquals(x - before, 1, 0.1)
    lu.assertAlmostEquals(x_of(actor) - x, 9, 2.5)
    before = x
  end
end

function test_a_teleport_passes_no_place_between()
  local client = testing.client "ada"
  local actor = spawn()
  for _, speed in ipairs { 0, 6 } do
    actor:set_velocity(speed, 0)
    testing.advance(0.3)
    local from = x_of(actor)
    actor:move(1000, 0)
    for _ = 1, 20 do
      testing.step()
      local way = client:eval(x_of, actor) - from
      lu.assertTrue(way < 5 or way > 995, way)
    end
    lu.assertAlmostEquals(client:eval(x_of, actor), x_of(actor), 1)
  end
end

function test_a_child_rides_along_at_no_cost()
  local client = testing.client "ada"
  local parent = spawn()
  -- From here on, positions and frames take the same number of bytes in both rides.
  parent:set_position(100, 0)
  testing.advance(3)
  local function bytes_of_a_ride()
    client:received()
    parent:set_velocity(5, 0)
    testing.advance(1)
    parent:set_velocity(0, 0)
    testing.advance(0.5)
    return #client:received()
  end
  local alone = bytes_of_a_ride()
  lu.assertTrue(alone < 700, alone)
  local child = spawn()
  child:attach(parent)
  child:set_local_position(0.1, 0.2)
  testing.advance(0.5)
  lu.assertAlmostEquals(bytes_of_a_ride(), alone, 60)
  lu.assertEquals(client:eval(describe, child), describe(child))
  lu.assertEquals(client:eval(x_of, child), x_of(child))
end

function test_an_actor_follows_a_parent_that_the_client_lacks()
  local client = testing.client "ada"
  local parent, child = world.spawn { position = { 3, 0 } }, spawn()
  child:attach(parent)
  testing.advance(0.3)
  parent:move(4.1, 0)
  testing.advance(0.5)
  lu.assertEquals(client:eval(x_of, child), x_of(child))
end

function test_an_owner_moves_at_once_and_the_others_follow()
  local ada, bob = testing.client("ada", BAD_LINK), testing.client "bob"
  local actor = spawn_steered(ada, 6)
  testing.advance(2)
  local x = 0
  for _ = 1, 90 do
    walk(ada, actor, 1, 0.1)
    x = x + 0.1
    lu.assertEquals(ada:eval(x_of, actor), x)
  end
  testing.advance(3)
  lu.assertEquals({ x_of(actor), ada:eval(x_of, actor), bob:eval(x_of, actor) }, { x, x, x })
end

function test_an_owners_velocity_is_not_counted_twice()
  local ada = testing.client "ada"
  local actor = spawn_steered(ada, 6)
  ada:eval("(...):set_velocity(6, 0)", actor)
  testing.advance(2)
  lu.assertAlmostEquals(ada:eval(x_of, actor), 12, 0.11)
  lu.assertAlmostEquals(x_of(actor), 12, 0.25)
  ada:cut()
  testing.advance(0.2)
  lu.assertEquals({ actor:velocity() }, { 0, 0, 0 })
end

function test_an_owner_who_is_too_fast_is_corrected()
  local ada = testing.client("ada", { latency = 0.05 })
  local actor = spawn_steered(ada, 10)
  walk(ada, actor, 60, 100)
  testing.advance(1)
  lu.assertTrue(x_of(actor) > 5 and x_of(actor) < 18, x_of(actor))
  lu.assertEquals(ada:eval(describe, actor), describe(actor))
  ada:eval("(...):set_scale(9, 9, 9)", actor)
  testing.advance(0.5)
  lu.assertEquals({ ada:eval("return (...):scale()", actor) }, { 1, 1, 1 })
end

function test_the_server_may_move_an_owners_actor()
  local ada = testing.client("ada", { latency = 0.1 })
  local actor = spawn_steered(ada)
  walk(ada, actor, 20, 0.5)
  actor:set_position(-100, 0)
  walk(ada, actor, 20, 0.5)
  testing.advance(1)
  lu.assertAlmostEquals(x_of(actor), -93, 1.6)
  lu.assertEquals(ada:eval(x_of, actor), x_of(actor))
end

function test_only_the_present_owner_steers()
  local ada, bob = testing.client("ada", { latency = 0.1 }), testing.client "bob"
  local actor, plain = spawn_steered(ada), spawn { owner = ada.player }
  walk(bob, actor, 5, 1)
  walk(ada, plain, 5, 1)
  testing.advance(0.5)
  lu.assertEquals({ x_of(actor), x_of(plain) }, { 0, 0 })
  walk(ada, actor, 3, 1)
  actor:set_owner(bob.player)
  testing.advance(0.5)
  lu.assertEquals({ x_of(actor), ada:eval(x_of, actor), bob:eval(x_of, actor) }, { 0, 0, 0 })
  walk(bob, actor, 5, 1)
  testing.advance(0.6)
  lu.assertEquals({ x_of(actor), ada:eval(x_of, actor) }, { 5, 5 })
end

function test_an_owner_may_steer_a_crowd()
  local ada = testing.client "ada"
  local crowd = {}
  for i = 1, 150 do
    crowd[i] = world.spawn { net = { owner = ada.player, movement = "owner" } }
  end
  testing.advance(0.2)
  local function set_speeds(actors, speed)
    for _, actor in ipairs(actors) do
      actor:set_velocity(speed, 0)
    end
  end
  ada:eval(set_speeds, crowd, 1)
  testing.advance(1)
  ada:eval(set_speeds, crowd, 0)
  testing.advance(0.3)
  for _, actor in ipairs(crowd) do
    lu.assertAlmostEquals(x_of(actor), 1, 1e-9)
  end
end

function test_a_client_may_not_send_what_only_a_server_does()
  for _, kind in ipairs { 48, 49, 50, 51, 52, 64, 65, 66, 67, 68, 69 } do
    local client = testing.client("client" .. kind)
    client:send(string.char(kind, 9))
    testing.step(5)
    lu.assertIsString(client.reason, kind)
  end
end

local function server_time()
  return keel.clock.now "server"
end

function test_server_time_is_the_same_everywhere()
  testing.advance(3)
  lu.assertEquals(clock.now "server", clock.now())
  local client = testing.client("ada", BAD_LINK)
  testing.advance(3)
  local before = client:eval(server_time)
  for frame = 1, 120 do
    clock.set_scale(frame < 30 and 1 or 0.5)
    testing.step()
    local now = client:eval(server_time)
    lu.assertTrue(now >= before)
    before = now
  end
  testing.advance(2)
  lu.assertAlmostEquals(client:eval(server_time), clock.now(), 0.06)
  lu.assertTrue(client:eval "return keel.clock.now()" < clock.now() - 2)
end

function test_the_smoothing_of_server_time_can_be_set()
  lu.assertEquals({ net.snap_threshold, net.smoothing_speed }, { 0.5, 2 })
  refusal("snap_threshold", function()
    net.snap_threshold = -1
  end)
  local client = testing.client "ada"
  client:eval "keel.net.snap_threshold, keel.net.smoothing_speed = 100, 0"
  client:freeze()
  testing.advance(2)
  client:freeze(false)
  testing.advance(2)
  lu.assertAlmostEquals(clock.now() - client:eval(server_time), 2, 0.1)
  client:eval "keel.net.snap_threshold = 1"
  testing.step(2)
  lu.assertAlmostEquals(client:eval(server_time), clock.now(), 0.05)
end

function test_the_servers_pace_holds_until_the_client_leaves()
  local client = testing.client "ada"
  local function passed()
    testing.step(3)
    local before = client:eval "return keel.clock.now()"
    testing.advance(0.5)
    return client:eval "return keel.clock.now()" - before
  end
  client:eval "keel.clock.set_scale(4)"
  lu.assertAlmostEquals(passed(), 0.5, 1e-6)
  clock.set_scale(2)
  lu.assertAlmostEquals(passed(), 1, 1e-6)
  clock.set_paused(true)
  lu.assertEquals(passed(), 0)
  client:disconnect()
  lu.assertAlmostEquals(passed(), 2, 1e-6)
end
