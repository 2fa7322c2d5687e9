local lu = require "luaunit"
local assert_refused = require "refusal"
local world, prefab = keel.world, keel.prefab

local function define_game()
  local Holder = world.component {
    name = "Holder",
    fields = {
      { "hp", 10 },
      { "cache", 0, save = false },
      { "target", type = "actor" },
      { "owner", type = "player" },
      { "items", {} },
    },
  }
  prefab.define("chest", {
    tags = { "Box" },
    components = { Holder = { items = { { id = "gold", count = 1 } } } },
  })
  prefab.define("room", {
    components = { Holder = { hp = 20, target = prefab.ref "chest" } },
    children = {
      chest = { prefab = "chest", position = { 1, 2 } },
      door = { components = { Holder = { target = prefab.ref "../chest" } } },
      wall = { position = { 0, 5 } },
    },
  })
  prefab.define("house", {
    children = { east = { prefab = "room", position = { 8, 0 } }, west = { prefab = "room" } },
  })
  return Holder
end

local function holder(recipe)
  recipe = recipe or {}
  recipe.components = { Holder = {} }
  local actor = world.spawn(recipe)
  return actor, actor:get "Holder"
end

local function cycle(actors)
  local snapshot = world.snapshot(actors)
  for _, actor in ipairs(actors) do
    actor:destroy()
  end
  return table.unpack(world.restore(snapshot))
end

function test_an_instance_comes_back_with_its_differences()
  define_game()
  local room = world.spawn("room", { name = "hall", position = { 40, 0 }, velocity = { 1, 0 } })
  room:child("chest"):get("Holder").items[1].count = 3
  room:child("chest"):remove_tag "Box"
  room:child("wall"):destroy()
  room:child("door"):remove "Holder"
  room:get("Holder").cache = 7
  room = cycle { room }
  lu.assertEquals({ room.name, room:position() }, { "hall", 40, 0, 0 })
  lu.assertEquals({ room:velocity() }, { 1, 0, 0 })
  lu.assertEquals({ room:child("chest"):position() }, { 41, 2, 0 })
  lu.assertEquals(room:child("chest"):get("Holder").items[1].count, 3)
  lu.assertFalse(room:child("chest"):has_tag "Box")
  lu.assertNil(room:child "wall")
  lu.assertNil(room:child("door"):get "Holder")
  lu.assertEquals(room:get("Holder").cache, 0)
  lu.assertIs(room:get("Holder").target, room:child "chest")
end

