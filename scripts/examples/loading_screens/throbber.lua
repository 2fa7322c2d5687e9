-- Three comets that circle the percentage.
local draw = keel.draw

local TAIL = 36

---@param radius number
---@param angle number
---@param direction integer 1 or -1
---@param blue number
local function draw_comet(radius, angle, direction, blue)
  draw.color(0.3, 0.95, blue, 0.12)
  draw.circle(0, 0, radius, { outline = 1 })
  for dot = 1, TAIL do
    local strength = dot / TAIL
    local at = (angle + dot * 3 / radius) * direction
    draw.color(0.3, 0.95, blue, strength ^ 2)
    draw.circle(radius * math.cos(at), radius * math.sin(at), 0.5 + 3 * strength)
  end
end

keel.loading.set_screen {
  fade = 0.4,
  draw = function(s)
    local width, height = draw.size()
    draw.clear(0.02, 0.06, 0.08)
    draw.translate(width / 2, height * 0.44)
    draw.scale(height / 400)
    draw_comet(52, s.elapsed * 3.4, 1, 0.5)
    draw_comet(70, s.elapsed * 2.3 + 2.5, -1, 0.75)
    draw_comet(88, s.elapsed * 1.5 + 4.5, 1, 1)

    draw.color(0.85, 1, 0.96)
    if s.progress then
      draw.text(("%.0f%%"):format(s.progress * 100), 0, -14, { size = 24, align = "center" })
    end
    draw.text(s.text or "Loading", 0, 120, { size = 15, align = "center", fit = 480 })
  end,
}

require "pretend"
