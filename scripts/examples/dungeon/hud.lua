-- What is drawn over the dungeon. Its unit is a line of text, so it fits any window.
local Hero = require "hero"
local draw = require "keel.draw"
local grid = require "keel.grid"
local map = require "map"
local options = require "options"
local party = require "party"
local room = require "room"

local LINES = 36
local HEADING = "Floor %d: %s   ·   %s   ·   %d gold"
local HELP = "Arrows or WASD: walk     %s: sword     Esc: settings     F3: debugger"
local ICON = { width = 1.5, height = 1.5, smooth = false }
local BOLD = { size = 1, font = "bold" }
local SMALL = { size = 0.75 }

local hud = {}

---@param text string
---@param y number
---@param style { size: number, font: string? }
local function draw_label(text, y, style)
  local width, height = draw.measure(text, style)
  draw.color(0.05, 0.04, 0.08, 0.85)
  draw.rect(1, y, width + 2 * style.size, height + style.size, { radius = style.size / 2 })
  draw.color(1, 0.88, 0.6)
  draw.text(text, 1 + style.size, y + style.size / 2, style)
end

---@param hero table
local function draw_belongings(hero)
  for heart = 1, Hero.HEARTS do
    draw.color(1, 1, 1, heart <= hero.hearts and 1 or 0.2)
    draw.image("assets/sprites/heart.png", heart * 1.7 - 0.5, 3.6, ICON)
  end
  for index, relic in ipairs(hero.relics) do
    draw_label(relic.title, 3.6 + 2 * index, SMALL)
  end
end

--- A needle that points at the exit, and lights up once the party has gold enough.
---@param floor table
---@param x number of the hero
---@param y number
local function draw_compass(floor, x, y)
  local cx, cy = floor:exit_cell()
  local exit_x, exit_y = grid.cell_center(cx, cy, room.SIZE)
  local missing = floor:gold_missing()
  local goal = floor:is_last() and "Take the crown" or "Take the stairs"
  draw.color(0.05, 0.04, 0.08, 0.85)
  draw.rect(-4.5, -2.5, 9, 6.3, { radius = 0.5 })
  draw.color(table.unpack(missing > 0 and { 0.7, 0.65, 0.6 } or { 0.6, 0.85, 1 }))
  local advice = missing > 0 and ("Find %d more gold"):format(missing) or goal
  draw.text(advice, 0, 2.3, { size = SMALL.size, align = "center" })
  draw.circle(0, 0, 1.8, { outline = 0.1 })
  draw.rotate(math.atan(exit_y - y, exit_x - x))
  draw.line(-1.1, 0, 1.2, 0, { width = 0.2 })
  draw.line(0.5, -0.55, 1.3, 0.05, { width = 0.2 })
  draw.line(0.5, 0.55, 1.3, -0.05, { width = 0.2 })
end

---@param floor table
---@param actor keel.Actor the hero
function hud.draw(floor, actor)
  local width, height = draw.size()
  draw.color(0.02, 0.01, 0.04, 0.9)
  draw.image("assets/sprites/shade.png", 0, 0, { width = width, height = height })
  draw.scale(height / LINES)

  local x, y = actor:position()
  local here = map.room(grid.cell(x, y, room.SIZE))
  local place = here and here:get("Room").title or ""
  draw_label(HEADING:format(floor.depth, floor.title, place, party.gold()), 1, BOLD)
  draw_belongings(assert(actor:get(Hero)))
  draw_label(HELP:format(options.general.strike:gsub("^%l", string.upper)), LINES - 2.6, SMALL)
  draw.translate(width / height * LINES - 5.5, 3.5)
  draw_compass(floor, x, y)
end

return hud
