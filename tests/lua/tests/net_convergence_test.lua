-- Seeded random play over a bad link, after which each client must have exactly the server's state.
-- luacheck: globals heard describe_world
local lu = require "luaunit"
local net = require "keel.net"
local testing = require "keel.testing"
local world = require "keel.world"

local BAD_LINK = { latency = 0.15, jitter = 0.1, loss = 0.3 }
local FRAMES, MOST_ACTORS, REACH = 400, 40, 220
local SETTLING_SECONDS = 10
local TAGS = { "Red", "Red.Dark", "Blue" }
local DORMANCIES = { "awake", "awake", "never", "partial", "all" }

local Probe = world.component {
  name = "Probe",
  fields = {
    { "key", 0, replicate = true },
    { "count", 0, replicate = true },
    { "bag", {}, replicate = true },
    { "friend", type = "actor", replicate = true },
  },
  rpc = { ping = { to = "multicast", reliable = true }, blink = { to = "multicast" } },
}
world.component {
  name = "Secret",
  replication = "owner_only",
  fields = { { "text", "", replicate = true } },
}
world.component { name = "Extra", fields = { { "level", 0, replicate = true } } }
local Line = world.component {
  name = "Line",
  rpc = {
    up = { to = "server", reliable = true },
    down = { to = "client", reliable = true },
  },
}
keel.prefab.define("probe", { components = { Probe = { count = 5 }, Secret = {} }, tags = TAGS })

heard = { pings = {}, down = {} } -- and on the server, a list for each caller

function Probe:net_dormant()
  return self.key % 2 == 0
end

function Probe:ping(number)
  table.insert(heard.pings, number)
end

function Probe:blink() end

function Line:up(number)
  table.insert(heard[net.caller().name], number)
end

function Line:down(number)
  table.insert(heard.down, number)
end

local function key_of(actor)
  return actor and actor:is_valid() and actor:get("Probe").key or nil
end

-- All that should be the same on both sides, by key.
function describe_world()
  local described = {}
  for actor in world.each { component = "Probe" } do
    local probe, secret, extra = actor:get "Probe", actor:get "Secret", actor:get "Extra"
    local bag, tags = {}, {}
    for name, item in pairs(probe.bag) do
      bag[name] = { amount = item.amount, from = key_of(item.from) }
    end
    for index, tag in ipairs(TAGS) do
      tags[index] = actor:has_tag(tag)
    end
    described[probe.key] = {
      name = actor.name,
      count = probe.count,
      bag = bag,
      friend = key_of(probe.friend),
      secret = secret and secret.text ~= "" and secret.text or nil,
      level = extra and extra.level,
      tags = tags,
      parent = key_of(actor:parent()),
      local_position = { actor:local_position() },
      position = { actor:position() },
      rotation = { actor:rotation() },
      scale = { actor:scale() },
    }
  end
  return described
end

-- The server's side of one game.
local actors, seats, entitled, serial = {}, {}, {}, 0

local function next_serial()
  serial = serial + 1
  return serial
end

