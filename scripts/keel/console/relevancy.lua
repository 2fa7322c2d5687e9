-- :relevancy, which gives a text and the data behind it.
local actors = require "console.actors"
local natives = require "console.natives"
local net = require "keel.net"
local players = require "keel.players"
local text = require "console.text"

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
---@return string, table[]
local function explain(actor)
  if actor:remote_role() == "none" and net.mode() == "server" then
    text.fail("%s is not replicated; spawn it with `net = {}`", tostring(actor))
  end
  local answers = {}
  for index, player in ipairs(players.list()) do
    local is_relevant, rule = net.relevancy(actor, player)
    local copy = natives.describe_copy(actor, player)
    answers[index] = {
      player = player.name,
      relevant = is_relevant,
      rule = rule,
      copy = state_of(copy),
      age = copy and copy.has_it and copy.age or nil,
    }
  end
  local headings = { "PLAYER", "RELEVANT", "RULE", "COPY", "LAST SENT" }
  return text.listing(answers, "player", headings, function(answer)
    local age = answer.age and ("%.1f s ago"):format(answer.age) or "-"
    return { answer.player, answer.relevant and "yes" or "no", answer.rule, answer.copy, age }
  end),
    answers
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
---@param word? string an actor
---@return string, table[]
function relevancy.run(session, word)
  if net.mode() == "client" then
    text.fail "the server decides what is relevant; attach to its console"
  end
  if word then
    return explain(actors.choose(session, word))
  end
  return summarize()
end

return relevancy
