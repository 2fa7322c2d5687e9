-- The loading screen, and what is drawn over the dungeon.
local draw = require "keel.draw"
local loading = require "keel.loading"

local GATE = "assets/sprites/gate.png"
local TORCH = "assets/sprites/torch.png"
local GLOW = "assets/sprites/glow.png"
local SHADE = "assets/sprites/shade.png"
local HELP = "Arrows or WASD: walk     Esc: settings     F3: debugger"

local screens = {}

--- In the gate picture's pixels, from its middle.
---@param time number
local function draw_gate(time)
  draw.image(GATE, -160, -90, { smooth = false })
  for side = -1, 1, 2 do
    draw.color(1, 0.6, 0.2, 0.5 + 0.08 * math.sin(time * 11 + side))
    draw.image(GLOW, side * 68 - 30, -36, { width = 60, height = 60 })
    draw.color(1, 1, 1)
    draw.image(TORCH, side * 68 - 12, -12, { width = 24, height = 24, smooth = false })
  end
end

loading.set_screen {
  min_time = 1,
  fade = 0.4,
  assets = { GATE, TORCH, GLOW },
  draw = function(state)
    local width, height = draw.size()
    draw.translate(width / 2, height / 2)
    draw.scale(math.max(width / 320, height / 180))
    draw_gate(state.elapsed)
    draw.color(1, 0.9, 0.7)
    draw.text("DUNGEON", 0, -76, { size = 22, font = "bold", align = "center" })
    draw.text(state.text or "", 0, 58, { size = 6, align = "center", fit = 200 })
    draw.color(1, 0.72, 0.3)
    draw.bar(-60, 70, 120, 2.5, state.progress or 0)
  end,
}

---@param text string
---@param x number
---@param y number
---@param style { size: number, font: string? }
local function draw_label(text, x, y, style)
  local width, height = draw.measure(text, style)
  draw.color(0.05, 0.04, 0.08, 0.85)
  draw.rect(x, y, width + 2 * style.size, height + style.size, { radius = style.size / 2 })
  draw.color(1, 0.88, 0.6)
  draw.text(text, x + style.size, y + style.size / 2, style)
end

---@param title string of the hero's room
---@param gold integer
function screens.draw_hud(title, gold)
  local width, height = draw.size()
  draw.color(0.02, 0.01, 0.04, 0.9)
  draw.image(SHADE, 0, 0, { width = width, height = height })

  local size = math.max(12, height // 36)
  draw_label(("%s   ·   %d gold"):format(title, gold), size, size, { size = size, font = "bold" })
  draw_label(HELP, size, height - 2.8 * size, { size = size * 0.8 })
end

return screens
