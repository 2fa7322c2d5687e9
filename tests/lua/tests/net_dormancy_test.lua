-- What reaches a client in each state of dormancy.
local lu = require "luaunit"

local net, testing, world = keel.net, keel.testing, keel.world

local FAR = 1000
local SETTLED = 0.5 -- longer than the timeout, and than the wait for a thorough search

local Chest = world.component { name = "Chest", fields = { { "gold", 0, replicate = true } } }

local Shy = world.component { name = "Shy", fields = { { "avoids", "" } } }

function Shy:net_dormant(player)
  return player.name == self.avoids
end

local function spawn(dormancy, x)
  local actor = world.spawn {
    name = "chest",
    position = { x or 0, 0 },
    components = { Chest = { gold = 1 }, Shy = {} },
    net = { dormancy = dormancy },
  }
  testing.step(2)
  return actor, actor:get(Chest)
end

local function join(name, link)
  net.relevancy_timeout = 0.1
  return testing.client(name, link)
end

-- Nil while the client lacks the chest.
local function gold_on(client)
  testing.advance(SETTLED)
  return client:eval "local a = keel.world.find 'chest'; return a and a:get('Chest').gold"
end

local function x_on(client)
  testing.advance(SETTLED)
  return client:eval "return (keel.world.find('chest'):position())"
end

function test_awake_and_never_send_each_write_and_heed_no_script()
  local ann = join "ann"
  for _, dormancy in ipairs { "awake", "never" } do
    local actor, chest = spawn(dormancy)
    actor:get(Shy).avoids = "ann"
    chest.gold = 2
    lu.assertEquals(gold_on(ann), 2)
    actor:set_position(FAR, 0)
    lu.assertNil(gold_on(ann))
    actor:destroy()
  end
end

function test_all_and_initial_keep_writes_until_a_flush_or_a_waking()
  local ann = join "ann"
  for _, dormancy in ipairs { "all", "initial" } do
    local actor, chest = spawn(dormancy)
    chest.gold = 2
    actor:set_position(5, 0)
    lu.assertEquals({ gold_on(ann), x_on(ann) }, { 1, 0 })
    actor:flush_dormancy()
    lu.assertEquals({ gold_on(ann), x_on(ann) }, { 2, 5 })
    chest.gold = 3
    lu.assertEquals(gold_on(ann), 2)
    actor:set_dormancy "awake"
    lu.assertEquals(gold_on(ann), 3)
    actor:destroy()
  end
end

function test_what_was_written_before_falling_asleep_arrives()
  local ann = join "ann"
  local actor, chest = spawn "awake"
  chest.gold = 2
  actor:set_dormancy "all"
  testing.step()
  chest.gold = 3
  lu.assertEquals(gold_on(ann), 2)
end

function test_one_that_falls_asleep_on_the_move_rests_at_an_exact_place()
  local ann = join("ann", { loss = 0.3 })
  local actor = spawn "awake"
  actor:set_velocity(10.1, 0)
  testing.step(20)
  actor:set_velocity(0, 0)
  actor:set_dormancy "all"
  testing.advance(2)
  lu.assertEquals(x_on(ann), (actor:position()))
end

function test_relevancy_ends_no_dormant_actor_but_destroying_does()
  local ann = join "ann"
  local actor, chest = spawn "all"
  ann.player:set_view(FAR, 0)
  lu.assertEquals(gold_on(ann), 1)
  chest.gold = 2
  actor:flush_dormancy()
  lu.assertEquals(gold_on(ann), 2)
  actor:destroy()
  lu.assertNil(gold_on(ann))
end

function test_one_that_wakes_out_of_view_ends()
  local ann = join "ann"
  local actor = spawn "all"
  ann.player:set_view(FAR, 0)
  actor:set_dormancy "awake"
  lu.assertNil(gold_on(ann))
end

function test_a_late_joiner_gets_the_present_state()
  local ann = join "ann"
  local _, chest = spawn "initial"
  chest.gold = 2
  local bob = join "bob"
  lu.assertEquals(bob:eval "return keel.world.find('chest'):get('Chest').gold", 2)
  lu.assertEquals(gold_on(ann), 1)
  ann:disconnect()
  testing.step(3)
  ann:reconnect()
  lu.assertEquals(gold_on(ann), 2)
end

function test_one_who_comes_near_gets_the_present_state()
  local ann = join "ann"
  local _, chest = spawn("initial", 151)
  chest.gold = 2
  lu.assertNil(gold_on(ann))
  ann.player:set_view(1, 0)
  lu.assertEquals(gold_on(ann), 2)
end

function test_partial_is_decided_for_each_player()
  local ann, bob = join "ann", join "bob"
  local actor, chest = spawn "partial"
  actor:get(Shy).avoids = "ann"
  chest.gold = 2
  lu.assertEquals({ gold_on(ann), gold_on(bob) }, { 1, 2 })
  actor:flush_dormancy()
  lu.assertEquals(gold_on(ann), 2)
  chest.gold = 3
  actor:set_position(FAR, 0)
  lu.assertEquals({ gold_on(ann), gold_on(bob) }, { 2, nil })
  actor:set_position(0, 0)
  actor:get(Shy).avoids = ""
  lu.assertEquals({ gold_on(ann), gold_on(bob) }, { 3, 3 })
end

function test_partial_without_a_method_is_awake()
  local ann = join "ann"
  local actor, chest = spawn "partial"
  actor:remove(Shy)
  chest.gold = 2
  lu.assertEquals(gold_on(ann), 2)
end
