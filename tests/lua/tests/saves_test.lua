local lu = require "luaunit"
local clock, players, save, storage, task, testing, world =
  keel.clock, keel.players, keel.save, keel.storage, keel.task, keel.testing, keel.world

local function write(slot)
  lu.assertEquals({ save.write(slot or "slot"):wait() }, { true })
end

local function read(slot, options)
  lu.assertEquals({ save.read(slot or "slot", options):wait() }, { true })
end

local function assert_fails(words, ok, message)
  lu.assertNil(ok)
  lu.assertStrContains(message, words)
end

local function define_health()
  return world.component { name = "Health", fields = { { "hp", 100 } } }
end

function test_a_write_takes_the_world_as_it_is_at_the_call()
  define_health()
  local hero = world.spawn { name = "hero", position = { 1, 2 }, components = { Health = {} } }
  hero:set_persistent(true)
  storage.hero, storage.seen, storage.who = hero, { [hero] = 2.0 }, players.me()
  players.me():possess(hero)
  save.write "slot"
  hero:get("Health").hp = 1
  storage.hero, storage.later = nil, true
  players.me():possess(world.spawn {})
  read()
  lu.assertFalse(hero:is_valid())
  hero = world.find "hero"
  lu.assertEquals(storage, { hero = hero, seen = { [hero] = 2.0 }, who = players.me() })
  lu.assertEquals({ world.count(), hero:get("Health").hp, hero:position() }, { 1, 100, 1, 2, 0 })
  lu.assertEquals(players.me().pawn, hero)
end

function test_state_actors_stay_and_take_the_saved_contents()
  define_health()
  write "bare"
  local state = world.state()
  state:add("Health", { hp = 7 })
  world.spawn({ name = "flag" }):attach(state)
  players.me().state:add_tag "Ready"
  write()
  state:get("Health").hp = 8
  read()
  lu.assertEquals(world.state(), state)
  lu.assertEquals({ state:get("Health").hp, state:children() }, { 7, { world.find "flag" } })
  lu.assertTrue(players.me().state:has_tag "Ready")
  read "bare"
  lu.assertNil(state:get "Health")
  lu.assertEquals(state:children(), {})
  lu.assertFalse(players.me().state:has_tag "Ready")
end

function test_only_unsaved_persistent_actors_outlive_a_read()
  local music, spark = world.spawn { save = false }, world.spawn { save = false }
  music:set_persistent(true)
  write()
  read()
  lu.assertEquals({ music:is_valid(), spark:is_valid(), world.count() }, { true, false, 1 })
end

function test_the_order_of_a_read()
  local Health, events = define_health(), {}
  world.spawn { components = { Health = {} } }
  for _, name in ipairs { "init", "post_load", "begin_play", "end_play" } do
    Health[name] = function(_, reason)
      table.insert(events, reason or name)
    end
  end
  save.on_read(function(version)
    table.insert(events, ("%s %d %s"):format(type(version), storage.n, keel.loading.has_holds()))
    assert_fails("being replaced", save.write("slot"):wait())
  end)
  storage.n = 1
  write()
  storage.n = 2
  read()
  lu.assertEquals(events, { "travel", "string 1 true", "init", "post_load", "begin_play" })
end

function test_a_read_brings_back_the_level_and_its_assets()
  local level = world.level("cave", { assets = { "mod.ini" } })
  world.level "void"
  world.travel("cave"):wait()
  write()
  world.travel("void"):wait()
  read()
  lu.assertStrContains(world.current_level(), ":cave")
  lu.assertEquals(keel.bundle.stats().count, 1)
  level:release()
  storage.n = 1
  assert_fails("no level", save.read("slot"):wait())
  world.level("cave", { assets = { "gone.png" } })
  assert_fails("gone.png", save.read("slot"):wait())
  lu.assertEquals(storage, { n = 1 })
end

