-- Which actors reach a client, by each rule of relevancy.
local lu = require "luaunit"

local net, testing, world = keel.net, keel.testing, keel.world

local FAR = 1000
local TIMEOUT = 0.1
local SETTLED = 0.5 -- longer than the timeout, and than the wait for a thorough search

local Probe = world.component {
  name = "Probe",
  fields = { { "value", 0, replicate = true }, { "load", "", replicate = true } },
}

local function spawn(name, x, options, recipe)
  recipe = recipe or {}
  recipe.name, recipe.position, recipe.net = name, { x, 0 }, options or {}
  recipe.tags, recipe.components = { "probe" }, recipe.components or { Probe = {} }
  return world.spawn(recipe)
end

local function names_on(client)
  return client:eval(function()
    local names = {}
    for actor in keel.world.each { tag = "probe" } do
      table.insert(names, actor.name)
    end
    table.sort(names)
    return table.concat(names, " ")
  end)
end

local function value_on(client, name)
  return client:eval("return keel.world.find(...):get('Probe').value", name)
end

local function join_two()
  net.relevancy_timeout = TIMEOUT
  return testing.client "ann", testing.client "bob"
end

local function assert_settles_on(ann, anns, bob, bobs)
  testing.advance(SETTLED)
  lu.assertEquals({ names_on(ann), names_on(bob) }, { anns, bobs })
end

function test_distance_is_from_the_pawn_else_the_view_else_the_origin()
  local ann, bob = join_two()
  spawn("edge", 150)
  spawn("beyond", 150.001)
  spawn("east", FAR)
  spawn("west", -FAR)
  spawn("beacon", 1e8, { cull_distance = 1e9 })
  spawn("small", 11, { cull_distance = 10 })
  assert_settles_on(ann, "beacon edge", bob, "beacon edge")
  ann.player:set_view(FAR, 0)
  assert_settles_on(ann, "beacon east", bob, "beacon edge")
  ann.player:possess(world.spawn { position = { -FAR, 0 } })
  assert_settles_on(ann, "beacon west", bob, "beacon edge")
end

function test_an_actor_that_drifts_by_comes_and_goes()
  local ann, bob = join_two()
  spawn("comet", -600):set_velocity(1000, 0)
  testing.advance(0.4)
  lu.assertEquals(names_on(ann), "")
  assert_settles_on(ann, "", bob, "")
  world.find("comet"):set_velocity(-600, 0)
  assert_settles_on(ann, "comet", bob, "comet")
end

function test_always_relevant_and_forced_actors_arrive_from_anywhere()
  local ann, bob = join_two()
  spawn("always", FAR, { always_relevant = true, only_relevant_to_owner = true })
  local forced = spawn("forced", FAR)
  testing.step(2)
  forced:force_relevant(ann.player)
  testing.step(2)
  lu.assertEquals({ names_on(ann), names_on(bob) }, { "always forced", "always" })
  forced:force_relevant(ann.player, false)
  assert_settles_on(ann, "always", bob, "always")
end

function test_a_player_has_their_pawn_and_what_they_own_or_instigated()
  local ann, bob = join_two()
  local pawn = spawn("pawn", FAR)
  ann.player:possess(pawn)
  spawn("flag", -FAR, { owner = ann.player })
  local gun = spawn("gun", -FAR, { owner = pawn })
  spawn("sight", -FAR, { owner = gun })
  spawn("shot", -FAR, {}, { instigator = pawn })
  assert_settles_on(ann, "flag gun pawn shot sight", bob, "")
  bob.player:possess(pawn)
  assert_settles_on(ann, "flag", bob, "gun pawn shot sight")
end

function test_an_owner_only_actor_leaves_its_former_owner_at_once()
  local ann, bob = join_two()
  net.relevancy_timeout = 100
  local secret = spawn("secret", 0, { owner = ann.player, only_relevant_to_owner = true })
  assert_settles_on(ann, "secret", bob, "")
  secret:set_owner(bob.player)
  secret:get(Probe).load = "for bob alone"
  testing.step(2)
  lu.assertEquals({ names_on(ann), names_on(bob) }, { "", "secret" })
  lu.assertNotStrContains(ann:received(), "for bob alone")
end

function test_it_takes_both_hiding_and_no_collision()
  local ann, bob = join_two()
  local wall, ghost, both = spawn("wall", 0), spawn("ghost", 0), spawn("both", 0)
  wall:set_hidden(true)
  ghost:set_collision(false)
  both:set_hidden(true)
  both:set_collision(false)
  assert_settles_on(ann, "ghost wall", bob, "ghost wall")
  both:set_hidden(false)
  ghost:set_hidden(true)
  assert_settles_on(ann, "both wall", bob, "both wall")
end

function test_owner_relevancy_is_the_owners_answer()
  local ann, bob = join_two()
  bob.player:set_view(FAR, 0)
  local owner = spawn("owner", 0)
  spawn("follower", FAR, { owner = owner, use_owner_relevancy = true })
  assert_settles_on(ann, "follower owner", bob, "")
  owner:set_position(FAR, 0)
  assert_settles_on(ann, "", bob, "follower owner")
end

