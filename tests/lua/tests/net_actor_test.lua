-- The key `net`, owners and the rules of relevancy, which all work without a network.
local lu = require "luaunit"
local assert_refused = require "refusal"
local testing = require "keel.testing"
local net, players, prefab, world = keel.net, keel.players, keel.prefab, keel.world

local FAR = { 1000, 0 }

local function assert_relevancy(actor, player, is_relevant, rule)
  lu.assertEquals({ net.relevancy(actor, player) }, { is_relevant, rule })
end

local function options_of(actor)
  return world.snapshot({ actor }).actors[1].net
end

function test_alone_every_actor_is_its_own_authority()
  for _, actor in ipairs { world.spawn {}, world.spawn { net = true }, world.state() } do
    lu.assertEquals({ actor:local_role(), actor:remote_role() }, { "authority", "none" })
    lu.assertNil(actor:owner())
  end
end

function test_bad_options_are_refused()
  local function refused(words, options)
    assert_refused(words, world.spawn, { net = options })
  end
  refused("must be a table of options, true or false", 5)
  refused("'cull_distance'", { cull_distanse = 5 })
  refused("unknown key 1", { "always_relevant" })
  refused("a number of 0 or more for 'cull_distance', got -1", { cull_distance = -1 })
  refused("a number of 0 or more for 'priority'", { priority = 0 / 0 })
  refused("a number of 0 or more for 'max_speed'", { max_speed = "3" })
  refused("true or false for 'always_relevant'", { always_relevant = 1 })
  refused('"server" or "owner" for \'movement\'', { movement = "client" })
  refused("for 'dormancy'", { dormancy = true })
  refused("a player or an actor for 'owner'", { owner = "ann" })
  local gone = world.spawn {}
  gone:destroy()
  refused("has been destroyed", { owner = gone })
  assert_refused("only for a spawn", prefab.define, "a", { net = { owner = players.me() } })
  assert_refused("is not replicated", world.spawn({}).flush_dormancy, world.spawn {})
end

function test_options_add_up_through_variants_patches_children_and_spawns()
  prefab.define("base", { net = { cull_distance = 10, dormancy = "initial" } })
  prefab.define("variant", { extends = "base", net = { cull_distance = 20 } })
  prefab.patch("variant", { net = { priority = 2 } })
  prefab.define("crowd", {
    children = {
      one = { prefab = "variant", net = { dormancy = "all" } },
      shy = { prefab = "variant", net = false },
    },
  })
  lu.assertEquals(
    options_of(world.spawn("variant", { net = { movement = "owner" } })),
    { cull_distance = 20, dormancy = "initial", priority = 2, movement = "owner" }
  )
  local me = players.me()
  local crowd = world.spawn("crowd", { children = { one = { net = { owner = me } } } })
  lu.assertEquals(crowd:child("one"):dormancy(), "all")
  lu.assertIs(crowd:child("one"):owner(), me)
  lu.assertNil(options_of(crowd:child "one"), "with only an owner, it still follows its prefab")
  assert_relevancy(crowd:child "shy", me, false, "not_replicated")
end

function test_options_and_owners_come_back_from_a_snapshot_through_json()
  local options = {
    always_relevant = true,
    only_relevant_to_owner = true,
    use_owner_relevancy = true,
    cull_distance = 5,
    priority = 0.5,
    max_speed = 9,
    dormancy = "partial",
    movement = "owner",
  }
  prefab.define("bullet", { net = true })
  local gun = world.spawn { net = options }
  gun:set_owner(players.me())
  local bullet = world.spawn("bullet", { net = { owner = gun } })
  local sun = world.spawn { position = FAR, net = { cull_distance = math.huge } }
  local text = keel.json.encode(world.snapshot { gun, bullet, sun })
  gun, bullet, sun = table.unpack(world.restore(keel.json.decode(text)))
  lu.assertEquals(options_of(gun), options)
  lu.assertIs(gun:owner(), players.me())
  lu.assertIs(bullet:owner(), gun)
  assert_relevancy(sun, players.me(), true, "distance")
end

function test_a_snapshot_whose_owners_go_round_is_refused()
  local first = world.spawn { net = true }
  local snapshot = world.snapshot { first, world.spawn { net = { owner = first } } }
  snapshot.actors[1].owner = { ["keel:actor"] = 2 }
  assert_refused("would then own itself", world.restore, snapshot)
  lu.assertEquals(world.count(), 2)
end

function test_a_save_keeps_owners_and_dormancy()
  local me = players.me()
  me:possess(world.spawn { name = "hero", net = true })
  world.spawn({ name = "bag", net = { owner = me.state } }):set_dormancy "all"
  lu.assertTrue(keel.save.write("slot"):wait())
  lu.assertTrue(keel.save.read("slot"):wait())
  lu.assertIs(me.pawn:owner(), me)
  lu.assertIs(me.state:owner(), me)
  lu.assertIs(world.find("bag"):owner(), me.state)
  lu.assertEquals(world.find("bag"):dormancy(), "all")
  assert_relevancy(me.state, me, true, "always_relevant")
