-- The picture of the gate, behind both the loading screen and the menu.
local draw = require "keel.draw"
local loading = require "keel.loading"

local GATE = "assets/sprites/gate.png"
local TORCH = "assets/sprites/torch.png"
local GLOW = "assets/sprites/glow.png"

local gate = {}

--- Fills the window. What is drawn next is in the picture's pixels, from its middle.
---@param heading string
---@param time number
function gate.draw(heading, time)
  local width, height = draw.size()
  draw.translate(width / 2, height / 2)
  draw.scale(math.max(width / 320, height / 180))
  draw.color(1, 1, 1)
  draw.image(GATE, -160, -90, { smooth = false })
  for side = -1, 1, 2 do
    draw.color(1, 0.6, 0.2, 0.5 + 0.08 * math.sin(time * 11 + side))
    draw.image(GLOW, side * 68 - 30, -36, { width = 60, height = 60 })
    draw.color(1, 1, 1)
    draw.image(TORCH, side * 68 - 12, -12, { width = 24, height = 24, smooth = false })
  end
  draw.color(1, 0.9, 0.7)
  draw.text(heading, 0, -76, { size = 20, font = "bold", align = "center" })
end

loading.set_screen {
  min_time = 0.6,
  fade = 0.3,
  assets = { GATE, TORCH, GLOW },
  draw = function(state)
    gate.draw("DUNGEON", state.elapsed)
    draw.text(state.text or "", 0, 58, { size = 6, align = "center", fit = 200 })
    draw.color(1, 0.72, 0.3)
    draw.bar(-60, 70, 120, 2.5, state.progress or 0)
  end,
}

return gate
