local lu = require "luaunit"
local prefab, testing, world = keel.prefab, keel.testing, keel.world

local function disc(x, recipe)
  recipe = recipe or {}
  recipe.position, recipe.shape = { x, 0 }, { circle = 1 }
  return world.spawn(recipe)
end

-- Gives the type, and a function that steps a frame and gives what was heard: "+id" or "-id".
local function sensor()
  local Sensor, heard = world.component { name = "Sensor" }, {}
  function Sensor.on_overlap(_, other)
    table.insert(heard, "+" .. other.id)
  end
  function Sensor.on_overlap_end(_, other)
    table.insert(heard, "-" .. other.id)
  end
  return Sensor, function()
    heard = {}
    testing.step()
    return heard
  end
end

TestOverlaps = {}

function TestOverlaps.test_bad_shapes_are_refused()
  for _, shape in ipairs {
    { circle = -1 },
    { circle = 0 / 0 },
    { circle = math.huge },
    { circle = "1" },
    { box = { 1 } },
    { box = { 1, -1 } },
    { box = { 1, 2, 3 } },
    { box = 1 },
    { circle = 1, box = { 1, 1 } },
    { square = 1 },
    true,
  } do
    lu.assertErrorMsgContains("shape", world.spawn, { shape = shape })
    lu.assertErrorMsgContains("shape", prefab.define, "bad", { shape = shape })
  end
  lu.assertErrorMsgContains("true or false", world.spawn, { solid = 1 })
  lu.assertEquals(world.count(), 0)
end

function TestOverlaps.test_shapes_come_from_prefabs_and_survive_snapshots()
  prefab.define("post", { shape = { circle = 1 }, children = { top = { shape = { circle = 2 } } } })
  local post = world.spawn("post", { shape = false })
  local wall = world.spawn { shape = { box = { 8, 1 } }, solid = true }
  local snapshot = world.snapshot { post, wall }
  post:destroy()
  wall:destroy()
  post, wall = table.unpack(world.restore(snapshot))
  lu.assertEquals(wall:overlaps(), { post:child "top" })
  lu.assertEquals(disc(4.5):overlaps(), { wall })
  lu.assertStrContains(keel.json.encode(world.snapshot { wall }), '"solid":true')
end

function TestOverlaps.test_the_list_is_filtered_and_oldest_first()
  local Sensor = sensor()
  local gone, old = disc(9), disc(1, { tags = { "A.B" } })
  gone:destroy()
  local young, actor, into = disc(-1), disc(0), { 1, 2, 3 }
  disc(2)
  young:add(Sensor)
  lu.assertEquals({ actor:overlaps() }, { { old, young }, 2 })
  lu.assertEquals(actor:overlaps { component = Sensor }, { young })
  lu.assertEquals(actor:overlaps { tag = "None" }, {})
  lu.assertIs(actor:overlaps { tag = "A", into = into }, into)
  lu.assertEquals(into, { old })
  lu.assertEquals(world.spawn({}):overlaps(), {})
  lu.assertErrorMsgContains("tags", actor.overlaps, actor, { tags = "A" })
end

function TestOverlaps.test_each_begin_has_one_end()
  local Sensor, step = sensor()
  local actor = disc(0)
  actor:add(Sensor)
  prefab.define("holder", { children = { part = { shape = { circle = 1 } } } })
  for _, part in ipairs {
    function(other)
      other:set_position(2, 0)
    end,
    function(other)
      other:destroy()
    end,
    function(other)
      other:set_collision(false)
    end,
    function(other)
      other:parent():set_active {}
    end,
    function()
      actor:set_collision(false)
    end,
  } do
    local other = world.spawn("holder"):child "part"
    lu.assertEquals(step(), { "+" .. other.id })
    lu.assertEquals(step(), {})
    part(other)
    lu.assertEquals(step(), { "-" .. other.id })
    lu.assertEquals(step(), {})
  end
end

function TestOverlaps.test_callbacks_follow_movement_and_wait_out_a_pause()
  local Sensor, step = sensor()
  disc(0):add(Sensor)
  local mover = disc(2.5, { velocity = { -60, 0 } })
  lu.assertEquals(step(), { "+" .. mover.id })
  keel.clock.set_paused(true)
  local other = disc(0)
  mover:destroy()
  lu.assertEquals(step(), {})
  keel.clock.set_paused(false)
  lu.assertEquals(step(), { "-" .. mover.id, "+" .. other.id })
end

function TestOverlaps.test_a_callback_may_destroy_anything()
  local Sensor, step = sensor()
  local Bomb = world.component { name = "Bomb" }
  function Bomb:on_overlap()
    for _, other in ipairs(self.actor:overlaps { tag = "Frail" }) do
      other:destroy()
    end
    self.actor:destroy()
  end
  local early, bomb, late, frail = disc(-1.5), disc(0), disc(1.5), disc(1, { tags = { "Frail" } })
  bomb:add(Bomb)
  for _, actor in ipairs { early, late, frail } do
    actor:add(Sensor)
  end
  lu.assertEquals(step(), { "+" .. bomb.id })
  lu.assertEquals(step(), { "-" .. bomb.id })
  lu.assertEquals(world.count(), 2)
end

function TestOverlaps.test_the_debugger_draws_shapes()
  world.spawn { shape = { circle = 37 } }
  world.spawn { shape = { box = { 41, 43 } }, solid = true }
  world.spawn { shape = { circle = 1e9 } }
  for _, key in ipairs { "f3", "f4" } do
    testing.key(key)
    testing.step()
  end
  local found = 0
  for _, command in ipairs(testing.drawn()) do
    if command.radius == 37 or command.width == 41 and command.height == 43 then
      found = found + 1
    end
  end
  lu.assertEquals(found, 2)
end

function TestOverlaps.test_the_debugger_draws_paths()
  keel.tilemap.new({ name = "map", size = 10, solid = { 1 } }):path(0, 0, 7, 0)
  for _, key in ipairs { "f3", "f4" } do
    testing.key(key)
    testing.step()
  end
  local lengths = {}
  for _, command in ipairs(testing.drawn()) do
    if command.kind == "line" and command.width == 2 then
      table.insert(lengths, command.x2 - command.x)
    end
  end
  lu.assertEquals(lengths, { 70 })
end
