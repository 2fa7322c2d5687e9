-- Every hold on a line of its own, on paper.
local draw = keel.draw

local WIDTH, HEIGHT, ROW, MOST_ROWS = 520, 300, 52, 4

---@param hold keel.HoldInfo
---@param y number
local function draw_hold(hold, y)
  draw.color(0.16, 0.17, 0.2)
  draw.text(hold.reason, 0, y, { size = 15, font = "bold", fit = 130 })
  draw.color(0.4, 0.4, 0.42)
  draw.text(hold.text or "", 140, y, { size = 15, fit = 320 })
  local percent = hold.progress and ("%.0f%%"):format(hold.progress * 100) or "…"
  draw.text(percent, WIDTH, y, { size = 15, font = "mono", align = "right" })
  draw.color(0.8, 0.3, 0.18)
  draw.bar(0, y + 26, WIDTH, 4, hold.progress or 0)
end

keel.loading.set_screen {
  draw = function(s)
    local width, height = draw.size()
    local zoom = math.min(width / 640, height / 360) ^ 0.6
    draw.clear(0.96, 0.94, 0.89)
    draw.translate(width / 2, height / 2)
    draw.scale(zoom)
    draw.translate(-WIDTH / 2, -HEIGHT / 2)

    draw.color(0.16, 0.17, 0.2)
    draw.text("Making the world", 0, 12, { size = 28, font = "bold" })
    draw.text(("%d to go"):format(#s.holds), WIDTH, 24, { size = 15, align = "right" })
    draw.rect(0, 60, WIDTH, 2)
    for row = 1, math.min(#s.holds, MOST_ROWS) do
      draw_hold(s.holds[row], 36 + row * ROW)
    end
  end,
}

require "pretend"
