-- Roles, ticks and modes, as a server and its clients see them.
local lu = require "luaunit"
local testing = require "keel.testing"
local world = keel.world

local Server = world.component { name = "Server", tick_on = "server" }
local Clients = world.component { name = "Clients", tick_on = "clients" }
local TYPES = {
  Default = world.component { name = "Default" },
  Server = Server,
  Clients = Clients,
  Heir = world.component { name = "Heir", extends = Clients },
  Everywhere = world.component { name = "Everywhere", extends = Server, tick_on = "everywhere" },
}
for _, Type in pairs(TYPES) do
  function Type:tick()
    self.has_ticked = true
  end
end

local Purse = world.component {
  name = "Purse",
  default_replication = "owner_only",
  fields = { { "gold", 0, replicate = true }, { "is_open", false } },
}
function Purse:init()
  if self.is_open then
    self:set_replication "everyone"
  end
end

local ALL = { Default = {}, Server = {}, Clients = {}, Heir = {}, Everywhere = {} }

local function roles(actor)
  return actor:local_role() .. " " .. actor:remote_role()
end

local function tickers(name)
  local names = {}
  for _, type in ipairs { "Default", "Server", "Clients", "Heir", "Everywhere" } do
    if world.find(name):get(type).has_ticked then
      table.insert(names, type)
    end
  end
  return table.concat(names, " ")
end

local function spawn(recipe)
  world.spawn(recipe)
end

function test_roles_follow_the_chain_of_owners()
  local ann, bob = testing.client "ann", testing.client "bob"
  local pawn = world.spawn { net = true }
  local gun = world.spawn { net = { owner = pawn } }
  for _, pair in ipairs { { ann, bob }, { bob, ann } } do
    local owner, other = table.unpack(pair)
    owner.player:possess(pawn)
    testing.step(3)
    lu.assertIs(owner:eval "return keel.players.me().pawn", pawn)
    lu.assertEquals(roles(gun), "authority autonomous")
    lu.assertEquals(owner:eval(roles, gun), "autonomous authority")
    lu.assertEquals(other:eval(roles, gun), "simulated authority")
  end
  keel.players.me():possess(pawn)
  local state = ann.player.state
  testing.step(3)
  lu.assertEquals(roles(gun), "authority simulated")
  lu.assertEquals(bob:eval(roles, gun), "simulated authority")
  lu.assertEquals(ann:eval(roles, state), "autonomous authority")
  lu.assertEquals(ann:eval "return keel.world.spawn { net = true }:remote_role()", "none")
end

function test_components_tick_where_their_type_says()
  local ann = testing.client "ann"
  world.spawn { name = "shared", net = true, components = ALL }
  ann:eval(spawn, { name = "own", components = ALL })
  testing.step(4)
  lu.assertEquals(tickers "shared", "Default Server Clients Heir Everywhere")
  lu.assertEquals(ann:eval(tickers, "shared"), "Clients Heir Everywhere")
  lu.assertEquals(ann:eval(tickers, "own"), "Default Clients Heir Everywhere")
  ann:disconnect()
  testing.step(4)
  lu.assertEquals(ann:eval(tickers, "own"), "Default Server Clients Heir Everywhere")
end

function test_one_component_may_have_another_mode_than_its_type()
  local ann = testing.client "ann"
  for is_open, expected in pairs { [false] = 0, [true] = 5 } do
    local actor = world.spawn { net = true, components = { Purse = { is_open = is_open } } }
    actor:get(Purse).gold = 5
    testing.step(3)
    local gold = ann:eval(function(replica)
      local purse = replica:get "Purse"
      return purse and purse.gold or 0
    end, actor)
    lu.assertEquals(gold, expected)
  end
end

function test_a_client_cannot_steer_the_servers_actor()
  local ann = testing.client "ann"
  local actor = world.spawn { net = { owner = ann.player } }
  testing.step(3)
  local messages = ann:eval(function(replica)
    local me = keel.players.me()
    return {
      select(2, pcall(replica.set_owner, replica, nil)),
      select(2, pcall(replica.set_dormancy, replica, "all")),
      select(2, pcall(replica.flush_dormancy, replica)),
      select(2, pcall(replica.force_relevant, replica, me)),
      select(2, pcall(keel.net.relevancy, replica, me)),
      select(2, pcall(me.possess, me, replica)),
    }
  end, actor)
  lu.assertEquals(#messages, 6)
  for _, message in ipairs(messages) do
    lu.assertStrContains(message, "only the server")
  end
end