function test_an_attached_actor_comes_with_its_parent_and_after_it()
  local ann, bob = join_two()
  bob.player:set_view(FAR, 0)
  local tip = spawn("tip", FAR, { priority = 1000 })
  local arm, base = world.spawn {}, spawn("base", 0, { priority = 0.001 })
  arm:attach(base)
  tip:attach(arm)
  ann:eval "order = {}; keel.world.on_spawn(function(a) order[#order + 1] = a.name end)"
  assert_settles_on(ann, "base tip", bob, "")
  lu.assertEquals(ann:eval "return order", { "base", "tip" })
  tip:detach()
  assert_settles_on(ann, "base", bob, "tip")
end

function test_a_child_that_came_alone_joins_its_parent_later()
  local ann = join_two()
  local base, tip = spawn("base", FAR), spawn("tip", FAR + 5, { always_relevant = true })
  tip:attach(base)
  local function tip_on_client()
    testing.advance(SETTLED)
    return ann:eval(function()
      local actor = keel.world.find "tip"
      return { actor:parent() and actor:parent().name or "alone", (actor:position()) }
    end)
  end
  lu.assertEquals(tip_on_client(), { "alone", FAR + 5 })
  base:set_position(10, 0)
  lu.assertEquals(tip_on_client(), { "base", 15 })
  base:set_position(2 * FAR, 0)
  testing.advance(SETTLED)
  base:set_position(3 * FAR, 0)
  lu.assertEquals(tip_on_client(), { "alone", 3 * FAR + 5 })
end

function test_without_distance_relevancy_far_actors_arrive()
  local ann, bob = join_two()
  spawn("far", FAR)
  spawn("asleep", FAR, { dormancy = "initial" })
  spawn("secret", FAR, { only_relevant_to_owner = true })
  net.distance_relevancy = false
  assert_settles_on(ann, "asleep far", bob, "asleep far")
  net.distance_relevancy = true
  assert_settles_on(ann, "asleep", bob, "asleep")
end

function test_an_irrelevant_actor_ends_after_the_timeout_and_returns_whole()
  local ann = testing.client "ann"
  local actor = spawn("probe", 0)
  testing.step(2)
  actor:set_position(FAR, 0)
  testing.advance(1.5)
  actor:set_position(0, 0) -- which starts the count afresh
  testing.step()
  actor:set_position(FAR, 0)
  testing.advance(1.9)
  lu.assertEquals(names_on(ann), "probe")
  testing.advance(0.2)
  lu.assertEquals(names_on(ann), "")
  actor:get(Probe).value = 7
  actor:set_position(1, 0)
  testing.step(2)
  lu.assertEquals(value_on(ann, "probe"), 7)
end

function test_an_unchanged_world_sends_next_to_nothing()
  local ann = testing.client "ann"
  for index = 1, 100 do
    spawn("probe" .. index, index)
  end
  testing.advance(SETTLED)
  lu.assertTrue(#ann:received() > 1000)
  testing.advance(2)
  lu.assertTrue(#ann:received() < 200)
end

-- Each write takes about half of a frame's bandwidth. Gives the writes that the client saw.
local function crowd_the_connection(client, actors, frames)
  client:eval "seen = {}"
  for frame = 1, frames do
    for _, actor in ipairs(actors) do
      actor:get(Probe).load = ("x"):rep(2000) .. frame
    end
    testing.step()
  end
  return client:eval "return seen"
end

function Probe:on_rep_load()
  local seen = rawget(_G, "seen") or {}
  seen[self.actor.name] = (seen[self.actor.name] or 0) + 1
end

function test_priority_shares_the_bandwidth_and_nothing_starves()
  local ann = testing.client "ann"
  local actors = { spawn("high", 140, { priority = 4 }), spawn("low", 140, { priority = 0.2 }) }
  for index = 1, 16 do
    table.insert(actors, spawn("plain" .. index, 140))
  end
  local seen = crowd_the_connection(ann, actors, 180)
  lu.assertTrue(seen.plain1 < 40)
  lu.assertTrue(seen.high > 2 * seen.plain1)
  lu.assertTrue(seen.low >= 2 and seen.low < seen.plain1 / 2)
  testing.advance(1)
  lu.assertStrContains(ann:eval "return keel.world.find('low'):get('Probe').load", "x180")
end

local Favour = world.component { name = "Favour" }

function Favour:net_priority(player)
  return player.name == "ann" and 100 or nil
end

function test_net_priority_replaces_the_factor_for_one_player()
  local ann, bob = join_two()
  local actors = { spawn("favoured", 140, {}, { components = { Probe = {}, Favour = {} } }) }
  for index = 1, 16 do
    table.insert(actors, spawn("plain" .. index, 140))
  end
  bob:eval "seen = {}"
  local anns, bobs = crowd_the_connection(ann, actors, 60), bob:eval "return seen"
  lu.assertTrue(anns.favoured > 3 * anns.plain1)
  lu.assertAlmostEquals(bobs.favoured, bobs.plain1, 2)
end

local Vandal = world.component { name = "Vandal" }

function Vandal:net_priority()
  world.find("victim"):destroy()
  self.actor:destroy()
end

function test_net_priority_may_destroy_what_is_being_ranked()
  local ann, bob = join_two()
  spawn("victim", 0)
  spawn("vandal", 0, {}, { components = { Vandal = {} } })
  spawn("witness", 0)
  assert_settles_on(ann, "witness", bob, "witness")
end
