-- Damaged messages through real runtimes, which reaches the readers that tests/fuzz cannot.
-- For a longer search, raise ROUNDS and vary --seed.
local lu = require "luaunit"
local messages, prefab, testing, tilemap, world =
  keel.messages, keel.prefab, keel.testing, keel.tilemap, keel.world

local ROUNDS = 150

-- Kinds of message, from core/net/kinds.h.
local CORRECTION, REPORT, TRAVEL, ARRIVED, CALL, RELAYED = 50, 52, 64, 65, 80, 81

local Gun = world.component {
  name = "Gun",
  fields = {
    { "ammo", 10, replicate = true },
    { "label", "", replicate = true },
    { "notes", {}, replicate = true },
  },
  rpc = {
    shoot = { to = "server", reliable = true },
    flash = { to = "multicast", reliable = true },
  },
}
local shots = 0
function Gun:shoot()
  shots = shots + 1
end
function Gun:flash() end
function Gun:on_rep_notes() end
world.component { name = "Hat", fields = { { "size", 1.5, replicate = true } } }

prefab.define("tank", {
  components = { Gun = {} },
  children = { barrel = { components = { Hat = {} } } },
})
world.level("field", { prefab = "tank" })
messages.accept "Chat"
messages.listen("Chat", function() end)

local function split_into_messages(stream)
  local list, at = {}, 1
  while at <= #stream do
    local size, shift = 0, 0
    repeat
      local byte = stream:byte(at)
      size, shift, at = size | (byte & 127) << shift, shift + 7, at + 1
    until byte < 128
    table.insert(list, stream:sub(at, at + size - 1))
    at = at + size
  end
  return list
end

local function damage(message)
  local at = math.random(#message)
  local before, after = message:sub(1, at - 1), message:sub(at + 1)
  local byte = message:byte(at)
  local choices = {
    before .. string.char(math.random(0, 255)) .. after,
    before .. string.char(math.random(0, 8)) .. after,
    before .. string.char(byte ~ 1 << math.random(0, 7)) .. after,
    before .. string.char((byte + 1) % 256) .. after,
    before .. string.char((byte - 1) % 256) .. after,
    before .. "\xff\xff\xff\xff\xff\xff\xff\x7f" .. after,
    message:sub(1, at) .. message:sub(math.random(#message)),
    message:sub(1, at),
  }
  return choices[math.random(#choices)]
end

-- One message is damaged, and now and then one is left out or comes out of turn.
local function damage_some(list)
  local copy = table.move(list, 1, #list, 1, {})
  local index = math.random(#copy)
  copy[index] = damage(copy[index])
  if math.random(3) == 1 then
    copy[math.random(#copy)] = list[math.random(#list)]
  end
  return copy
end

-- What a client is told about actors that only it ever has.
local function record_a_scene(witness)
  local function spawn(description, movement)
    description.net = { owner = witness.player, only_relevant_to_owner = true, movement = movement }
    return world.spawn(description)
  end
  testing.advance(0.1)
  witness:received()
  local tank = spawn { prefab = "tank", name = "tank", tags = { "Red" } }
  local rider = spawn({ components = { Hat = { size = 2 } } }, "owner")
  local map = tilemap.new { name = "floor", size = 16, solid = { 2 } }
  local steps = {
    function()
      tank:get(Gun).notes = { friend = rider, who = witness.player, list = { 1, 2.5, "x" } }
      map:fill(-2, 0, 3, 2, 2)
    end,
    function()
      tank:set_position(3, 4)
      tank:get(Gun):flash(rider, { 1, 2 })
      messages.send("Chat", { text = "hello" }, { to = witness.player })
    end,
    function()
      rider:attach(tank)
      rider:add(Gun, { label = "spare" })
      tank:add_tag "Blue"
    end,
    function()
      rider:remove "Hat"
      witness.player:possess(tank)
    end,
    function()
      tank:destroy()
      testing.client("passer-by"):disconnect()
    end,
  }
  for _, step in ipairs(steps) do
    testing.advance(0.05)
    step()
  end
  testing.advance(0.2)
  return split_into_messages(witness:received())
end

-- Returns the number of rounds that ended the victim's connection.
local function play_rounds(victim, play)
  local dropped = 0
  for _ = 1, ROUNDS do
    play()
    testing.advance(0.05)
    dropped = dropped + (victim.reason and 1 or 0)
    victim:cut()
    testing.advance(0.04)
    victim:reconnect()
  end
  return dropped
end

local function assert_plays_on(client)
  lu.assertNil(client.reason)
  local actor = world.spawn { components = { Gun = { ammo = 3 } }, net = { owner = client.player } }
  testing.advance(0.2)
  lu.assertEquals(client:eval("return (...):get('Gun').ammo", actor), 3)
end

function test_a_client_outlives_damaged_messages()
  local witness = testing.client "witness"
  local scene = record_a_scene(witness)
  local victim = testing.client "victim"
  for _, message in ipairs(scene) do
    victim:deliver(message)
  end
  testing.advance(0.1)
  lu.assertNil(victim.reason)
  victim:cut()
  testing.advance(0.1)
  victim:reconnect()

  local dropped = play_rounds(victim, function()
    for _, message in ipairs(damage_some(scene)) do
      victim:deliver(message)
    end
    if math.random(8) == 1 then -- seldom, as the server drops whoever arrives unasked
      local travel = string.pack("Bs1", TRAVEL, "api:field")
      victim:deliver(math.random(2) == 1 and travel or damage(travel))
      testing.advance(0.1)
    end
  end)
  lu.assertTrue(dropped > ROUNDS / 10 and dropped < ROUNDS, dropped)
  assert_plays_on(victim)
end

-- A client's messages are so like the server's that they can be made from them.
local function make_requests(client)
  client:received()
  local tank = world.spawn { prefab = "tank", net = { owner = client.player, movement = "owner" } }
  testing.advance(0.1)
  tank:get(Gun):flash(tank, client.player, { 1, 2.5, name = "x" })
  messages.send("Chat", { text = "hello", about = tank }, { to = client.player })
  testing.advance(0.1)
  local requests = { string.char(ARRIVED, 0) }
  for _, message in ipairs(split_into_messages(client:received())) do
    local kind = message:byte()
    if kind == CALL or kind == RELAYED then
      table.insert(requests, (message:gsub("flash", "shoot")))
    elseif kind == CORRECTION then
      local id, motion = message:sub(2, 2), message:sub(5)
      local seen_all, late_frame, is_exact = "\xff\x7f", "\xff\x7f", "\1"
      table.insert(
        requests,
        string.char(REPORT) .. id .. seen_all .. late_frame .. is_exact .. motion
      )
    end
  end
  lu.assertEquals(#requests, 4)
  return requests
end

function test_a_server_outlives_damaged_messages()
  local bystander = testing.client "bystander"
  local faulty = testing.client "faulty"
  local requests = make_requests(faulty)
  for _, message in ipairs(requests) do
    faulty:send(message)
  end
  testing.advance(0.1)
  lu.assertEquals({ shots, faulty.reason }, { 1 })

  local dropped = play_rounds(faulty, function()
    for _, message in ipairs(damage_some(requests)) do
      faulty:send(message)
    end
  end)
  lu.assertTrue(dropped > ROUNDS / 10 and dropped < ROUNDS, dropped)
  assert_plays_on(bystander)
end
