local lu = require "luaunit"
local assert_refused = require "refusal"

local players, world = keel.players, keel.world

local FIELDS = { { "target", type = "actor" }, { "owner", type = "player" }, { "seen", {} } }

local function new_aim(values)
  return keel.structs.define { name = "Aim", fields = FIELDS }(values)
end

function test_actors_and_players_cross_as_themselves()
  local actor, me = world.spawn {}, players.me()
  local heard = keel.testing.record "Seen"
  keel.messages.send("Seen", { actor, [actor] = me, [me] = 1 })
  lu.assertEquals(heard, { { actor, [actor] = me, [me] = 1 } })
  actor:destroy()
  lu.assertIs(keel.copy(actor), actor)
end

function test_keys_are_ordered_by_age_also_in_a_reused_slot()
  local gone, old = world.spawn {}, world.spawn {}
  gone:destroy()
  local new, me = world.spawn {}, players.me()
  local aim = new_aim { seen = { [me] = 4, [new] = 3, [old] = 2, name = 1 } }
  lu.assertEquals(
    tostring(aim.seen),
    ("{ name = 1, [actor %d] = 2, [actor %d] = 3, [player 1] = 4 }"):format(old.id, new.id)
  )
  aim.seen[old] = nil
  lu.assertEquals({ aim.seen[new], next(aim.seen, new) }, { 3, me, 4 })
end

function test_an_actor_field_reads_nil_once_it_is_destroyed()
  world.component { name = "Chase", fields = FIELDS }
  local target = world.spawn {}
  local values = { target = target, owner = players.me(), seen = { target } }
  local aim = new_aim(values)
  local chase = world.spawn({ components = { Chase = values } }):get "Chase"
  lu.assertEquals({ aim.target, chase.target, chase.owner }, { target, target, players.me() })
  target:destroy()
  world.spawn {}
  lu.assertNil(aim.target)
  lu.assertNil(chase.target)
  lu.assertEquals(next(aim), "owner")
  lu.assertIs(aim.seen[1], target)
end

function test_fields_take_only_their_own_kind()
  local actor, aim = world.spawn {}, new_aim {}
  assert_refused("must be an actor or nil, got player 1", function()
    aim.target = players.me()
  end)
  assert_refused("must be a player or nil, got actor " .. actor.id, function()
    aim.owner = actor
  end)
  local define = keel.structs.define
  assert_refused("a default cannot hold actor", define, { name = "A", fields = { { "a", actor } } })
  assert_refused(
    "only for a component",
    define,
    { name = "C", fields = { { "a", 1, save = false } } }
  )
  assert_refused("'save' must be a", define, { name = "B", fields = { { "a", 1, save = 0 } } })
  assert_refused("cannot copy a userdata", keel.copy, debug.upvalueid(new_aim, 1))
end

function test_a_component_is_no_value()
  world.component { name = "Chase" }
  assert_refused(
    "a component at 'by'; pass its actor",
    keel.copy,
    { by = world.state():add "Chase" }
  )
end

function test_json_and_settings_refuse_them()
  local actor = world.spawn {}
  assert_refused("at a[1]: JSON cannot hold actor", keel.json.encode, { a = { actor } })
  assert_refused("JSON cannot hold the key player 1", keel.json.encode, { [players.me()] = 1 })
  local define = keel.settings.define
  assert_refused("cannot be of the type 'actor'", define, { name = "a", fields = FIELDS })
  assert_refused(
    "only for a component",
    define,
    { name = "b", fields = { { "x", 1, save = false } } }
  )
  local block = define { name = "c", fields = { { "list", { 1 } } } }
  for _, write in ipairs { { 1, actor }, { 2, { { actor } } }, { actor, true } } do
    assert_refused("outlasts the world, and cannot hold actor", function()
      block.list[write[1]] = write[2]
    end)
  end
  lu.assertEquals(keel.copy(block.list), { 1 })
end

function test_an_actor_in_the_wrong_place_is_called_one()
  assert_refused("number expected, got keel.Actor", keel.grid.cell, keel.world.spawn {}, 0, 1)
  assert_refused("keel.Actor has no 'mvoe'; did you mean 'move'?", function()
    return keel.world.spawn({}).mvoe
  end)
end
