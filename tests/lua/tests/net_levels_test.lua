local lu = require "luaunit"
local prefab, save, testing, tilemap, world =
  keel.prefab, keel.save, keel.testing, keel.tilemap, keel.world

-- Clients run this too, and each has its own `events`.
_G.events = {}
local Witness = world.component { name = "Witness", fields = { { "label", "" } } }
function Witness:begin_play()
  table.insert(_G.events, "begin " .. self.label)
end
function Witness:end_play(reason)
  table.insert(_G.events, ("end %s %s"):format(self.label, reason))
end
for name, assets in pairs { cave = false, lake = { "mod.ini" } } do
  prefab.define(name, {
    components = { Witness = { label = name } },
    children = {
      door = {
        position = { 2, 3 },
        net = { always_relevant = true },
        components = { Witness = { label = name .. " door" } },
      },
    },
  })
  world.level(name, { prefab = name, assets = assets or nil })
end

local function take_events()
  local taken = _G.events
  _G.events = {}
  return taken
end

local function level_and_count()
  return keel.world.current_level(), keel.world.count()
end

local function travel(name)
  lu.assertTrue(world.travel(name):wait())
  testing.advance(0.5)
end

function test_clients_follow_a_travel()
  local client = testing.client("ada", { latency = 0.05 })
  local hero = world.spawn { net = { owner = client.player } }
  hero:set_persistent(true)
  travel "cave"
  lu.assertEquals(client:eval(take_events), { "begin cave", "begin cave door" })
  client:eval("hero = ...", hero)
  travel "lake"
  lu.assertEquals(
    client:eval(take_events),
    { "end cave door travel", "end cave travel", "begin lake", "begin lake door" }
  )
  lu.assertEquals({ client:eval(level_and_count) }, { world.current_level(), 3 })
  lu.assertTrue(client:eval "return hero:is_valid() and not keel.loading.has_holds()")
  lu.assertNil(client.reason)
end

function test_what_happens_while_a_client_loads_is_not_lost()
  local client = testing.client("ada", { latency = 0.1 })
  local function spawn_dormant()
    return world.spawn { net = { dormancy = "all" } }
  end
  local old = spawn_dormant()
  old:set_persistent(true)
  testing.advance(0.3)
  lu.assertTrue(world.travel("lake"):wait())
  testing.step(2)
  local new = spawn_dormant()
  old:set_position(7, 0)
  old:flush_dormancy()
  testing.advance(0.6)
  lu.assertEquals(client:eval("return (...):position()", old), 7)
  lu.assertTrue(client:eval("return ... ~= nil", new))
end

function test_a_late_joiner_has_the_level_when_the_join_ends()
  travel "lake"
  local client = testing.client("ada", { latency = 0.1, loss = 0.3 })
  lu.assertEquals(client:eval(take_events), { "begin lake", "begin lake door" })
  lu.assertEquals({ client:eval(level_and_count) }, { level_and_count() })
end

function test_the_last_of_quick_travels_wins()
  local client = testing.client("ada", { latency = 0.1, loss = 0.3 })
  for _, name in ipairs { "lake", "cave", "lake", "lake" } do
    lu.assertTrue(world.travel(name):wait())
  end
  testing.advance(4)
  lu.assertEquals({ client:eval(level_and_count) }, { level_and_count() })
end

function test_a_level_with_net_is_not_built_twice()
  local function define()
    keel.prefab.define("raft", { net = { always_relevant = true }, children = { mast = {} } })
    keel.world.level("raft", { prefab = "raft" })
  end
  define()
  local client = testing.client("ada", { setup = define })
  travel "raft"
  lu.assertEquals({ client:eval(level_and_count) }, { world.current_level(), 2 })
end

function test_a_client_that_lacks_the_level_leaves_with_the_reason()
  local client = testing.client "ada"
  world.level "secret"
  travel "secret"
  lu.assertStrContains(client.reason, "cannot follow to the server's level: no level")
