local draw = require "keel.draw"

--- Draws a bat about one unit wide, in the present colour.
---@param x number
---@param y number
---@param time number
return function(x, y, time)
  local lift = math.sin(time * 14) * 0.18
  for side = -1, 1, 2 do
    draw.line(x, y, x + side * 0.3, y - 0.15 + lift, { width = 0.16 })
    draw.line(x + side * 0.28, y - 0.17 + lift, x + side * 0.55, y + lift * 2, { width = 0.1 })
    draw.circle(x + side * 0.08, y - 0.17, 0.05)
  end
  draw.circle(x, y, 0.16)
end
