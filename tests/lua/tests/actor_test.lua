local lu = require "luaunit"
local refusal = require "refusal"
local task, testing, world = keel.task, keel.testing, keel.world

local function names_of(actors)
  local names = {}
  for index, actor in ipairs(actors) do
    names[index] = actor.name
  end
  return table.concat(names, " ")
end

local function each(filter)
  local found = {}
  for actor in world.each(filter) do
    table.insert(found, actor)
  end
  return names_of(found)
end

local function assert_near(actual, expected)
  lu.assertAlmostEquals(actual, expected, 1e-9)
end

TestActor = {}

function TestActor.test_a_child_follows_its_parent()
  local ship, flag = world.spawn { position = { 10, 0 } }, world.spawn { position = { 11, 0, 5 } }
  flag:attach(ship)
  ship:set_rotation(math.pi / 2)
  ship:set_scale(2)
  ship:move(0, 1)
  assert_near({ flag:position() }, { 10, 3, 10 })
  lu.assertEquals({ flag:local_position() }, { 1, 0, 5 })
  lu.assertEquals({ flag:rotation() }, { math.pi / 2, 0, 0 })
  flag:set_position(10, 5)
  assert_near({ flag:local_position() }, { 2, 0, 5 })
  flag:detach()
  ship:move(100, 0)
  assert_near({ flag:position() }, { 10, 5, 10 })
  lu.assertEquals({ flag:scale() }, { 2, 2, 2 })
end

function TestActor.test_a_scale_of_zero_is_undone_without_loss()
  local parent = world.spawn { children = { part = { position = { 1, 2 } } } }
  parent:set_scale(0)
  parent:set_scale(1)
  lu.assertEquals({ parent:child("part"):position() }, { 1, 2, 0 })
end

function TestActor.test_velocities_add_up_and_stop_in_a_pause()
  local train, walker = world.spawn { velocity = { 6, 0 } }, world.spawn { velocity = { 0, 3 } }
  walker:attach(train)
  testing.advance(1)
  keel.clock.set_paused(true)
  testing.advance(1)
  assert_near({ walker:position() }, { 6, 3, 0 })
end

