-- The heroes together, one for each player. Enemies hunt those with the tag Hero.Standing.
local Hero = require "hero"
local players = require "keel.players"
local room = require "room"
local world = require "keel.world"

local ENTRANCE = { room.SIZE / 2, room.SIZE * 0.75 }

local party = {}

--- That of absent players counts too.
---@return integer
function party.gold()
  local gold = 0
  for actor in world.each { component = Hero } do
    gold = gold + actor:get(Hero).gold
  end
  return gold
end

---@return boolean
function party.is_standing()
  return world.count { tag = "Hero.Standing" } > 0
end

---@param hero keel.Actor
---@return boolean
function party.is_played(hero)
  local player = hero:owner() --[[@as keel.Player?]]
  return player ~= nil and players.find(player.id) ~= nil
end

--- Puts a player's hero, new or as they left it, beside another.
---@param player keel.Player
function party.admit(player)
  local companion = world.nearest(0, 0, { tag = "Hero.Standing" })
  local x, y = table.unpack(companion and { companion:position() } or ENTRANCE)
  local hero = player.pawn or world.spawn "hero"
  player:possess(hero)
  hero:set_position(x, y)
  hero:set_hidden(false)
  hero:set_collision(true)
  hero:get(Hero):heal(hero:get(Hero).hearts == 0 and 1 or 0)
end

--- Keeps a hero out of harm's way until its player is back.
---@param hero keel.Actor
function party.excuse(hero)
  hero:remove_tag "Hero.Standing"
  hero:set_hidden(true)
  hero:set_collision(false)
end

--- Makes the heroes match the players, who may not be those of a save.
function party.muster()
  for _, player in ipairs(players.list()) do
    if not player.pawn or not player.pawn:has_tag "Hero.Standing" then
      party.admit(player)
    end
  end
  for hero in world.each { component = Hero } do
    if not party.is_played(hero) then
      party.excuse(hero)
    end
  end
end

--- Brings everyone to a floor's entrance, rested.
function party.regroup()
  party.muster()
  for index, player in ipairs(players.list()) do
    player.pawn:set_position(ENTRANCE[1] - (index - 1) % 4, ENTRANCE[2])
    player.pawn:get(Hero):heal(Hero.HEARTS)
  end
end

function party.disband()
  for hero in world.each { component = Hero } do
    hero:destroy()
  end
end

return party