end

function test_possessing_owns_until_the_pawn_is_left()
  local me, ann = players.me(), testing.spawn_player "ann"
  local car, boat = world.spawn { net = true }, world.spawn { net = true }
  me:possess(car)
  lu.assertIs(car:owner(), me)
  me:possess(boat)
  lu.assertNil(car:owner())
  ann:possess(boat)
  me:possess(nil)
  lu.assertIs(boat:owner(), ann)
end

function test_owners_cannot_go_round_and_may_end()
  local first = world.spawn { net = true }
  local second = world.spawn { net = { owner = first } }
  assert_refused("would then own itself", first.set_owner, first, second)
  assert_refused("a player, an actor or nil expected", first.set_owner, first, "ann")
  assert_refused("state actor cannot change", first.set_owner, players.me().state, nil)
  first:destroy()
  lu.assertNil(second:owner())
end

function test_what_is_a_players_own_is_relevant_whatever_else_holds()
  local me, ann = players.me(), testing.spawn_player "ann"
  local function secret(owner, instigator)
    local options = { only_relevant_to_owner = true, owner = owner }
    return world.spawn { position = FAR, instigator = instigator, net = options }
  end
  local pawn, forced = secret(), secret()
  me:possess(pawn)
  forced:force_relevant(me)
  for actor, rule in pairs {
    [pawn] = "pawn",
    [forced] = "forced",
    [secret(me)] = "owned",
    [secret(secret(pawn))] = "owned",
    [secret(nil, pawn)] = "instigated",
  } do
    assert_relevancy(actor, me, true, rule)
    assert_relevancy(actor, ann, false, "only_relevant_to_owner")
  end
  forced:force_relevant(me, false)
  assert_relevancy(forced, me, false, "only_relevant_to_owner")
end

function test_it_takes_both_hidden_and_no_collision()
  local wall = world.spawn { hidden = true, net = true }
  assert_relevancy(wall, players.me(), true, "distance")
  wall:set_collision(false)
  assert_relevancy(wall, players.me(), false, "hidden")
  wall:set_hidden(false)
  assert_relevancy(wall, players.me(), true, "distance")
end

function test_an_owner_or_a_parent_may_answer()
  local me = players.me()
  local ship = world.spawn { position = FAR, net = true }
  local drone = world.spawn { net = { owner = ship, use_owner_relevancy = true } }
  local mast = world.spawn { parent = ship }
  local flag = world.spawn { parent = mast, position = { -1000, 0 }, net = true }
  for _, is_near in ipairs { false, true } do
    me:set_view(is_near and 1000 or 0, 0)
    assert_relevancy(drone, me, is_near, "use_owner_relevancy")
    assert_relevancy(flag, me, is_near, "attached")
  end
end

function test_distance_counts_from_the_pawn_else_the_view_else_the_origin()
  local me = players.me()
  local tree = world.spawn { position = { 150, 0, 999 }, net = true }
  assert_relevancy(tree, me, true, "distance")
  me:set_view(-0.5, 0)
  assert_relevancy(tree, me, false, "distance")
  me:possess(world.spawn { position = { 300, 0 } })
  assert_relevancy(tree, me, true, "distance")
  me.pawn:destroy()
  assert_relevancy(tree, me, false, "distance")
  net.distance_relevancy = false
  assert_relevancy(tree, me, true, "no_distance_relevancy")
end

function test_the_settings_are_checked()
  lu.assertEquals({ net.distance_relevancy, net.relevancy_timeout }, { true, 2 })
  net.relevancy_timeout = 0.5
  assert_refused("must be 0 or more seconds, got -1", function()
    net.relevancy_timeout = -1
  end)
  assert_refused("no field 'relevancy_timout'; did you mean 'relevancy_timeout'?", function()
    net.relevancy_timout = 1
  end)
  assert_refused("must be true or false, got nil", function()
    net.distance_relevancy = nil
  end)
  lu.assertEquals({ net.distance_relevancy, net.relevancy_timeout }, { true, 0.5 })
end

function test_a_mode_changes_only_before_begin_play()
  local Purse = world.component { name = "Purse", default_replication = "owner_only" }
  function Purse:init()
    self:set_replication "everyone"
  end
  local purse = world.spawn({ net = true }):add(Purse)
  assert_refused("only before begin_play", purse.set_replication, purse, "owner_only")
  assert_refused("owner_only", world.component, { name = "A", replication = "owner" })
  assert_refused("clients", world.component, { name = "B", tick_on = "client" })
end

function test_alone_a_component_ticks_wherever_it_says()
  local ticked = {}
  for _, place in ipairs { "authority", "server", "clients", "everywhere" } do
    local Type = world.component { name = place, tick_on = place }
    function Type.tick()
      table.insert(ticked, place)
    end
    world.spawn({ net = true }):add(Type)
  end
  testing.step()
  lu.assertEquals(ticked, { "authority", "server", "clients", "everywhere" })
end
