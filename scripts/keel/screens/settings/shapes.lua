-- The plates, lines of text and icons that the settings screen is drawn from.
local draw = require "keel.draw"
local theme = require "screens.theme"

local shapes = {}

local LONGEST_TEXT = 600 -- bytes; more never fits

--- Makes a declaration's text fit for one line, whatever bytes it holds.
---@param text string
---@return string
function shapes.printable(text)
  text = text:sub(1, LONGEST_TEXT):gsub("%c", " ")
  local _, bad = utf8.len(text)
  while bad do
    text = text:sub(1, bad - 1) .. "?" .. text:sub(bad + 1)
    _, bad = utf8.len(text)
  end
  return text
end

---@param box SettingsBox
---@param color theme.Color
---@param outline? number
function shapes.plate(box, color, outline)
  theme.use(color)
  draw.rect(box.x, box.y, box.w, box.h, { radius = theme.radius, outline = outline })
end

--- One line, centred on the box's height and cut to its width.
---@param text string
---@param box SettingsBox
---@param color theme.Color
---@param options table as for draw.text
---@return number width
function shapes.label(text, box, color, options)
  local _, height = draw.measure("A", { size = options.size, font = options.font })
  local offset = options.align == "right" and box.w or options.align == "center" and box.w // 2 or 0
  options.fit = math.max(box.w, 1)
  theme.use(color)
  return (draw.text(shapes.printable(text), box.x + offset, box.y + (box.h - height) // 2, options))
end

---@param box SettingsBox
---@param left number
---@param right number
---@return SettingsBox
function shapes.inset(box, left, right)
  return { x = box.x + left, y = box.y, w = math.max(box.w - left - right, 1), h = box.h }
end

---@param box SettingsBox
---@return SettingsBox left, SettingsBox right the squares at its ends
function shapes.ends(box)
  return shapes.inset(box, 0, box.w - box.h), shapes.inset(box, box.w - box.h, 0)
end

---@return number[] stroke
local function arc(x, y, radius, from, to)
  local points = {}
  for step = 0, 12 do
    local angle = math.rad(from + (to - from) * step / 12)
    table.insert(points, x + radius * math.cos(angle))
    table.insert(points, y + radius * math.sin(angle))
  end
  return points
end

-- Strokes through x, y pairs, on a square from -15 to 15.
local ICONS = {
  left = { { 2, -5, -3, 0, 2, 5 } },
  right = { { -2, -5, 3, 0, -2, 5 } },
  down = { { -5, -2, 0, 3, 5, -2 } },
  minus = { { -5, 0, 5, 0 } },
  plus = { { -5, 0, 5, 0 }, { 0, -5, 0, 5 } },
  close = { { -5, -5, 5, 5 }, { -5, 5, 5, -5 } },
  search = { arc(-1, -1, 4.5, 0, 360), { 2.5, 2.5, 6, 6 } },
  reset = { arc(0, 0, 6.5, -155, 150), { -6.5, -7.5, -6.5, -2, -1, -2 } },
  undo = {
    { -3, -7, -7, -3, -3, 1 },
    { -7, -3, 2, -3 },
    arc(2, 1.5, 4.5, -90, 90),
    { 2, 6, -2, 6 },
  },
}

---@param name string
---@param box SettingsBox
---@param color theme.Color
function shapes.icon(name, box, color)
  local x, y, unit = box.x + box.w / 2, box.y + box.h / 2, box.h / 30
  local options = { width = math.max(1.5, 1.8 * unit) }
  theme.use(color)
  for _, stroke in ipairs(ICONS[name]) do
    for i = 1, #stroke - 3, 2 do
      local x1, y1, x2, y2 = table.unpack(stroke, i, i + 3)
      draw.line(x + x1 * unit, y + y1 * unit, x + x2 * unit, y + y2 * unit, options)
    end
  end
end

return shapes