end

function test_a_client_cannot_travel_or_read()
  local client = testing.client "ada"
  client:eval(function()
    keel.task.spawn(function()
      _G.results = { select(2, keel.world.travel("cave"):wait()) }
      _G.results[2] = select(2, keel.save.read("slot"):wait())
    end)
  end)
  testing.step(3)
  local results = client:eval "return results"
  lu.assertStrContains(results[1], "a client cannot travel")
  lu.assertStrContains(results[2], "a client cannot read a save")
end

local function tiles_of(name)
  local map, tiles = keel.tilemap.find(name), {}
  for y = -70, 70, 7 do
    for x = -70, 70, 7 do
      tiles[#tiles + 1] = map:get(x, y)
    end
  end
  return table.concat(tiles, " ")
end

function test_clients_follow_a_read()
  local client = testing.client "ada"
  local map = tilemap.new { name = "ground", size = 1 }
  map:fill(0, 0, 20, 20, 5)
  travel "cave"
  lu.assertTrue(save.write("slot"):wait())
  map:fill(-70, -70, 10, 10, 6)
  travel "lake"
  testing.advance(2)
  lu.assertTrue(save.read("slot"):wait())
  testing.advance(0.5)
  lu.assertEquals({ client:eval(level_and_count) }, { world.current_level(), 2 })
  lu.assertEquals(client:eval(tiles_of, "ground"), tiles_of "ground")
  lu.assertAlmostEquals(client:eval 'return keel.clock.now "server"', keel.clock.now(), 0.05)
end

function test_tiles_reach_early_and_late_clients()
  local map = tilemap.new { name = "ground", size = 1, solid = { 1 } }
  local early = testing.client("ada", { latency = 0.15, jitter = 0.05, loss = 0.3 })
  math.randomseed(4)
  local function cell()
    return math.random(-70, 70)
  end
  for _ = 1, 60 do
    map:fill(cell(), cell(), cell(), cell(), math.random(0, 3))
    testing.step()
  end
  lu.assertEquals(testing.client("bob"):eval(tiles_of, "ground"), tiles_of "ground")
  testing.advance(4)
  lu.assertEquals(early:eval(tiles_of, "ground"), tiles_of "ground")
end

function test_the_servers_tiles_replace_a_clients_own()
  local map = tilemap.new { name = "ground", size = 1 }
  map:set(0, 0, 2)
  local client = testing.client("ada", {
    setup = "map = keel.tilemap.new { name = 'ground', size = 1 }; map:fill(0, 0, 99, 99, 9)",
  })
  client:eval "map:set(0, 0, 3)"
  lu.assertEquals({ client:eval "return map:get(0, 0), map:get(99, 99)" }, { 2, 0 })
  client:disconnect()
  testing.step(3)
  lu.assertEquals(client:eval "map:set(0, 0, 3); return map:get(0, 0)", 3)
end

function test_a_map_that_only_the_server_defines_comes_and_goes()
  local client = testing.client "ada"
  local map = tilemap.new { name = "walls", size = 2, solid = { 1 } }
  map:set(5, 0, 1)
  testing.step(3)
  lu.assertTrue(client:eval "return keel.world.raycast(0, 1, 20, 1) ~= nil")
  lu.assertEquals(client:eval "found = keel.tilemap.find 'walls'; return found:get(5, 0)", 1)
  map:release()
  testing.step(3)
  lu.assertNil(client:eval "return keel.tilemap.find 'walls'")

  tilemap.new({ name = "walls", size = 2 }):set(6, 0, 4)
  testing.step(3)
  client:eval "found = keel.tilemap.find 'walls'"
  client:eval "own = keel.tilemap.new { name = 'walls', size = 2 }"
  lu.assertEquals({ client:eval "return found:get(6, 0), own:get(5, 0)" }, { 4, 0 })
end
