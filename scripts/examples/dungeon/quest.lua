-- The rules of a game from the gate to the crown, and its save. They run on the server.
local Floor = require "floor"
local app = require "keel.app"
local content = require "content"
local effects = require "effects"
local handle = require "keel.handle"
local log = require "keel.log"
local messages = require "keel.messages"
local net = require "keel.net"
local party = require "party"
local players = require "keel.players"
local save = require "keel.save"
local task = require "keel.task"
local world = require "keel.world"

local MOURNING = 1.5

local quest = { slot = "quest" }

-- How the last game ended. It is on the state actor, so it outlives travel and reaches clients.
local Outcome = world.component {
  name = "Outcome",
  fields = {
    { "has_won", false, replicate = true },
    { "gold", 0, type = "integer", replicate = true },
  },
}

world.level("gate", {})

---@return table?
function quest.outcome()
  return world.state():get(Outcome)
end

---@return boolean
function quest.has_save()
  for _, saved in ipairs(save.list() or {}) do
    if saved.slot == quest.slot then
      return true
    end
  end
  return false
end

--- A party that has fallen is not saved, so that the save before can be tried again.
function quest.save()
  if net.is_server() and Floor.current() and party.is_standing() then
    save.write(quest.slot)
  end
end

--- Waits until the party is there.
---@param depth integer
function quest.enter(depth)
  if world.travel("floor_" .. depth):wait() then
    log.debug("entered floor", depth, "with seed", assert(Floor.current()).seed)
    quest.save()
  end
end

--- Waits until the save is read.
---@return boolean? is_resumed
---@return string? message
function quest.resume()
  local is_read, message = save.read(quest.slot):wait()
  if is_read then
    party.muster()
  end
  return is_read, message
end

---@param has_won boolean
local function finish(has_won)
  local gold = party.gold()
  if not world.travel("gate"):wait() then
    return
  end
  party.disband()
  local outcome = quest.outcome() or world.state():add(Outcome)
  outcome.has_won = has_won
  outcome.gold = gold
  if has_won and quest.has_save() then
    save.remove(quest.slot)
  end
  messages.send("Dungeon.Quest.Ended", { has_won = has_won, gold = gold }, { to = "clients" })
end

local mourning = handle.invalid

--- Ends the game if nobody stands a moment after the latest fall.
local function mourn()
  mourning:release()
  mourning = task.delay(MOURNING, function()
    if Floor.current() and #players.list() > 0 and not party.is_standing() then
      task.spawn(finish, false)
    end
  end)
end

-- Any player may ask, so that a server without a window can be played on.
messages.accept "Dungeon.Quest.Begin"
messages.listen("Dungeon.Quest.Begin", function(how)
  if not content.is_loaded() or Floor.current() then
    return
  elseif how == "as saved" and quest.has_save() then
    task.spawn(quest.resume)
  else
    task.spawn(quest.enter, 1)
  end
end)

messages.listen("Dungeon.Exit.Reached", function(exit)
  local floor = assert(Floor.current())
  if floor:gold_missing() > 0 then
    effects.show("Bad.Toll", exit, ("Bring %d more gold"):format(floor:gold_missing()))
  elseif floor:is_last() then
    task.spawn(finish, true)
  else
    task.spawn(quest.enter, floor.depth + 1)
  end
end)

messages.listen("Dungeon.Hero.Fell", mourn)

players.on_join(function(player)
  if net.is_server() and Floor.current() then
    party.admit(player)
  end
end)

players.on_leave(function(player)
  if net.is_server() and player.pawn then
    party.excuse(player.pawn)
    mourn()
  end
end)

app.on_quit(quest.save)

return quest