local function pick(list)
  return list[math.random(#list)]
end

local function coordinate()
  return (math.random() * 2 - 1) * REACH
end

local function is_probe(value)
  for _, actor in ipairs(actors) do
    if actor == value then
      return true
    end
  end
  return false
end

local function leads_to(actor, wanted, method)
  while actor ~= wanted and is_probe(actor) do
    actor = actor[method](actor)
  end
  return actor == wanted
end

local function owning_player(actor)
  local owner = actor:owner()
  if is_probe(owner) then
    return owning_player(owner)
  end
  return owner
end

local function may_be_dormant(actor)
  return actor:dormancy() ~= "awake" and actor:dormancy() ~= "never"
end

local function new_secret()
  return ("secret%d!"):format(next_serial())
end

local function spawn()
  local key = next_serial()
  local actor = world.spawn {
    prefab = math.random(2) == 1 and "probe" or nil,
    name = "probe" .. key,
    position = { coordinate(), coordinate() },
    components = { Probe = { key = key }, Secret = { text = new_secret() } },
    net = {
      owner = math.random(3) == 1 and pick(seats).client.player or nil,
      always_relevant = math.random(10) == 1,
      only_relevant_to_owner = math.random(10) == 1,
      use_owner_relevancy = math.random(5) == 1,
      dormancy = math.random(6) == 1 and "initial" or nil,
    },
  }
  table.insert(actors, actor)
end

local CHANGES = {
  function(actor)
    actor:destroy()
  end,
  function(actor)
    actor:set_position(coordinate(), coordinate())
  end,
  function(actor)
    actor:set_velocity(coordinate() / 10, coordinate() / 10)
  end,
  function(actor)
    actor:set_rotation(math.random())
    actor:set_scale(0.5 + math.random())
  end,
  function(actor)
    actor:get("Probe").count = math.random(0, 9)
  end,
  function(actor, other)
    actor:get("Probe").friend = math.random(4) > 1 and other or nil
  end,
  function(actor, other)
    actor:get("Probe").bag[pick(TAGS)] = math.random(4) > 1 and { amount = 1, from = other } or nil
  end,
  function(actor)
    local item = actor:get("Probe").bag[pick(TAGS)] or { amount = 0 }
    item.amount = item.amount + 1
  end,
  function(actor)
    actor:get("Secret").text = new_secret()
  end,
  function(actor)
    if actor:get "Extra" then
      actor:remove "Extra"
    end
    if math.random(3) > 1 then
      actor:add("Extra", { level = math.random(0, 9) })
    end
  end,
  function(actor)
    actor[pick { "add_tag", "remove_tag" }](actor, pick(TAGS))
  end,
  function(actor, other)
    if math.random(3) == 1 then
      actor:detach()
    elseif not leads_to(other, actor, "parent") then
      actor:attach(other)
    end
  end,
  function(actor, other)
    if math.random(2) == 1 then
      actor:set_owner(math.random(4) > 1 and pick(seats).client.player or nil)
    elseif not leads_to(other, actor, "owner") then
      actor:set_owner(other)
    end
  end,
  function(actor)
    actor:set_hidden(math.random(2) == 1)
    actor:set_collision(math.random(2) == 1)
  end,
  function(actor)
    if actor:dormancy() ~= "never" then
      actor:set_dormancy(pick(DORMANCIES))
    end
  end,
  function(actor)
    actor:flush_dormancy()
  end,
  function(actor)
    actor:get("Probe"):ping(next_serial())
    actor:get("Probe"):blink()
  end,
  function()
    pick(seats).client.player.pawn:set_position(coordinate(), coordinate())
  end,
  function()
    local seat = pick(seats)
    table.insert(seat.down, next_serial())
    seat.client.player.pawn:get("Line"):down(serial)
  end,
  function()
    local seat, number = pick(seats), next_serial()
    local was_called = seat.client:eval(function()
      local pawn = keel.players.me().pawn
      return pawn ~= nil and (pawn:get("Line"):up(number) or true)
    end)
    seat.up[#seat.up + 1] = was_called and number or nil
  end,
}

-- Forgets the actors that have ended, and notes who may have been told each secret.
local function take_stock()
  for index = #actors, 1, -1 do
    if not actors[index]:is_valid() then
      table.remove(actors, index)
    end
  end
  for _, actor in ipairs(actors) do
    local owner = owning_player(actor)
    if owner then
      entitled[owner.name .. actor:get("Secret").text] = true
    end
  end
end

local function play_a_frame()
  for _ = 1, math.random(0, 4) do
    if #actors < 2 or #actors < MOST_ACTORS and math.random(8) == 1 then
      spawn()
    else
      pick(CHANGES)(pick(actors), pick(actors))
    end
    take_stock()
  end
end

local function join(name)
  local client = testing.client(name, BAD_LINK)
  client.player:possess(world.spawn { components = { Line = {} }, net = {} })
  heard[name] = {}
  table.insert(seats, { client = client, up = {}, down = {} })
end

-- What the client should have of an actor: a reference to one that it lacks reads as nil.
local function narrow(expected, actor, player, held)
  local function if_held(key)
    return key and held[key] and key or nil
  end
  expected.friend = if_held(expected.friend)
  for _, item in pairs(expected.bag) do
    item.from = if_held(item.from)
  end
  expected.secret = owning_player(actor) == player and expected.secret or nil
  return expected
end

local function take_place(described)
  local place = { described.position, described.rotation, described.scale }
  described.position, described.rotation, described.scale = nil, nil, nil
  return place
end

local function is_below_a_stale_copy(actor, player, held)
  local parent = actor:parent()
  if not parent or not held[key_of(parent)] then
    return false
  end
  return not net.relevancy(parent, player) or is_below_a_stale_copy(parent, player, held)
end

-- Names an actor and those above it, with what decides how they are sent.
local function label_of(actor, player, held)
  local facts = ("%s (%s, %s, %s)"):format(
    actor.name,
    actor:dormancy(),
    net.relevancy(actor, player) and "relevant" or "irrelevant",
    held[key_of(actor)] and "held" or "not held"
  )
  return actor:parent() and facts .. " on " .. label_of(actor:parent(), player, held) or facts
end

local function check_copy(actor, player, expected, held, label)
  local copy = held[key_of(actor)]
  lu.assertNotNil(copy, label .. " is missing")
  local place, expected_place = take_place(copy), take_place(expected)
  if not is_below_a_stale_copy(actor, player, held) then
    lu.assertAlmostEquals(place, expected_place, expected.parent and 1e-6 or 0, label)
  end
  if expected.parent and not held[expected.parent] then
    expected.parent, expected.local_position = nil, copy.local_position
  end
  lu.assertEquals(copy, narrow(expected, actor, player, held), label)
end

local function check_state(client)
  local held, expected = client:eval "return describe_world()", describe_world()
  local relevant_count = 0
  for key in pairs(held) do
    lu.assertNotNil(expected[key], ("%s still has the ended probe%d"):format(client.name, key))
  end
  for _, actor in ipairs(actors) do
    local label = client.name .. "'s " .. label_of(actor, client.player, held)
    if net.relevancy(actor, client.player) then
      relevant_count = relevant_count + 1
      check_copy(actor, client.player, expected[key_of(actor)], held, label)
    elseif not may_be_dormant(actor) then
      lu.assertNil(held[key_of(actor)], label .. " is not relevant")
    end
  end
  return relevant_count
end

local function check_calls(seat)
  local its = seat.client:eval "return heard"
  lu.assertEquals(heard[seat.client.name], seat.up)
  lu.assertEquals(its.down, seat.down)
  for index = 2, #its.pings do
    lu.assertTrue(its.pings[index - 1] < its.pings[index], "a call came twice, or out of order")
  end
end

local function check_secrets(client)
  local count = 0
  for secret in client:received():gmatch "secret%d+!" do
    lu.assertTrue(entitled[client.name .. secret], client.name .. " was sent " .. secret)
    count = count + 1
  end
  return count
end

-- Calls that are on their way are lost with a connection, so those of a seat begin anew.
local function rejoin(seat)
  table.remove(seats, 1)
  seat.client:cut()
  testing.step(FRAMES // 10)
  seat.client:reconnect()
  seat.client:eval "heard.down = {}"
  seat.up, seat.down, heard[seat.client.name] = {}, {}, {}
  table.insert(seats, seat)
end

-- `salt` makes the games of one `--seed` differ.
local function converge(salt, interlude)
  math.randomseed(salt, math.random(1 << 30))
  join "ann"
  local play = keel.app.on_tick(play_a_frame)
  for _, name in ipairs { "bob", "cy" } do
    testing.step(FRAMES // 4)
    join(name)
  end
  if interlude then
    interlude()
  end
  testing.step(FRAMES // 2)
  play:release()
  for _, actor in ipairs(actors) do
    actor:set_velocity(0, 0)
    if may_be_dormant(actor) then
      actor:flush_dormancy()
    end
  end
  testing.advance(SETTLING_SECONDS)

  local compared, secrets = 0, 0
  for _, seat in ipairs(seats) do
    lu.assertNil(seat.client.reason)
    compared = compared + check_state(seat.client)
    secrets = secrets + check_secrets(seat.client)
    check_calls(seat)
  end
  lu.assertTrue(compared > 0 and secrets > 0, "the play compared nothing")
end

function test_random_play_converges()
  converge(1)
end

function test_random_play_converges_when_actors_leave_at_once()
  net.relevancy_timeout = 0
  converge(2)
end

function test_random_play_converges_with_little_bandwidth()
  net.listen("0", { bandwidth = 2048 })
  converge(3)
end

function test_random_play_converges_for_a_client_that_returns()
  converge(4, function()
    rejoin(seats[1])
  end)
end

function test_random_play_converges_for_a_client_that_stalls()
  converge(5, function()
    seats[1].client:freeze()
    testing.advance(2)
    seats[1].client:freeze(false)
  end)
end

function test_a_child_keeps_its_place_as_its_parent_comes_and_goes()
  net.relevancy_timeout = 0
  local ann = testing.client "ann"
  for _, dormancy in ipairs { "awake", "all" } do
    local cart = world.spawn { position = { 900, 0 }, net = {} }
    local flag = world.spawn { net = { always_relevant = true, dormancy = dormancy } }
    flag:attach(cart)
    for _, x in ipairs { 900, 10.1, 900.1, 20.1 } do
      cart:set_position(x, 0)
      testing.advance(1)
      lu.assertEquals(ann:eval("return (...):parent()", flag), x < 900 and cart or nil)
      lu.assertEquals({ ann:eval("return (...):position()", flag) }, { flag:position() })
    end
  end
end
