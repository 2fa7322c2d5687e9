-- :relevancy, which gives a text and the data behind it.
local actors = require "console.actors"
local natives = require "console.natives"
local net = require "keel.net"
local players = require "keel.players"
local text = require "console.text"
local world = require "keel.world"

local relevancy = {}

---@param copy console.Copy?
---@return string
local function state_of(copy)
  if not copy then
    return "plays here"
  elseif not copy.has_it then
    return "absent"
  end
  return copy.is_behind and "behind" or copy.is_dormant and "dormant" or "current"
end

---@param actor keel.Actor
---@param player keel.Player
---@return table
local function answer_for(actor, player)
  local is_relevant, rule = net.relevancy(actor, player)
  local copy = natives.describe_copy(actor, player)
  return {
    player = player.name,
    actor = actor.id,
    name = actor.name or actor:prefab(),
    relevant = is_relevant,
    rule = rule,
    copy = state_of(copy),
    age = copy and copy.has_it and copy.age or nil,
  }
end

---@param answers table[]
---@param noun string what a row is about
---@param label_of fun(answer: table): string
---@return string, table[]
local function list(answers, noun, label_of)
  local headings = { noun:upper(), "RELEVANT", "RULE", "COPY", "LAST SENT" }
  return text.listing(answers, noun, headings, function(answer)
    local age = answer.age and ("%.1f s ago"):format(answer.age) or "-"
    return { label_of(answer), answer.relevant and "yes" or "no", answer.rule, answer.copy, age }
  end),
    answers
end

---@param actor keel.Actor
---@return string, table[]
local function explain_actor(actor)
  if actor:remote_role() == "none" and net.mode() == "server" then
    text.fail("%s is not replicated; spawn it with `net = {}`", tostring(actor))
  end
  local answers = {}
  for index, player in ipairs(players.list()) do
    answers[index] = answer_for(actor, player)
  end
  return list(answers, "player", function(answer)
    return answer.player
  end)
end

-- The relevant actors come first, since a long listing is cut.
---@param player keel.Player
---@return string, table[]
local function explain_player(player)
  local answers, others = {}, {}
  for actor in world.each() do
    local is_relevant, rule = net.relevancy(actor, player)
    if rule ~= "not_replicated" then
      table.insert(is_relevant and answers or others, answer_for(actor, player))
    end
  end
  table.move(others, 1, #others, #answers + 1, answers)
  return list(answers, "actor", function(answer)
    return answer.actor .. (answer.name and " " .. answer.name or "")
  end)
end

---@param word string an id or a name
---@return keel.Player?
local function find_player(word)
  local named
  for _, player in ipairs(players.list()) do
    if player.id == word then
      return player
    end
    named = named or player.name == word and player or nil
  end
  return named
end

---@return string, table[]
local function summarize()
  local network, clients = natives.network(), {}
  for index, connection in ipairs(network.connections) do
    clients[index] = {
      player = connection.player.name,
      actors = connection.actors,
      sent = connection.sent,
      backlog = connection.backlog,
    }
  end
  return text.listing(clients, "client", { "PLAYER", "ACTORS", "SENT", "BACKLOG" }, function(client)
    return {
      client.player,
      ("%d of %d"):format(client.actors, network.actors),
      ("%.0f B/s"):format(client.sent),
      ("%d B"):format(client.backlog),
    }
  end),
    clients
end

---@param session console.Session
---@param word? string a player, or else an actor
---@return string, table[]
function relevancy.run(session, word)
  if net.mode() == "client" then
    text.fail "the server decides what is relevant; attach to its console"
  end
  if not word then
    return summarize()
  end
  local player = find_player(word)
  if player then
    return explain_player(player)
  end
  return explain_actor(actors.choose(session, word))
end

return relevancy