function TestActor.test_a_child_is_the_first_of_its_name_among_few_or_many()
  math.randomseed(1)
  local parents, actors = { world.spawn {}, world.spawn {}, world.spawn {} }, {}
  for index = 1, 40 do
    actors[index] = world.spawn { name = "n" .. math.min(math.random(16), 10) }
  end
  for _ = 1, 300 do
    actors[math.random(#actors)]:attach(parents[math.min(math.random(6), 3)])
    local parent, name = parents[math.random(3)], "n" .. math.random(11)
    local first
    for _, child in ipairs(parent:children()) do
      first = first or (child.name == name and child or nil)
    end
    lu.assertEquals(parent:child(name), first)
  end
end

function TestActor.test_names_tags_and_paths()
  local room = world.spawn { name = "room", children = { b = { children = { c = {} } }, a = {} } }
  local twin = world.spawn { name = "room", tags = { "Team.Red", "Team.Blue" } }
  room:child("b/c"):add_tag "team.red"
  lu.assertEquals(names_of(room:children()), "a b")
  lu.assertEquals({ room:child "b/c/../../a", room:child "b/x" }, { world.find "a" })
  lu.assertEquals({ each(), each { tag = "Team" } }, { "room a b c room", "c room" })
  lu.assertEquals({ twin:has_tag "TEAM", twin:has_tag "Tea" }, { true, false })
  twin:remove_tag "Team.Red"
  lu.assertEquals({ world.count { tag = "Team.Red" }, world.count { tag = "None" } }, { 1, 0 })
  lu.assertEquals(world.find "room", room)
  room:destroy()
  lu.assertEquals({ world.find "room", world.count() }, { twin, 1 })
end

function TestActor.test_what_can_be_set_can_be_read()
  local actor = world.spawn { tags = { "Team.Red" } }
  local function flags()
    return { actor:is_hidden(), actor:has_collision(), actor:is_persistent() }
  end
  lu.assertEquals(flags(), { false, true, false })
  actor:set_hidden(true)
  lu.assertEquals(flags(), { true, true, false })
  actor:set_collision(false)
  lu.assertEquals(flags(), { true, false, false })
  actor:set_persistent(true)
  lu.assertEquals(flags(), { true, false, true })
  actor:add_tag "Boss"
  lu.assertEquals(actor:tags(), { "Team.Red", "Boss" })
  lu.assertEquals(world.spawn({}):tags(), {})
end

function TestActor.test_a_stale_actor_never_becomes_another_and_names_itself()
  local gone = world.spawn { name = "hero" }
  gone:destroy()
  gone:destroy()
  local seen = { [gone] = true }
  for _ = 1, 1000 do
    local actor = world.spawn {}
    lu.assertNil(seen[actor])
    seen[actor] = true
    lu.assertFalse(gone:is_valid())
    actor:destroy()
  end
  refusal(('actor %d "hero" has been destroyed'):format(gone.id), gone.position, gone)
  lu.assertStrContains(tostring(gone), "(destroyed)")
end

function TestActor.test_each_is_safe_while_actors_come_and_go()
  for _, name in ipairs { "a", "b", "c", "d" } do
    world.spawn { name = name }
  end
  local visited = {}
  for actor in world.each() do
    table.insert(visited, actor.name)
    actor:destroy()
    world.spawn { name = "new" }
    if world.find "c" then
      world.find("c"):destroy()
    end
  end
  lu.assertEquals(visited, { "a", "b", "d" })
end

function TestActor.test_an_ending_actor_is_readable_but_not_valid()
  local log = {}
  world.on_destroy(function(actor, reason)
    table.insert(log, { actor.name, reason, actor:is_valid(), world.count(), (actor:position()) })
  end)
  world.spawn({ name = "top", position = { 4, 0 }, children = { a = {}, b = {} } }):destroy()
  lu.assertEquals(log, {
    { "a", "destroyed", false, 0, 4 },
    { "b", "destroyed", false, 0, 4 },
    { "top", "destroyed", false, 0, 4 },
  })
end

function TestActor.test_a_child_may_destroy_its_parent_as_it_ends()
  local log = {}
  world.on_destroy(function(actor)
    local parent = actor:parent()
    if parent then
      parent:destroy()
    end
    table.insert(log, actor.name)
  end)
  world.spawn({ name = "top", children = { a = {}, b = {} } }):child("a"):destroy()
  lu.assertEquals({ log, world.count() }, { { "b", "top", "a" }, 0 })
end

function TestActor.test_a_long_chain_reaction_runs_to_its_end()
  local next_of, ended, last = {}, 0, nil
  for _ = 1, 5000 do
    local barrel = world.spawn {}
    next_of[barrel], last = last, barrel
  end
  world.on_destroy(function(barrel)
    ended = ended + 1
    if next_of[barrel] then
      next_of[barrel]:destroy()
    end
  end)
  last:destroy()
  lu.assertEquals({ ended, world.count() }, { 5000, 0 })
end

function TestActor.test_on_spawn_may_destroy_what_is_spawning()
  local heard = {}
  world.on_spawn(function(actor)
    table.insert(heard, actor.name)
    actor:destroy()
  end)
  lu.assertFalse(world.spawn({ name = "top", children = { a = {} } }):is_valid())
  lu.assertEquals(heard, { "top" })
end

function TestActor.test_bound_handles_end_with_their_owner()
  local Lamp = world.component { name = "Lamp" }
  local actor = world.spawn { components = { Lamp = {} } }
  local timer, plain = task.every(1, print), keel.handle.generate()
  local hold = keel.loading.add_hold("Lamp"):bind(actor:get(Lamp))
  lu.assertIs(timer:bind(actor), timer)
  plain:bind(actor)
  task.spawn(os.clock):bind(actor)
  actor:remove(Lamp)
  lu.assertEquals({ hold:is_valid(), timer:is_valid(), plain:is_valid() }, { false, true, true })
  local late
  world.on_destroy(function(ending)
    late = task.delay(1, print):bind(ending)
  end)
  actor:destroy()
  lu.assertEquals({ timer:is_valid(), plain:is_valid(), late:is_valid() }, { false, false, false })
  refusal("has been destroyed", timer.bind, timer, actor)
  refusal("actor or component expected", timer.bind, timer, {})
end

function TestActor.test_misuse_raises_at_the_callers_line()
  local actor, gone = world.spawn {}, world.spawn {}
  gone:destroy()
  for _, name in ipairs { "position", "local_position", "rotation", "scale", "velocity" } do
    refusal("NaN", actor["set_" .. name], actor, 0 / 0, 0)
    refusal("number expected", actor["set_" .. name], actor, 0, "1")
  end
  for name, method in pairs(debug.getregistry()["keel.Actor"].__methods) do
    local argument = ({ revert = "Lamp", set_active = {}, overlaps = {} })[name] or 0
    refusal("actor expected", method, 7, argument, 0)
    if name ~= "is_valid" and name ~= "destroy" then
      refusal("has been destroyed", method, gone, argument, 0)
    end
  end
  refusal("beyond the limit", actor.move, actor, 1e200, 0)
  refusal("cycle", actor.attach, actor, actor)
  refusal("not a tag", actor.add_tag, actor, "two words")
  refusal("boolean expected", actor.set_hidden, actor)
  refusal("did you mean 'tag'", world.each, { tags = "A" })
  refusal("string expected", world.find, 1)
  lu.assertErrorMsgContains("did you mean 'position'", function()
    return actor.positon
  end)
  lu.assertErrorMsgContains("keep it in a component", function()
    actor.hp = 1
  end)
end
