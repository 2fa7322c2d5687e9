-- The settings screen, as a layer. It takes every press while it is open. Releases pass, so that
-- the game lets go of what was held when the screen came up.
local keyboard = require "screens.settings.keyboard"
local layout = require "screens.settings.layout"
local paint = require "screens.settings.paint"
local pointer = require "screens.settings.pointer"

local layer = {}

function layer.draw()
  pointer.drag(layout.current(), keel.input.mouse())
  paint.screen(layout.current())
end

---@param key string
---@param down boolean
---@param is_repeat boolean
---@return boolean is_consumed
function layer.key(key, down, is_repeat)
  keyboard.key(layout.current(), key, down, is_repeat)
  return down
end

---@param button string
---@param down boolean
---@param x number
---@param y number
---@return boolean is_consumed
function layer.mouse(button, down, x, y)
  pointer.button(layout.current(), button, down, x, y)
  return down
end

---@param text string
---@return boolean is_consumed
function layer.text(text)
  keyboard.text(layout.current(), text)
  return true
end

return layer
