local lu = require "luaunit"
local prefab, world = keel.prefab, keel.world
local raises = lu.assertErrorMsgContains

local function define_room(log)
  local Loot = world.component {
    name = "Loot",
    fields = { { "gold", 0, min = 0 }, { "items", {}, type = "table" }, { "key", type = "actor" } },
  }
  for _, method in ipairs { "begin_play", "end_play" } do
    Loot[method] = function(self, reason)
      table.insert(log or {}, (self.actor.name or "root") .. " " .. (reason or "began"))
    end
  end
  prefab.define("room", {
    tags = { "Room" },
    components = { Loot = { gold = 5 } },
    children = {
      wall_n = { prefab = "wall", position = { 0, 5 } },
      wall_s = { prefab = "wall", position = { x = 0, y = -5 } },
      door = { components = { Loot = { key = prefab.ref "../chest" } } },
      chest = { components = { Loot = { items = { { id = "gold", count = 1 } } } } },
    },
    groups = { open = { elements = { "door" }, include = { "wall_s", "open" } } },
  })
  prefab.define("wall", { children = { torch = {}, moss = {} } })
end

local function active_names(actor)
  local names = {}
  for _, child in ipairs(actor:children()) do
    names[#names + 1] = child:is_active() and child.name or nil
  end
  return table.concat(names, " ")
end

function test_a_spawn_takes_every_key()
  local parent = world.spawn { position = { 10, 0 } }
  local actor = world.spawn {
    name = "a",
    parent = parent,
    position = { x = 1, y = 2 },
    scale = 2,
    rotation = { yaw = 1 },
    velocity = { 1, 0, 3 },
    tags = { "A.B" },
  }
  lu.assertEquals({ actor:position() }, { 11, 2, 0 })
  lu.assertEquals({ actor:scale() }, { 2, 2, 2 })
  lu.assertEquals({ actor:velocity() }, { 1, 0, 3 })
  lu.assertAlmostEquals(actor:rotation(), 1, 1e-12)
  lu.assertTrue(actor:has_tag "A")
  lu.assertNil(actor:prefab())
end

function test_an_instance_nests_refers_and_overrides()
  define_room()
  local room = world.spawn("room", { overrides = { ["chest/Loot.items[1].count"] = 3 } })
  lu.assertStrMatches(room:child("wall_n"):prefab(), ".*:wall")
  lu.assertEquals(room:child("door"):get("Loot").key, room:child "chest")
  room:get("Loot").gold = 5
  lu.assertEquals(room:overrides(), { ["chest/Loot.items[1].count"] = 3, ["Loot.gold"] = 5 })
  room:revert "chest"
  lu.assertEquals(room:overrides(), { ["Loot.gold"] = 5 })
  lu.assertEquals(room:child("chest"):get("Loot").items[1].count, 1)
  lu.assertEquals(#prefab.list(), 2)
  lu.assertEquals(prefab.list { tag = "Room", component = "Loot" }, { room:prefab() })
end

function test_mistakes_raise_and_leave_nothing()
  define_room()
  raises("did you mean 'position'", world.spawn, { positon = { 1, 2 } })
  raises("position: must be", world.spawn, { position = { 0 / 0, 1 } })
  raises("position: must be", world.spawn, { position = { 1, 2, 3, 4 } })
  raises(":room'?", world.spawn, "rom")
  raises("did you mean 'chest'", world.spawn, "room", { overrides = { ["chst/Loot.gold"] = 1 } })
  raises("did you mean 'gold'", world.spawn, "room", { overrides = { ["Loot.gld"] = 1 } })
  raises("at least 0", world.spawn, "room", { components = { Loot = { gold = -1 } } })
  raises("did you mean 'torch'", world.spawn, "room", { active = { "wall_n/torc" } })
  raises("already defined", prefab.define, "room", {})
  prefab.define("typo", { extends = "room", overrides = { ["chst/Loot.gold"] = 1 } })
  raises("no child 'chst'", world.spawn, "typo")
  lu.assertEquals(world.count(), 0)
end

function test_variants_and_patches_add_up()
  define_room()
  prefab.define("rich", { extends = "room", overrides = { ["chest/Loot.gold"] = 9 } })
  local loot = world.spawn("rich"):child("chest"):get "Loot"
  local first = prefab.patch("room", { append = { ["chest/Loot.items"] = { { id = "a" } } } })
  prefab.patch("room", { append = { ["chest/Loot.items"] = { { id = "b" } } } })
  lu.assertEquals({ loot.gold, loot.items[2].id, loot.items[3].id }, { 9, "a", "b" })
  first:release()
  lu.assertEquals({ #loot.items, loot.items[2].id }, { 2, "b" })
end

function test_instances_follow_all_but_their_own_changes()
  define_room()
  local room = world.spawn("room", { position = { 0, 0 } })
  room:child("wall_s"):set_local_position(1, 1)
  room:child("door"):destroy()
  room:child("chest"):remove "Loot"
  room:remove_tag "Room"
  local moved = { position = { 7, 7 }, tags = { "Room", "New" } }
  local patch = prefab.patch("room", {
    position = { 9, 9 },
    tags = moved.tags,
    children = { wall_n = moved, wall_s = moved, door = moved, chest = moved },
  })
  lu.assertEquals({ room:child("wall_n"):position() }, { 7, 7, 0 })
  lu.assertEquals({ room:child("wall_s"):position() }, { 1, 1, 0 })
  lu.assertEquals({ room:has_tag "Room", room:has_tag "New" }, { false, true })
  patch:release()
  lu.assertEquals({ room:child("wall_n"):position() }, { 0, 5, 0 })
  lu.assertFalse(room:has_tag "New")
  lu.assertNil(room:child "door")
  lu.assertNil(room:child("chest"):get "Loot")
end

function test_what_a_patch_brought_goes_and_returns_with_its_overrides()
  local log = {}
  define_room(log)
  local room = world.spawn "room"
  local loot = { components = { Loot = {} } }
  local recipe = { children = { altar = loot, wall_n = loot } }
  local patch = prefab.patch("room", recipe)
  room:child("altar"):get("Loot").gold = 1
  room:child("wall_n"):get("Loot").gold = 2
  patch:release()
  lu.assertEquals(
    { table.unpack(log, 4) },
    { "altar began", "wall_n began", "wall_n removed", "altar removed" }
  )
  lu.assertEquals(room:overrides(), { ["altar/Loot.gold"] = 1, ["wall_n/Loot.gold"] = 2 })
  patch = prefab.patch("room", recipe)
  lu.assertEquals(room:child("altar"):get("Loot").gold, 1)
  lu.assertEquals(room:child("wall_n"):get("Loot").gold, 2)
  patch:release()
  room:revert "altar/Loot.gold"
  room:revert "wall_n/Loot"
  lu.assertEquals(room:overrides(), {})
end

function test_groups()
  local log = {}
  define_room(log)
  local room = world.spawn("room", { active = { "wall_[ns]" } })
  lu.assertEquals(log, { "root began" })
  lu.assertEquals(room:groups(), { "chest", "door", "open", "wall_n", "wall_s" })
  lu.assertNil(world.find "door")
  room:set_active { "open" }
  lu.assertEquals({ active_names(room), log[2] }, { "door wall_s", "door began" })
  room:set_active { "!wall_*" }
  lu.assertEquals(active_names(room), "chest door")
  room:set_active { "wall_n/torch" }
  lu.assertEquals({ active_names(room), active_names(room:child "wall_n") }, { "wall_n", "torch" })
  room:child("wall_n"):set_active { "moss" }
  lu.assertEquals(active_names(room:child "wall_n"), "moss torch")
  room:set_active {}
  lu.assertEquals(world.count(), 1)
  room:set_active()
  lu.assertEquals({ active_names(room), #log }, { "chest door wall_n wall_s", 3 })
end

function test_without_default_groups_only_named_ones_switch_children()
  local groups = { open = { elements = { "door" } } }
  local children = { door = {}, wall = {} }
  prefab.define("plain", { children = children, groups = groups })
  prefab.define("strict", { children = children, groups = groups, default_groups = false })
  local strict = world.spawn("strict", { active = {} })
  lu.assertEquals({ strict:groups(), active_names(strict) }, { { "open" }, "wall" })
  strict:set_active { "open" }
  lu.assertEquals(active_names(strict), "door wall")
  lu.assertEquals(world.spawn("plain", { default_groups = false }):groups(), { "open" })
  lu.assertEquals(world.spawn("plain"):groups(), { "door", "open", "wall" })
end

function test_overrides_match_a_plain_model()
  local function data()
    return { items = { { n = 0 }, { n = 0, deep = { n = 0 } } } }
  end
  world.component { name = "Bag", fields = { { "n", 0 }, { "data", data(), type = "table" } } }
  prefab.define("inner", { components = { Bag = {} }, children = { b = { prefab = "leaf" } } })
  prefab.define("leaf", { components = { Bag = {} } })
  prefab.define("outer", { components = { Bag = {} }, children = { a = { prefab = "inner" } } })
  local holders = {
    ["Bag.n"] = "return (...)",
    ["Bag.data.items[1].n"] = "return (...).data.items[1]",
    ["Bag.data.items[2].deep.n"] = "return (...).data.items[2].deep",
  }
  local root, paths, places = world.spawn "outer", {}, {}
  local actors = { [""] = root, ["a/"] = root:child "a", ["a/b/"] = root:child "a/b" }
  for prefix, actor in pairs(actors) do
    for path, code in pairs(holders) do
      table.insert(paths, prefix .. path)
      places[prefix .. path] = load(code)(actor:get "Bag")
    end
  end
  table.sort(paths)
  math.randomseed(4)
  local own, patches = {}, {}
  for _ = 1, 600 do
    local path, value, action = paths[math.random(#paths)], math.random(0, 5), math.random(5)
    if action <= 2 then
      places[path].n, own[path] = value, value
    elseif action == 3 then
      local prefix = math.random(3) == 1 and path:match "^.*/" or path
      root:revert(prefix)
      for other in pairs(own) do
        own[other] = other:sub(1, #prefix) ~= prefix and own[other] or nil
      end
    elseif action == 4 then
      local handle = prefab.patch("outer", { overrides = { [path] = value } })
      table.insert(patches, { handle = handle, path = path, value = value })
    elseif #patches > 0 then
      table.remove(patches, math.random(#patches)).handle:release()
    end
    local base = {}
    for _, patch in ipairs(patches) do
      base[patch.path] = patch.value
    end
    for _, each in ipairs(paths) do
      lu.assertEquals(places[each].n, own[each] or base[each] or 0, each)
    end
    lu.assertEquals(root:overrides(), own)
  end
end

function test_a_type_may_be_defined_after_a_spawn_has_failed_for_want_of_it()
  prefab.define("lamp", { components = { Light = { radius = 3 } } })
  raises("no component type", world.spawn, "lamp")
  world.component { name = "Light", fields = { { "radius", 1 } } }
  lu.assertEquals(world.spawn("lamp"):get("Light").radius, 3)
end

function test_a_reference_finds_the_part_that_a_patch_gives_to_a_relative()
  define_room()
  prefab.define("hall", { children = { vault = {} } })
  prefab.define("latch", { components = { Loot = { key = prefab.ref "../vault" } } })
  prefab.define("cellar", {})
  local latch = world.spawn("latch", { parent = world.spawn "hall" })
  local cellar = world.spawn "cellar"
  latch:attach(cellar)
  prefab.patch("cellar", { children = { vault = {} } })
  lu.assertIs(latch:get("Loot").key, cellar:child "vault")
end

-- Each prefab nests or extends an earlier one. The model is the tags that its patches add.
function test_patches_reach_all_that_is_built_from_their_prefab_and_nothing_else()
  math.randomseed(9)
  local COUNT, bases, is_nested, patches, instances = 12, {}, {}, {}, {}
  prefab.define("p1", {})
  for index = 2, COUNT do
    bases[index], is_nested[index] = math.random(index - 1), math.random(2) == 1
    local base = "p" .. bases[index]
    local nesting = { children = { inner = { prefab = base } } }
    prefab.define("p" .. index, is_nested[index] and nesting or { extends = base })
  end
  local function check(actor, index)
    local is_base, inner = {}, nil
    while index and not inner do
      is_base[index] = true
      inner, index = is_nested[index] and bases[index], bases[index]
    end
    for other = 1, COUNT do
      lu.assertEquals(
        actor:has_tag("t" .. other),
        is_base[other] and patches[other] ~= nil or false
      )
    end
    if inner then
      check(actor:child "inner", inner)
    end
  end
  for round = 1, 60 do
    local spawned, index = math.random(COUNT), math.random(COUNT)
    instances[round % 10 + 1] = { world.spawn("p" .. spawned), spawned }
    if patches[index] then
      patches[index]:release()
      patches[index] = nil
    else
      patches[index] = prefab.patch("p" .. index, { tags = { "t" .. index } })
    end
    for _, instance in pairs(instances) do
      check(table.unpack(instance))
    end
  end
end
