-- The debugger's panel: a row of tabs, and the lines of the chosen category.
local BUILT_IN = require "screens.debugger_categories"
local app = require "keel.app"
local draw = require "keel.draw"
local escape = require("console.natives").escape
local input = require "keel.input"
local natives = require "screens.debugger_natives"
local theme = require "screens.theme"

local color = theme.color
local MARGIN, PADDING, WIDTH = 8, 12, 380
local LEFT, INNER = MARGIN + PADDING, WIDTH - 2 * PADDING
local ROW, TAB, FIGURE, COLUMN, FONT_SIZE = 19, 24, 56, 76, 13
local FAILED = { "# Failed", "The log has its error. A reload tries it again." }

local ticker ---@type keel.Handle? while the overlay is open
local chosen = 1
local scroll = 0 -- in rows
local tabs = {} ---@type { x: number, y: number, width: number, label: string }[] as last drawn
local bottom = 0.0 -- of the panel, as last drawn
local layer = {}

---@return debugger.Category[]
local function all_categories()
  local all = table.move(BUILT_IN, 1, #BUILT_IN, 1, {})
  for _, category in ipairs(natives.categories()) do
    table.insert(all, category)
  end
  return all
end

---@param category debugger.Category
---@return string[]
local function lines_of(category)
  local lines = {}
  if category.describe then
    category.describe(lines)
    return lines
  end
  local text = natives.describe(category.id)
  for line in (text or ""):gmatch "(.-)\n" do
    table.insert(lines, line)
  end
  return text and lines or FAILED
end

---@param categories debugger.Category[]
---@return number bottom
local function place_tabs(categories)
  local x, y = LEFT + 0.0, LEFT
  tabs = {}
  for index, category in ipairs(categories) do
    local label = escape(category.name):gsub("%s", " ")
    local width = math.min(math.ceil((draw.measure(label, { size = FONT_SIZE }))) + 16, INNER)
    if x + width > LEFT + INNER then
      x, y = LEFT, y + TAB + 4
    end
    tabs[index] = { x = x, y = y, width = width, label = label }
    x = x + width + 4
  end
  return y + TAB
end

local function draw_tabs()
  for index, tab in ipairs(tabs) do
    theme.use(index == chosen and color.accent or color.raised)
    draw.rect(tab.x, tab.y, tab.width, TAB, { radius = theme.radius })
    theme.use(index == chosen and color.on_accent or color.muted)
    draw.text(tab.label, tab.x + 8, tab.y + 4, { size = FONT_SIZE, fit = tab.width - 14 })
  end
end

--- The first cell stands at the left, and the others in columns from the right.
---@param line string
---@param y number
local function draw_line(line, y)
  local heading = line:match "^# (.*)"
  local cells = {}
  for cell in ((heading or line) .. "\t"):gmatch "(.-)\t" do
    table.insert(cells, (escape(cell):gsub("\n", " ")))
  end
  local style = { size = FONT_SIZE, font = heading and "bold" or "default", align = "right" }
  style.fit = #cells == 2 and INNER * 0.6 or COLUMN - 4
  local free, count = INNER + 0.0, math.min(#cells, 4)
  theme.use(heading and color.accent or color.text)
  for index = count, 2, -1 do
    local right = INNER - (count - index) * COLUMN
    free = right - draw.text(cells[index], LEFT + right, y, style) - 8
  end
  style.align, style.fit = "left", free
  theme.use(heading and color.accent or count > 1 and color.muted or color.text)
  draw.text(cells[1], LEFT, y, style)
end

function layer.draw()
  local categories = all_categories()
  chosen = math.min(chosen, #categories)
  local category = categories[chosen]
  local lines = lines_of(category)
  local figure_top = place_tabs(categories) + PADDING
  local top = figure_top + (category.figure and FIGURE + PADDING or 0)
  local footer = ROW + PADDING + 4
  local room = math.floor((select(2, draw.size()) - MARGIN - footer - top) / ROW)
  local shown = math.min(#lines, math.max(room, 1))
  scroll = math.max(0, math.min(scroll, #lines - shown))
  bottom = top + shown * ROW + footer

  theme.use(color.panel, 0.94)
  draw.rect(MARGIN, MARGIN, WIDTH, bottom - MARGIN, { radius = theme.radius })
  draw_tabs()
  if category.figure then
    category.figure(LEFT, figure_top, INNER, FIGURE)
  end
  for row = 1, shown do
    draw_line(lines[scroll + row], top + (row - 1) * ROW)
  end
  local y, size = bottom - PADDING - 13, theme.size.small
  theme.use(color.faint)
  draw.text("F3 closes · F4 next", LEFT, y, { size = size })
  if shown < #lines then
    local range = ("%d–%d of %d"):format(scroll + 1, scroll + shown, #lines)
    draw.text(range, LEFT + INNER, y, { size = size, align = "right" })
  end
end

---@param is_first boolean
local function tick(is_first)
  for _, category in ipairs(BUILT_IN) do
    if category.tick then
      category.tick(is_first)
    end
  end
end

--- Called for F3, whether the layer is shown or not.
function layer.toggle()
  if ticker then
    ticker:release()
    ticker = nil
  else
    tick(true)
    ticker = app.on_tick(function()
      tick(false)
    end)
  end
  natives.show(ticker ~= nil)
end

---@param key string
---@param is_down boolean
---@return boolean
function layer.key(key, is_down)
  if key ~= "f4" or not is_down then
    return false
  end
  local step = (input.is_down "left shift" or input.is_down "right shift") and -1 or 1
  chosen, scroll = (chosen - 1 + step) % #all_categories() + 1, 0
  return true
end

---@param button string
---@param is_down boolean
---@param x number
---@param y number
---@return boolean
function layer.mouse(button, is_down, x, y)
  if not is_down or x < MARGIN or x > MARGIN + WIDTH or y < MARGIN or y > bottom then
    return false
  end
  scroll = scroll + (button == "wheel_down" and 3 or button == "wheel_up" and -3 or 0)
  for index, tab in ipairs(button == "left" and tabs or {}) do
    if x >= tab.x and x < tab.x + tab.width and y >= tab.y and y < tab.y + TAB then
      chosen, scroll = index, 0
    end
  end
  return true
end

return layer
