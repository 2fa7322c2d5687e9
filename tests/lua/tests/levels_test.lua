local lu = require "luaunit"
local bundle, loading, prefab, testing, world =
  keel.bundle, keel.loading, keel.prefab, keel.testing, keel.world

local function define_levels()
  local events = {}
  local Witness = world.component { name = "Witness", fields = { { "label", "" } } }
  function Witness:begin_play()
    table.insert(events, ("begin %s %d"):format(self.label, world.count()))
  end
  function Witness:end_play(reason)
    table.insert(events, ("end %s %s %d"):format(self.label, reason, world.count()))
  end
  for name, assets in pairs { cave = { "mod.ini" }, lake = { "mod.ini", "init.lua" } } do
    prefab.define(name, { components = { Witness = { label = name } } })
    world.level(name, { prefab = name, assets = assets })
  end
  return events, Witness
end

local function travel(name)
  lu.assertEquals({ world.travel(name):wait() }, { true })
end

local function current()
  return world.current_level():match ":(.*)"
end

function test_travel_ends_the_old_level_before_the_new_one_shows()
  local events = define_levels()
  lu.assertNil(world.current_level())
  travel "cave"
  local trip = world.travel "lake"
  lu.assertTrue(loading.has_holds())
  lu.assertEquals(current(), "cave")
  lu.assertTrue(trip:wait())
  lu.assertFalse(loading.has_holds())
  lu.assertEquals(current(), "lake")
  lu.assertEquals(events, { "begin cave 1", "end cave travel 0", "begin lake 1" })
end

function test_a_level_holds_its_assets_until_the_next_has_begun()
  local _, Witness = define_levels()
  travel "lake"
  local held
  function Witness.begin_play()
    held = bundle.stats().count
  end
  travel "cave"
  lu.assertEquals({ held, bundle.stats().count }, { 2, 1 })
end

function test_persistent_actors_stay_with_all_below_them()
  world.level "void"
  local boat, hero, hat = world.spawn {}, world.spawn {}, world.spawn {}
  hero:attach(boat)
  hat:attach(hero)
  hero:set_persistent(true)
  local state = world.state()
  travel "void"
  lu.assertFalse(boat:is_valid())
  lu.assertNil(hero:parent())
  lu.assertEquals(hat:parent(), hero)
  lu.assertTrue(state:is_valid())
end

function test_what_end_play_spawns_ends_too()
  local _, Witness = define_levels()
  function Witness.end_play()
    world.spawn { name = "loot" }
  end
  travel "cave"
  travel "lake"
  lu.assertNil(world.find "loot")
end

function test_a_failed_load_or_spawn_leaves_the_old_level()
  local events = define_levels()
  world.level("no_asset", { prefab = "lake", assets = { "init.lua", "gone.png" } })
  world.level("no_prefab", { prefab = "gone", assets = { "init.lua" } })
  travel "cave"
  for _, name in ipairs { "no_asset", "no_prefab" } do
    local ok, message = world.travel(name):wait()
    lu.assertNil(ok)
    lu.assertStrContains(message, name)
    lu.assertStrContains(message, "gone")
    lu.assertEquals({ current(), world.count(), bundle.stats().count }, { "cave", 1, 1 })
    lu.assertFalse(loading.has_holds())
  end
  lu.assertEquals(events, { "begin cave 1" })
end

function test_the_latest_travel_or_read_wins_with_no_gap_between_holds()
  local events = define_levels()
  lu.assertTrue(keel.save.write("empty"):wait())
  local changes = testing.record "Keel.Message.Loading.HoldChanged"
  local first, second = world.travel "cave", keel.save.read "empty"
  travel "lake"
  lu.assertEquals({ first:wait() }, { nil, "cancelled" })
  lu.assertEquals({ second:wait() }, { nil, "cancelled" })
  lu.assertEquals(events, { "begin lake 1" })
  for index, change in ipairs(changes) do
    lu.assertEquals(change.count == 0, index == #changes)
  end
end

function test_a_released_travel_does_nothing()
  define_levels()
  world.travel("cave"):release()
  testing.step(2)
  lu.assertNil(world.current_level())
  lu.assertEquals(bundle.stats().count, 0)
  lu.assertFalse(loading.has_holds())
end

function test_callbacks_may_release_a_travel_and_begin_another()
  local events, Witness = define_levels()
  world.level "void"
  travel "cave"
  local trip, onward = world.travel "lake", nil
  function Witness.end_play()
    trip:release()
    onward = onward or world.travel "void"
  end
  trip:wait()
  lu.assertTrue(onward:wait())
  lu.assertEquals(events, { "begin cave 1", "begin lake 1" })
  lu.assertEquals({ current(), world.count(), bundle.stats().count }, { "void", 0, 0 })
end

function test_misuse_of_levels_raises()
  define_levels()
  lu.assertErrorMsgContains("did you mean", world.travel, "cavr")
  lu.assertErrorMsgContains("string expected", world.travel, 1)
  lu.assertErrorMsgContains("string expected", world.level)
  lu.assertErrorMsgContains("already defined", world.level, "cave")
  lu.assertErrorMsgContains("no colon", world.level, "a:b")
  lu.assertErrorMsgContains("table expected", world.level, "a", 1)
  lu.assertErrorMsgContains("1 to 255 bytes", world.level, ("a"):rep(256))
  lu.assertErrorMsgContains("control character", world.level, "a\nb")
  lu.assertErrorMsgContains("'assets'", world.level, "a", { asset = {} })
  lu.assertErrorMsgContains("prefab", world.level, "a", { prefab = 1 })
  for _, assets in ipairs { "a.png", { 1 }, { a = "b" }, { "a\0" } } do
    lu.assertErrorMsgContains("list of paths", world.level, "a", { assets = assets })
  end
end
