local lu = require "luaunit"
local assert_refused = require "refusal"

local players, testing, world = keel.players, keel.testing, keel.world

function test_the_local_player_is_there_from_the_start()
  local me = players.me()
  lu.assertEquals({ me.id, me.name, tostring(me) }, { "local", "Player", 'player "local"' })
  lu.assertEquals(players.list(), { me })
  lu.assertIs(players.find "local", me)
  lu.assertNil(players.find "nobody")
  lu.assertNil(me.pawn)
end

function test_the_local_player_joins_once_after_on_start()
  local heard = {}
  players.on_join(function(player)
    table.insert(heard, "early " .. player.id)
  end)
  keel.app.on_start(function()
    players.on_join(function(player)
      table.insert(heard, "late " .. player.id)
    end)
  end)
  testing.step()
  lu.assertEquals(heard, {})
  testing.start()
  testing.start()
  testing.step()
  lu.assertEquals(heard, { "early local", "late local" })
end

function test_listeners_may_come_and_go_during_a_join()
  local heard, first, second = {}, nil, nil
  first = players.on_join(function(player)
    table.insert(heard, "first " .. player.id)
    first:release()
    second:release()
    players.on_join(function(later)
      table.insert(heard, "added " .. later.id)
    end)
  end)
  second = players.on_join(error)
  testing.spawn_player "ann"
  testing.spawn_player "bob"
  lu.assertEquals(heard, { "first ann", "added bob" })
end

function test_a_spawned_player_has_a_state_and_a_pawn()
  keel.prefab.define("hero", { tags = { "Hero" } })
  local ann, bob = testing.spawn_player("ann", "hero"), testing.spawn_player "bob"
  lu.assertEquals(players.list(), { players.me(), ann, bob })
  lu.assertEquals({ ann.id, ann.name }, { "ann", "ann" })
  lu.assertTrue(ann.pawn:has_tag "Hero")
  lu.assertTrue(bob.pawn:is_valid())
  lu.assertNotIs(ann.state, bob.state)
  lu.assertEquals(world.count(), 2)
end

function test_a_pawn_from_on_join_is_kept()
  players.on_join(function(player)
    player:possess(world.spawn { name = "own" })
  end)
  lu.assertEquals(testing.spawn_player("ann").pawn.name, "own")
  lu.assertEquals(world.count(), 1)
end

function test_a_pawn_has_one_player()
  local me, ann = players.me(), testing.spawn_player "ann"
  local pawn = ann.pawn
  me:possess(pawn)
  lu.assertEquals({ me.pawn, ann.pawn }, { pawn })
  me:possess(nil)
  lu.assertNil(me.pawn)
  me:possess(pawn)
  pawn:destroy()
  lu.assertNil(me.pawn)
end

function test_state_actors_hold_components_and_are_in_no_query()
  local Score = world.component { name = "Score", fields = { { "points", 0 } } }
  function Score:tick()
    self.points = self.points + 1
  end
  world.on_spawn(error)
  world.state():add "Score"
  players.me().state:add "Score"
  testing.step(2)
  lu.assertEquals(world.state():get("Score").points, 2)
  lu.assertEquals(players.me().state:get("Score").points, 2)
  lu.assertEquals({ world.count(), world.count { component = "Score" } }, { 0, 0 })
  lu.assertEquals(world.count_in_radius(0, 0, 10), 0)
end

function test_a_state_actor_stays()
  local state = world.state()
  assert_refused("cannot be destroyed", state.destroy, state)
  lu.assertIs(world.state(), state)
end

function test_misuse_is_refused()
  local me, gone = players.me(), world.spawn { name = "ghost" }
  gone:destroy()
  assert_refused("string expected", players.find, 1)
  assert_refused("function expected", players.on_join, "x")
  assert_refused("function expected", players.on_leave)
  assert_refused("ghost", me.possess, me, gone)
  assert_refused("actor expected", me.possess, me, me)
  assert_refused("actor expected", me.possess, me, "hero")
  assert_refused("player expected, got an actor", me.possess, gone)
  assert_refused("player expected, got table", me.possess, {})
  assert_refused("a state actor cannot be a pawn", me.possess, me, me.state)
  assert_refused("did you mean 'pawn'", function()
    return me.pwan
  end)
  assert_refused("cannot set 'name'", function()
    me.name = "x"
  end)
  assert_refused("string expected", testing.spawn_player)
  assert_refused("string expected", testing.spawn_player, "ann", 1)
  assert_refused("1 to 255 bytes", testing.spawn_player, "")
  assert_refused("1 to 255 bytes", testing.spawn_player, ("x"):rep(256))
  assert_refused("has joined already", testing.spawn_player, "local")
  assert_refused("missing", testing.spawn_player, "ann", "missing")
  lu.assertEquals(players.list(), { me })
end