function test_the_clock_goes_back_and_timers_keep_their_time()
  testing.advance(1)
  write()
  testing.advance(5)
  local start, frames = keel.app.frame(), nil
  task.delay(1, function()
    frames = keel.app.frame() - start
  end)
  read()
  lu.assertEquals(clock.now(), 1)
  testing.advance(1)
  lu.assertEquals({ clock.now(), frames }, { 2, 60 })
end

function test_writes_land_in_order_and_keep_the_one_before()
  for n = 1, 10 do
    storage.n = n
    save.write("slot"):release()
  end
  read()
  lu.assertEquals(storage.n, 10)
  read("slot", { previous = true })
  lu.assertEquals(storage.n, 9)
end

function test_list_and_remove()
  lu.assertEquals(save.list(), {})
  write "a"
  write "a"
  save.write "b"
  lu.assertTrue(save.remove "b")
  local list = save.list()
  lu.assertEquals({ #list, list[1].slot, list[1].size > 0 }, { 1, "a", true })
  lu.assertAlmostEquals(list[1].time, os.time(), 60)
  lu.assertTrue(save.remove "a")
  assert_fails("a.sav", save.remove "a")
  assert_fails("a.sav", save.read("a"):wait())
  assert_fails("a.sav.bak", save.read("a", { previous = true }):wait())
end

function test_invalid_storage_fails_the_write_with_its_path()
  storage.bag = { { use = print } }
  assert_fails("'bag[1].use' of keel.storage", save.write("slot"):wait())
  storage.bag = keel.handle.generate()
  assert_fails("'bag' of keel.storage", save.write("slot"):wait())
  storage.bag = storage
  assert_fails("'bag' of keel.storage", save.write("slot"):wait())
  lu.assertEquals(save.list(), {})
end

function test_storage_may_be_assigned()
  rawset(keel, "storage", { n = 1 })
  write()
  keel.storage.n = 2
  read()
  lu.assertEquals(keel.storage, { n = 1 })
  rawset(keel, "storage", 5)
  assert_fails("keep it a table", save.write("slot"):wait())
end

function test_a_slot_is_a_plain_name()
  for _, slot in ipairs { "a/b", "..", "../a", "", "a\0b", ("x"):rep(65) } do
    assert_fails("slot", save.write(slot):wait())
    assert_fails("slot", save.read(slot):wait())
    assert_fails("slot", save.remove(slot))
  end
  lu.assertEquals(save.list(), {})
end

function test_wrong_types_raise()
  for _, name in ipairs { "write", "read", "remove", "on_read" } do
    lu.assertErrorMsgContains("expected", save[name])
    lu.assertErrorMsgContains("expected", save[name], 1)
  end
  lu.assertErrorMsgContains("table expected", save.read, "slot", true)
  lu.assertErrorMsgContains("previous", save.read, "slot", { previous = 1 })
end

local function describe_world()
  local lines = {}
  for actor in world.each() do
    local parent, health = actor:parent(), actor:get "Health"
    local x, y = actor:position()
    lines[actor.name] = { parent and parent.name, health and health.hp, x, y, actor:has_tag "T" }
  end
  for key, actor in pairs(storage) do
    lines[key] = actor:is_valid() and actor.name or nil
  end
  return lines
end

function test_a_random_world_equals_itself_after_a_write_and_a_read()
  define_health()
  math.randomseed(4)
  for round = 1, 8 do
    local actors = {}
    for actor in world.each() do
      table.insert(actors, actor)
    end
    for index = 1, 25 do
      local actor = world.spawn {
        name = round .. "_" .. index,
        position = { math.random(-99, 99), math.random(-99, 99) },
        tags = { math.random(2) == 1 and "T" or nil },
        components = { Health = math.random(2) == 1 and { hp = math.random() } or nil },
      }
      if #actors > 0 and math.random(2) == 1 then
        actor:attach(actors[math.random(#actors)])
      end
      table.insert(actors, actor)
      storage[math.random(20)] = actor
    end
    actors[math.random(#actors)]:destroy()
    local before = describe_world()
    write()
    read()
    lu.assertEquals(describe_world(), before)
  end
end
