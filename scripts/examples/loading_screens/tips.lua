-- A dusk drawn in code, whose sun sinks as the game loads, above tips that take turns.
local draw = keel.draw

local TIPS = {
  "Wolves keep away from a fire, but bandits see it from afar.",
  "Every river leads to a village. Follow one when you are lost.",
  "Rest before dusk: the high passes freeze at night.",
}
local TIP_SECONDS = 2.5

---@param width number
---@param height number
---@param progress number
local function draw_sky(width, height, progress)
  for y = 0, height, 2 do
    local low = math.min(y / height / 0.6, 1)
    draw.color(0.13 + 0.85 * low ^ 1.5, 0.12 + 0.43 * low ^ 2, 0.3 + 0.1 * low)
    draw.rect(0, y, width, 2)
  end
  for ring = 3, 0, -1 do
    draw.color(1, 0.92, 0.72, ring == 0 and 1 or 0.09)
    draw.circle(width * 0.68, height * (0.3 + 0.16 * progress), height * (0.08 + ring * 0.035))
  end
end

---@param width number
---@param height number
---@param nearness integer from 1 to 4
local function draw_ridge(width, height, nearness)
  local light = 0.55 ^ nearness
  draw.color(light, 0.02 + 0.45 * light, 0.06 + 0.7 * light)
  for x = 0, width, 2 do
    local along = x / height * (6 - nearness) + nearness * 2
    local rise = math.sin(along) + 0.4 * math.sin(along * 2.7)
    local top = height * (0.43 + 0.075 * nearness - rise * 0.05 / nearness ^ 0.7)
    draw.rect(x, top, 2, height - top)
  end
end

keel.loading.set_screen {
  min_time = 1,
  fade = 0.5,
  draw = function(s)
    local width, height = draw.size()
    draw_sky(width, height, s.progress or 0)
    for nearness = 1, 4 do
      draw_ridge(width, height, nearness)
    end

    local unit = height / 36
    draw.color(1, 0.95, 0.88)
    draw.text("THE LONG ROAD", 3 * unit, 3 * unit, { size = 2.4 * unit, font = "bold" })
    draw.color(1, 0.72, 0.48)
    draw.bar(width * 0.3, 33 * unit, width * 0.4, 4, s.progress or 0)

    local turn, phase = math.modf(s.elapsed / TIP_SECONDS)
    local style = { size = math.max(unit, 13), align = "center", fit = width * 0.9 }
    draw.color(1, 0.95, 0.88, math.min(math.sin(phase * math.pi) * 4, 1))
    draw.text(TIPS[turn % #TIPS + 1], width / 2, 30 * unit, style)
  end,
}

require "pretend"
