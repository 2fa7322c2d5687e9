-- luacheck: globals events
local lu = require "luaunit"
local prefab, structs, testing, world = keel.prefab, keel.structs, keel.testing, keel.world

-- Clients run this too, and each has its own `events`.
events = {}
local function note(format, ...)
  table.insert(events, format:format(...))
end

local Buff = structs.define { name = "Buff", fields = { { "power", 1 } } }

local Stats = world.component {
  name = "Stats",
  fields = {
    { "hp", 100, replicate = true },
    { "bag", {}, replicate = true },
    { "buffs", type = "structs", replicate = true },
    { "target", type = "actor", replicate = true },
    { "friend", type = "player", replicate = true },
    { "color", "grey" },
    { "home", type = "actor" },
  },
}
function Stats:begin_play()
  self.first_target = self.target
  note("begin %d %s", self.hp, self.color)
end
function Stats:end_play(reason)
  note("end %s", reason)
end
function Stats:on_rep_hp(old)
  note("hp %d to %d", old, self.hp)
end
function Stats:on_rep_bag(old)
  note("bag %d to %d", #old, #self.bag)
end
function Stats:on_rep_target(old)
  note("target %s to %s", old and old.name, self.target and self.target.name)
end

local Purse = world.component {
  name = "Purse",
  replication = "owner_only",
  fields = { { "pin", "", replicate = true }, { "hint", "" } },
}
function Purse:on_rep_pin(old)
  note("pin '%s' to '%s'", old, self.pin)
end

world.component { name = "Paint", fields = { { "color", "grey" }, { "on", type = "actor" } } }

prefab.define("tank", {
  net = {},
  tags = { "Vehicle", "Heavy" },
  shape = { circle = 2 },
  components = { Stats = { hp = 50, home = prefab.ref "gun" }, Paint = {} },
  children = {
    flag = { position = { 0, 1 }, components = { Paint = { color = "white" } } },
    hatch = {},
    gun = {
      net = {},
      components = { Paint = { on = prefab.ref "../flag" } },
      children = { scope = {} },
    },
  },
})

local function settle()
  testing.step(10)
end

local function heard(client)
  settle()
  return client:eval "local taken = events; events = {}; return taken"
end

local function spawn(fields, recipe)
  recipe = recipe or {}
  recipe.net, recipe.components = recipe.net or {}, { Stats = fields or {} }
  local actor = world.spawn(recipe)
  return actor, actor:get(Stats)
end

local function field(client, actor, type, name)
  return client:eval("local a, type, name = ...; return a:get(type)[name]", actor, type, name)
end

function test_fields_are_there_before_begin_play_without_on_rep()
  local ada = testing.client "ada"
  spawn { hp = 7, color = "red" }
  lu.assertEquals(heard(ada), { "begin 7 red" })
end

function test_a_late_joiner_gets_present_replicated_fields_and_the_others_as_given()
  local actor, stats = spawn { color = "red" }
  stats.hp, stats.color = 3, "a secret"
  actor:add("Paint", { color = "blue" }).color = "a secret"
  local ada = testing.client "ada"
  lu.assertEquals(heard(ada), { "begin 3 red" })
  lu.assertEquals(field(ada, actor, "Paint", "color"), "blue")
  lu.assertNotStrContains(ada:received(), "a secret")
end

function test_a_restored_actor_arrives_with_its_saved_fields()
  local ada = testing.client "ada"
  local actor, stats = spawn { color = "red" }
  stats.hp = 3
  local snapshot = world.snapshot { actor }
  actor:destroy()
  world.restore(snapshot)
  lu.assertEquals(heard(ada), { "begin 3 red" })
end

function test_only_changes_are_sent_and_on_rep_has_the_old_value()
  local _, stats = spawn { bag = { "a long sword" } }
  local ada = testing.client "ada"
  heard(ada)
  lu.assertStrContains(ada:received(), "a long sword")
  stats.hp = 90
  stats.hp = 80
  stats.color = "a secret"
  lu.assertEquals(heard(ada), { "hp 100 to 80" })
  lu.assertNotStrContains(ada:received(), "a ")
  table.insert(stats.bag, "a rope")
  lu.assertEquals(heard(ada), { "bag 1 to 2" })
  stats.hp = 1
  stats.hp = 80
  lu.assertEquals(heard(ada), {})
end

function test_on_rep_sees_each_value_that_one_frame_brings()
  local _, stats = spawn()
  local ada = testing.client "ada"
  heard(ada)
  ada:freeze()
  for hp = 1, 2 do
    stats.hp = hp
    settle()
  end
  ada:freeze(false)
  lu.assertEquals(heard(ada), { "hp 100 to 1", "hp 1 to 2" })
end

function test_structs_and_players_arrive()
  local ada, bob = testing.client "ada", testing.client "bob"
  local actor, stats = spawn { friend = bob.player, buffs = { Buff { power = 2 } } }
  settle()
  stats.buffs[1].power = 3
  settle()
  lu.assertEquals(ada:eval("return (...):get('Stats').buffs[1].power", actor), 3)
  lu.assertEquals(ada:eval("return (...):get('Stats').friend.name", actor), "bob")
end

local function describe(actor)
  return {
    name = actor.name,
    tags = { actor:has_tag "Vehicle", actor:has_tag "Heavy", actor:has_tag "Team.Red" },
    parent = actor:parent(),
    instigator = actor:instigator(),
    owner = actor:owner(),
    place = { actor:local_position() },
  }
end

function test_properties_follow_for_those_present_and_those_to_come()
  local ada = testing.client "ada"
  local tank = world.spawn("tank", { name = "rosie" })
  local ship = world.spawn { net = {}, position = { 4, 4 } }
  settle()
  lu.assertEquals(ada:eval(describe, tank), describe(tank))
  tank:remove_tag "Heavy"
  tank:add_tag "Team.Red"
  tank:attach(ship)
  tank:set_instigator(ship)
  tank:set_owner(ada.player)
  settle()
  lu.assertEquals(ada:eval(describe, tank), describe(tank))
  lu.assertEquals(testing.client("bob"):eval(describe, tank), describe(tank))
  tank:detach()
  tank:set_owner(nil)
  settle()
  lu.assertEquals(ada:eval(describe, tank), describe(tank))
end

function test_parents_and_owners_may_swap_places()
  local ada = testing.client "ada"
  local a, b = world.spawn { net = {} }, world.spawn { net = {}, position = { 3, 0 } }
  for _ = 1, 2 do
    b:attach(a)
    b:set_owner(a)
    settle()
    b:detach()
    b:set_owner(nil)
    a:attach(b)
    a:set_owner(b)
    settle()
    lu.assertEquals(ada:eval(describe, a), describe(a))
    lu.assertEquals(ada:eval(describe, b), describe(b))
    a:detach()
    a:set_owner(nil)
    a, b = b, a
  end
end

function test_components_come_go_and_are_replaced()
  local ada = testing.client "ada"
  local tank = world.spawn "tank"
  lu.assertEquals(heard(ada), { "begin 50 grey" })
  tank:remove(Stats)
  tank:add(Stats, { color = "red" })
  lu.assertEquals(heard(ada), { "end removed", "begin 100 red" })
  tank:remove(Stats)
  tank:remove "Paint"
  lu.assertEquals(heard(ada), { "end removed" })
  local bob = testing.client "bob"
  lu.assertEquals(heard(bob), {})
  lu.assertNil(bob:eval("return (...):get 'Paint'", tank))
end

function test_parts_are_built_once_as_they_were_given()
  local tank = world.spawn("tank", {
    overrides = { ["flag/Paint.color"] = "black" },
    children = { lamp = { position = { 1, 1 }, components = { Paint = { color = "yellow" } } } },
  })
  tank:child("hatch"):destroy()
  local ada = testing.client "ada"
  lu.assertEquals(ada:eval "return keel.world.count()", world.count())
  lu.assertEquals(ada:eval("return (...):prefab()", tank), tank:prefab())
  for _, name in ipairs { "flag", "lamp", "gun", "gun/scope" } do
    lu.assertEquals(
      ada:eval("local a, name = ...; return a:child(name)", tank, name),
      tank:child(name)
    )
  end
  lu.assertEquals(field(ada, tank:child "flag", "Paint", "color"), "black")
  lu.assertEquals(field(ada, tank:child "lamp", "Paint", "color"), "yellow")
  lu.assertEquals(field(ada, tank, "Stats", "home"), tank:child "gun")
  lu.assertEquals(field(ada, tank:child "gun", "Paint", "on"), tank:child "flag")
end

function test_active_groups_follow()
  local function active(tank)
    local names = {}
    for _, name in ipairs { "flag", "hatch", "gun", "gun/scope" } do
      names[name] = tank:child(name) and tank:child(name):is_active() or nil
    end
    return names
  end
  local tank = world.spawn("tank", { active = { "flag", "gun", "!gun/scope" } })
  local ada = testing.client "ada"
  lu.assertEquals(ada:eval(active, tank), { flag = true, gun = true })
  for _, list in ipairs { { "hatch" }, { "*" } } do
    tank:set_active(list)
    settle()
    lu.assertEquals(ada:eval(active, tank), active(tank))
  end
end

function test_owner_only_data_follows_the_owner()
  local ada, bob = testing.client "ada", testing.client "bob"
  local pawn = world.spawn { net = { owner = ada.player } }
  local safe = world.spawn { net = { owner = pawn } }
  local purse = safe:add(Purse, { pin = "first pin", hint = "a birthday" })
  settle()
  lu.assertEquals(field(ada, safe, "Purse", "pin"), "first pin")
  lu.assertEquals(field(bob, safe, "Purse", "pin"), "")
  local overheard = bob:received()
  lu.assertNotStrContains(overheard, "first pin")
  lu.assertNotStrContains(overheard, "a birthday")
  purse.pin = "second pin"
  pawn:set_owner(bob.player)
  lu.assertEquals(heard(ada), { "pin 'first pin' to ''" })
  lu.assertEquals(heard(bob), { "pin '' to 'second pin'" })
  lu.assertNotStrContains(ada:received(), "second pin")
  lu.assertEquals(field(ada, safe, "Purse", "hint"), "")
  lu.assertEquals(field(bob, safe, "Purse", "hint"), "a birthday")
end

function test_a_reference_resolves_when_its_actor_arrives_and_returns()
  keel.net.relevancy_timeout = 0
  local ada = testing.client "ada"
  local far = world.spawn { name = "far", net = {}, position = { 1000, 0 } }
  local actor = spawn { target = far, bag = { far, 2, boss = far, [far] = "key" } }
  local function read(holder)
    local stats = holder:get "Stats"
    local bag = stats.bag
    return { stats.target or false, bag[1]:is_valid(), bag.boss or false, bag[bag[1]] or false }
  end
  heard(ada)
  lu.assertEquals(ada:eval(read, actor), { false, false, false, false })
  for _ = 1, 2 do
    far:set_position(0, 0)
    testing.advance(0.5)
    lu.assertItemsEquals(heard(ada), { "target nil to far", "bag 2 to 2" })
    lu.assertEquals(ada:eval(read, actor), { far, true, far, "key" })
    far:set_position(1000, 0)
    testing.advance(0.5)
    lu.assertEquals(heard(ada), {})
    lu.assertNil(field(ada, actor, "Stats", "target"))
  end
end

function test_actors_that_arrive_together_find_each_other_in_begin_play()
  local ada = testing.client "ada"
  local a, stats = spawn()
  local b = spawn { target = a }
  stats.target = b
  lu.assertEquals(heard(ada), { "begin 100 grey", "begin 100 grey" })
  lu.assertEquals(field(ada, a, "Stats", "first_target"), b)
  lu.assertEquals(field(ada, b, "Stats", "first_target"), a)
end

function test_an_actor_without_net_reads_as_nil()
  local ada = testing.client "ada"
  local actor = spawn { target = world.spawn {} }
  settle()
  lu.assertTrue(ada:eval("return (...):get('Stats').target == nil", actor))
end

function test_a_child_outlasts_a_parent_that_is_not_relevant()
  keel.net.relevancy_timeout = 0
  local ada = testing.client "ada"
  local ship = spawn()
  local mast = world.spawn { net = { always_relevant = true }, parent = ship, position = { 1, 2 } }
  heard(ada)
  ship:set_position(1000, 0)
  testing.advance(0.6)
  lu.assertEquals(heard(ada), { "end irrelevant" })
  lu.assertEquals({ ada:eval("return (...):position()", mast) }, { 1001, 2, 0 })
  ship:set_position(5, 0)
  testing.advance(0.6)
  lu.assertEquals(ada:eval(describe, mast), describe(mast))
end

function test_a_child_of_an_actor_without_net_is_where_the_server_has_it()
  local ada = testing.client "ada"
  local arm = world.spawn { parent = world.spawn { net = {} }, position = { 1, 0 } }
  local hand = world.spawn { net = {}, parent = arm, position = { 1, 0 } }
  settle()
  hand:move(1, 0)
  testing.advance(0.6)
  lu.assertEquals({ ada:eval("return (...):position()", hand) }, { 3, 0, 0 })
end

function test_a_client_cannot_change_what_is_replicated()
  local actor = spawn { bag = { 1, { 2 } }, buffs = { Buff {} } }
  local ada = testing.client "ada"
  local function refusal(code)
    local chunk = "local a = ...; local s = a:get 'Stats'; return pcall(function() %s end)"
    return select(2, ada:eval(chunk:format(code), actor))
  end
  for code, message in pairs {
    ["s.hp = 1"] = "cannot change 'hp' on a client, because it is replicated",
    ["s.bag[2][1] = 1"] = "cannot change 'bag'",
    ["s.bag[1] = nil"] = "cannot change 'bag'",
    ["table.remove(s.bag)"] = "cannot change 'bag'",
    ["s.buffs[1].power = 9"] = "cannot change 'buffs'",
    ["a:destroy()"] = "cannot destroy actor",
    ["a:remove 'Stats'"] = "cannot remove a component of actor",
    ["a:attach(keel.world.spawn {})"] = "cannot attach actor",
    ["a:revert()"] = "cannot revert actor",
  } do
    lu.assertStrContains(refusal(code), message)
  end
  lu.assertNil(
    refusal "s.color = 'mine'; s.private = 1; a:add('Purse').pin = 'x'; a:remove 'Purse'"
  )
end

function test_a_client_may_destroy_a_part_unless_a_replica_is_below_it()
  local tank = world.spawn "tank"
  world.spawn { net = {}, name = "rider", parent = tank:child "hatch" }
  local ada = testing.client "ada"
  local destroy = "local part = ...; return select(2, pcall(part.destroy, part))"
  lu.assertStrContains(ada:eval(destroy, tank:child "hatch"), '"rider" on a client')
  lu.assertNil(ada:eval(destroy, tank:child "flag"))
end

function test_state_actors_take_over_what_a_client_has_added()
  local function add_state()
    keel.world.state():add("Stats").is_held = true
    keel.world.state():add "Purse"
    keel.world.state():add "Paint"
  end
  world.state():add(Stats, { hp = 5 })
  local ada = testing.client("ada", { setup = add_state })
  lu.assertEquals(heard(ada), { "begin 100 grey", "hp 100 to 5" })
  lu.assertEquals(field(ada, world.state(), "Stats", "hp"), 5)
  lu.assertTrue(field(ada, world.state(), "Stats", "is_held"))
  lu.assertTrue(ada:eval "local s = keel.world.state(); return s:get 'Paint' and not s:get 'Purse'")
  ada.player.state:add(Purse, { pin = "mine" })
  settle()
  lu.assertEquals(ada:eval "return keel.players.me().state:get('Purse').pin", "mine")
end

function test_a_clients_own_actors_with_net_give_way_and_later_ones_stay()
  local ada = testing.client("ada", {
    setup = "keel.world.spawn { net = {}, components = { Stats = { hp = 1 } } }",
  })
  lu.assertEquals(heard(ada), { "begin 1 grey", "end removed" })
  ada:eval "keel.world.spawn({ net = {}, components = { Stats = {} } }):get('Stats').hp = 2"
  lu.assertEquals(heard(ada), { "begin 100 grey" })
end

function test_a_disconnect_ends_replicas_and_leaves_the_state()
  spawn()
  local stats = world.state():add(Stats, { hp = 5 })
  local ada = testing.client "ada"
  heard(ada)
  ada:disconnect()
  lu.assertEquals(heard(ada), { "end removed" })
  ada:eval "local stats = keel.world.state():get 'Stats'; stats.hp = stats.hp + 1"
  stats.hp = 9
  ada:reconnect()
  lu.assertItemsEquals(heard(ada), { "begin 100 grey", "hp 6 to 9" })
end

function test_a_type_that_only_the_server_has_is_left_out()
  local ada = testing.client "ada"
  world.component { name = "Brain", fields = { { "mood", "", replicate = true } } }
  local actor, stats = spawn()
  local brain = actor:add "Brain"
  heard(ada)
  brain.mood, stats.hp = "cross", 1
  lu.assertEquals(heard(ada), { "hp 100 to 1" })
end

function test_a_client_that_tells_of_actors_is_dropped()
  local ada = testing.client "ada"
  ada:send "\34\1\1"
  settle()
  lu.assertStrContains(ada.reason, "only a server tells of actors")
end
