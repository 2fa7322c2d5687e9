-- What the player at this machine wants their hero to do.
local input = require "keel.input"
local options = require "options"

local controls = {}

---@param arrow string
---@param letter string
---@return integer
local function held(arrow, letter)
  return (input.is_down(arrow) or input.is_down(letter)) and 1 or 0
end

---@param _ keel.Actor the hero
---@return number dx, number dy, boolean strikes
function controls.read(_)
  local dx = held("right", "d") - held("left", "a")
  local dy = held("down", "s") - held("up", "w")
  return dx, dy, input.pressed(options.general.strike)
end

return controls
