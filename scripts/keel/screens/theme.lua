-- The palette and measures that Keel's own screens share.

---@alias theme.Color number[] red, green, blue and, if it is not opaque, alpha

local theme = {}

---@param rgb integer as 0xRRGGBB
---@param alpha? number
---@return theme.Color
local function hex(rgb, alpha)
  return { (rgb >> 16) / 255, (rgb >> 8 & 255) / 255, (rgb & 255) / 255, alpha }
end

theme.color = {
  shade = hex(0x070a10, 0.78), -- over the game, behind a panel
  background = hex(0x0f131b),
  panel = hex(0x161c27),
  raised = hex(0x202838),
  hover = hex(0xffffff, 0.05),
  line = hex(0x313c52),
  text = hex(0xe9edf5),
  muted = hex(0x9aa6bc),
  faint = hex(0x66738c),
  accent = hex(0x5cb8ff),
  selection = hex(0x5cb8ff, 0.14),
  on_accent = hex(0x08131f),
  good = hex(0x6fd69a),
  warning = hex(0xffc266),
  danger = hex(0xff7d7d),
}

theme.size = { small = 12, body = 15, heading = 17, title = 24 }
theme.space = { tight = 4, small = 8, medium = 16, large = 24 }
theme.radius = 6

--- Draws in a colour of the palette from here on.
---@param color theme.Color
---@param opacity? number
function theme.use(color, opacity)
  keel.draw.color(color[1], color[2], color[3], (color[4] or 1) * (opacity or 1))
end

return theme
