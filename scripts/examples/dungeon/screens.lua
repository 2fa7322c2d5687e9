-- The loading screen, and what is drawn over the dungeon.
local draw = require "keel.draw"
local loading = require "keel.loading"

local GATE = "assets/sprites/gate.png"
local TORCH = "assets/sprites/torch.png"
local GLOW = "assets/sprites/glow.png"
local SHADE = "assets/sprites/shade.png"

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

---@param title string of the hero's room
---@param gold integer
function screens.draw_hud(title, gold)
  local width, height = draw.size()
  draw.color(0.02, 0.01, 0.04, 0.9)
  draw.image(SHADE, 0, 0, { width = width, height = height })

  local size = math.max(12, height // 36)
  local label = ("%s   ·   %d gold"):format(title, gold)
  local style = { size = size, font = "bold" }
  local label_width, label_height = draw.measure(label, style)
  draw.color(0.05, 0.04, 0.08, 0.8)
  draw.rect(size, size, label_width + 2 * size, label_height + size, { radius = size / 2 })
  draw.color(1, 0.88, 0.6)
  draw.text(label, 2 * size, 1.5 * size, style)

  local help = "Arrows or WASD: walk     Esc: settings     F3: debugger"
  draw.color(1, 1, 1, 0.75)
  draw.text(help, width / 2, height - 2 * size, { size = size * 0.85, align = "center" })
end

return screens
