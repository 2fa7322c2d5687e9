-- The loading layer: a script's screen, or else the built-in one.
local natives = require "screens.loading_natives"
local theme = require "screens.theme"

local draw = keel.draw

local BAR_WIDTH, BAR_HEIGHT = 420, 6
local ASSET_PATIENCE = 0.5 -- seconds in which a script's screen may still come, without a flash

---@param state keel.LoadingState
---@param opacity number
local function draw_built_in(state, opacity)
  local width, height = draw.size()
  local x, y = width // 2, height // 2
  local room = math.max(width - 4 * theme.space.large, 1)
  theme.use(theme.color.text, opacity)
  draw.text(state.text or "Loading", x, y - 48, { size = 20, align = "center", fit = room })
  theme.use(theme.color.accent, opacity)
  if not state.progress then
    draw.throbber(x, y + 16, 16)
    return
  end
  local bar_width = math.min(BAR_WIDTH, room)
  draw.bar(x - bar_width // 2, y, bar_width, BAR_HEIGHT, state.progress)
  theme.use(theme.color.muted, opacity)
  local percent = ("%d%%"):format(math.floor(state.progress * 100))
  draw.text(percent, x, y + 24, { size = theme.size.body, align = "center" })
end

local layer = {}

function layer.draw()
  local _, opacity = natives.status()
  theme.use(theme.color.background, opacity)
  draw.rect(0, 0, draw.size())
  local outcome = natives.draw_scripted()
  if outcome == "drawn" then
    return
  end
  local state = natives.state()
  if outcome == "none" or state.elapsed > ASSET_PATIENCE then
    draw_built_in(state, opacity)
  end
end

---@return boolean
local function is_up()
  return (natives.status())
end

layer.key, layer.mouse, layer.text = is_up, is_up, is_up

return layer