function test_actors_return_in_the_order_given_and_start_together()
  local Holder = define_game()
  local first, second = holder { name = "a" }, holder { name = "b" }
  local snapshot = world.snapshot { second, first }
  local calls = {}
  for _, stage in ipairs { "init", "post_load", "begin_play" } do
    Holder[stage] = function(self)
      calls[#calls + 1] = stage .. " " .. self.actor.name
    end
  end
  local restored = world.restore(snapshot)
  lu.assertEquals({ restored[1].name, restored[2].name }, { "b", "a" })
  lu.assertEquals(
    table.concat(calls, ", "),
    "init a, init b, post_load a, post_load b, begin_play a, begin_play b"
  )
  lu.assertEquals(world.restore(world.snapshot {}), {})
end

function test_references_survive_in_tables_as_keys_and_in_structs()
  define_game()
  local Aim = keel.structs.define { name = "Aim", fields = { { "at", type = "actor" } } }
  local a, data = holder()
  local b, player = holder(), keel.players.me()
  data.owner = player
  data.items = { b, { [b] = a, [player] = 1 }, Aim { at = b }, { ["keel:actor"] = 1 } }
  a, b = cycle { a, b }
  data = a:get "Holder"
  lu.assertIs(data.owner, player)
  lu.assertIs(data.items[1], b)
  lu.assertEquals(keel.copy(data.items[2]), { [b] = a, [player] = 1 })
  lu.assertEquals(data.items[3], Aim { at = b })
  lu.assertEquals(keel.copy(data.items[4]), { ["keel:actor"] = 1 })
end

function test_references_that_leave_last_for_the_run()
  define_game()
  local a, data = holder { position = { 1, 1 } }
  local outsider, unsaved = world.spawn { position = { 5, 0 } }, world.spawn { save = false }
  data.target, data.items = outsider, { unsaved, a, [unsaved] = 1 }
  a:attach(outsider)
  local snapshot = world.snapshot { a, unsaved }
  local restored = world.restore(snapshot)
  lu.assertEquals(#restored, 1)
  data = restored[1]:get "Holder"
  lu.assertIs(data.target, outsider)
  lu.assertIs(restored[1]:parent(), outsider)
  lu.assertFalse(data.items[1]:is_valid())
  lu.assertEquals(keel.copy(data.items), { data.items[1], restored[1] })

  outsider:destroy()
  a = world.restore(snapshot)[1]
  lu.assertNil(a:get("Holder").target)
  lu.assertNil(a:parent())
  lu.assertEquals({ a:position() }, { 1, 1, 0 })
end

function test_a_part_outside_the_snapshot_is_not_taken_over()
  define_game()
  local room = world.spawn "room"
  local chest = room:child "chest"
  chest:detach()
  lu.assertNil(world.restore(world.snapshot { room })[1]:child "chest")
  lu.assertEquals(world.count { tag = "Box" }, 1)
  lu.assertEquals(world.restore(world.snapshot { chest })[1]:get("Holder").items[1].id, "gold")
end

function test_an_unsaved_child_of_a_prefab_is_built_anew()
  prefab.define("lamp", { children = { glow = { save = false } } })
  local lamp = world.spawn "lamp"
  lamp:child("glow"):add_tag "Dim"
  lu.assertFalse(cycle({ lamp }):child("glow"):has_tag "Dim")
end

function test_format_1_is_read_as_documented()
  define_game()
  local room = world.restore({
    format = 1,
    given = { 1 },
    actors = {
      { id = 1, prefab = "api:room", children = { 2 }, parts = { chest = { ["keel:actor"] = 2 } } },
      { id = 2, prefab = "api:room/chest", overrides = { ["api:Holder"] = { hp = 2 } } },
    },
  })[1]
  lu.assertEquals(room:child("chest"):get("Holder").hp, 2)
  lu.assertEquals(#room:children(), 3)
end

function test_a_bad_snapshot_is_refused_and_spawns_nothing()
  define_game()
  local function refused(text, ...)
    assert_refused(text, world.restore, { format = 1, actors = { ... } })
  end
  local function part(id)
    return { x = { ["keel:actor"] = id } }
  end
  assert_refused("has no format", world.restore, {})
  assert_refused("has format 2", world.restore, { format = 2 })
  assert_refused("given holds 4", world.restore, { format = 1, given = { 4 } })
  assert_refused("item 1 must be an actor", world.snapshot, { "hero" })
  refused("actors[2] must be a table whose id is 2", { id = 1 }, { id = 1 })
  refused("cycle", { id = 1, children = { 2 } }, { id = 2, children = { 1 } })
  refused("the child 2", { id = 1, children = { 2, 2 } }, { id = 2 })
  refused("the child 9", { id = 1, children = { 9 } })
  refused("damaged", { id = 1, parts = part(2) }, { id = 2, parts = part(1) })
  refused('the part "x"', { id = 1, parts = { x = world.state() } })
  refused("actors[2]", { id = 1 }, { id = 2, position = { 0 / 0, 1 } })
  refused("instigator must refer to an actor", { id = 1, instigator = 5 })
  lu.assertEquals(world.count(), 0)
end

local function random_world(random)
  local function all()
    local actors = {}
    for actor in world.each() do
      actors[#actors + 1] = actor
    end
    return actors
  end
  local function pick(list)
    return list[random(#list)]
  end
  local changes = {
    function(a, b)
      pcall(a.attach, a, b)
    end,
    function(a, b)
      a:set_instigator(b)
    end,
    function(a)
      a:detach()
    end,
    function(a)
      a:destroy()
    end,
    function(a)
      a:set_position(random(99), random(99))
      a:set_velocity(random(3), 0)
    end,
    function(a)
      a:set_rotation(random() * 3, 0, 0)
      a:set_scale(2, 2, 2)
    end,
    function(a)
      a[pick { "add_tag", "remove_tag" }](a, pick { "Box", "Team.Red" })
    end,
    function(a)
      if a:prefab() == "api:room" then
        a:set_active(pick { { "chest" }, { "*", "!door" } })
      end
    end,
    function(a)
      a[a:get "Holder" and "remove" or "add"](a, "Holder")
    end,
    function(a, b)
      local data = a:get "Holder" or a:add "Holder"
      data.hp, data.target = random(50), b
    end,
    function(a, b)
      local items = (a:get "Holder" or a:add "Holder").items
      items[pick { #items + 1, "friend", b }] = pick { b, 4.5, { deep = { b } } }
    end,
  }
  for _ = 1, 40 do
    if world.count() < 12 then
      world.spawn(pick { "house", "room", "chest", {} })
    end
    local actors = all()
    pick(changes)(pick(actors), pick(actors))
  end
end

-- Every actor as a script sees it, with references as positions in the order of age.
local function describe_world()
  local actors, numbers, roots = {}, {}, {}
  local function gather(actor)
    actors[#actors + 1] = actor
    for _, child in ipairs(actor:children()) do
      gather(child)
    end
  end
  for actor in world.each() do
    if not actor:parent() then
      roots[#roots + 1] = actor
      gather(actor)
    end
  end
  table.sort(actors, function(a, b)
    return a.id < b.id
  end)
  for number, actor in ipairs(actors) do
    numbers[actor] = "actor " .. number
  end
  local function plain(value)
    if type(value) ~= "table" then
      return type(value) == "userdata" and (numbers[value] or "gone") or value
    end
    local copy = {}
    for key, item in pairs(value) do
      copy[plain(key)] = plain(item)
    end
    copy.gone = nil
    return copy
  end
  local described = {}
  for number, a in ipairs(actors) do
    local data = a:get "Holder"
    local x, y = a:position()
    described[number] = plain {
      name = a.name,
      prefab = a:prefab(),
      place = { math.floor(x * 1e6 + 0.5), math.floor(y * 1e6 + 0.5), a:local_position() },
      motion = { a:velocity() },
      flags = { a:is_active(), a:has_tag "Box", a:has_tag "Team" },
      instigator = a:instigator(),
      children = a:children(),
      data = data and { hp = data.hp, target = data.target, items = keel.copy(data.items) },
      overrides = keel.copy(a:overrides()),
    }
  end
  return described, roots
end

local function check_random_worlds(round_trip)
  define_game()
  for seed = 1, 25 do
    math.randomseed(seed)
    random_world(math.random)
    local before, roots = describe_world()
    round_trip(roots)
    local after
    after, roots = describe_world()
    lu.assertEquals(after, before, "seed " .. seed)
    for _, root in ipairs(roots) do
      root:destroy()
    end
  end
end

function test_a_random_world_equals_itself_after_a_restore()
  check_random_worlds(cycle)
end

function test_a_random_world_equals_itself_after_a_save()
  check_random_worlds(function()
    assert(keel.save.write("random"):wait())
    assert(keel.save.read("random"):wait())
  end)
end

function test_a_snapshot_damaged_at_random_is_restored_whole_or_not_at_all()
  define_game()
  math.randomseed(7)
  random_world(math.random)
  local _, roots = describe_world()
  local snapshot = world.snapshot(roots)
  local slots = {}
  local function find_slots(holding)
    local keys = {}
    for key in pairs(holding) do
      keys[#keys + 1] = key
    end
    table.sort(keys, function(a, b)
      return tostring(a) < tostring(b)
    end)
    for _, key in ipairs(keys) do
      slots[#slots + 1] = { holding, key }
      if type(holding[key]) == "table" then
        find_slots(holding[key])
      end
    end
  end
  find_slots(snapshot)
  local junk = { false, true, -1, 2, 1e308, 0 / 0, "", "a\0b", "api:house", {}, { {} }, roots[1] }
  local count, refusals = world.count(), 0
  for _ = 1, 300 do
    local holding, key = table.unpack(slots[math.random(#slots)])
    local old = holding[key]
    holding[key] = junk[math.random(#junk + 1)]
    local is_restored = pcall(world.restore, snapshot)
    refusals = refusals + (is_restored and 0 or 1)
    lu.assertTrue(is_restored or world.count() == count)
    local last_old = roots[#roots].id
    for actor in world.each() do
      if actor:is_valid() and actor.id > last_old and not actor:parent() then
        actor:destroy()
      end
    end
    count = world.count()
    holding[key] = old
  end
  lu.assertTrue(refusals > 50 and refusals < 300)
end

function test_keys_of_a_later_release_are_handed_on()
  define_game()
  local snapshot = world.snapshot { world.spawn {}, world.spawn "chest" }
  snapshot.actors[1].mass = 5
  snapshot.actors[2].joint = { to = { ["keel:actor"] = 1 } }
  local again = world.snapshot(world.restore(snapshot))
  lu.assertEquals(again.actors, snapshot.actors)
end

function test_an_item_of_an_emptied_list_is_kept_aside()
  define_game()
  prefab.define("shelf", { components = { Holder = { items = { "a", "b", "c" } } } })
  local shelf = world.spawn "shelf"
  shelf:get("Holder").items[3] = "mine"
  local patch = prefab.patch("shelf", { overrides = { ["Holder.items"] = {} } })
  keel.testing.step()
  lu.assertEquals(keel.copy(shelf:get("Holder").items), {})
  shelf = world.restore(world.snapshot { shelf })[1]
  lu.assertEquals(keel.copy(shelf:get("Holder").items), {})
  patch:release()
  keel.testing.step()
  lu.assertEquals(keel.copy(shelf:get("Holder").items), { "a", "b", "mine" })
end

function test_a_sparse_table_on_an_empty_default_comes_back()
  define_game()
  local actor, fields = holder()
  fields.items[3], fields.items[70] = "x", "y"
  local items = world.restore(world.snapshot { actor })[1]:get("Holder").items
  lu.assertEquals(keel.copy(items), { [3] = "x", [70] = "y" })
end
