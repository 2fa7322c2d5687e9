-- Draws the settings screen: its frame, its lists and its line of help.
local draw = require "keel.draw"
local layout = require "screens.settings.layout"
local model = require "screens.settings.model"
local shapes = require "screens.settings.shapes"
local theme = require "screens.theme"
local widgets = require "screens.settings.widgets"

local color = theme.color

local paint = {}

local KEYS = { "Esc  Back", "Tab  Next", "Del  Reset", "Ctrl+Z  Undo", "Ctrl+F  Find" }
local HINTS = {
  switch = "Enter switches it.",
  slider = "Left and Right adjust it, and Enter types a number.",
  stepper = "Left and Right adjust it, and Enter types a number.",
  chooser = "Left and Right choose.",
  text = "Enter edits it.",
  key = "Enter picks a new key.",
  block = "Enter opens or closes it.",
  page = "Page Up and Page Down turn the page from anywhere.",
}

---@type table<string, SettingsPainter>
local PAINTERS = { search = widgets.search, chooser = widgets.chooser }

--- Draws how many values have changed, at the right of a box.
---@param view SettingsView
---@param text string
---@param box SettingsBox
---@return SettingsBox rest
local function badge(view, text, box)
  local options = { size = view.size.small, align = "center" }
  local height = view.size.small + view.size.gap + 2
  local width = math.max(draw.measure(text, options) // 1 + height * 3 // 4, height)
  local pill =
    { x = box.x + box.w - width, y = box.y + (box.h - height) // 2, w = width, h = height }
  theme.use(color.warning, 0.16)
  draw.rect(pill.x, pill.y, width, height, { radius = height / 2 })
  shapes.label(text, pill, color.warning, options)
  return shapes.inset(box, 0, width + view.size.gap)
end

---@param item SettingsItem
---@param hover? number
local function highlight(item, hover)
  if model.focus == item.id then
    shapes.plate(item, color.selection)
    shapes.plate(item, color.accent, 1)
  elseif hover then
    shapes.plate(item, color.hover)
  end
end

function PAINTERS.page(view, item, hover)
  local size, is_open = view.size, item.label == model.page.name
  local inner = shapes.inset(item, size.pad, size.gap * 2)
  if is_open then
    shapes.plate(item, color.raised)
    theme.use(color.accent)
    draw.rect(item.x, item.y + item.h // 4, 3, item.h // 2, { radius = 1.5 })
  end
  highlight(item, hover)
  if item.count > 0 then
    inner = badge(view, tostring(item.count), inner)
  end
  local options = { size = size.body, font = is_open and "bold" or nil }
  shapes.label(item.label, inner, is_open and color.text or color.muted, options)
end

function PAINTERS.block(view, item, hover)
  local size = view.size
  local inner = shapes.inset(item, size.control + size.gap, size.control + 2 * size.gap)
  local arrow = { x = item.x + size.gap // 2, y = item.reset.y, w = size.control, h = size.control }
  shapes.plate(item, color.raised)
  highlight(item, hover)
  shapes.icon(model.is_expanded(item.block) and "down" or "right", arrow, color.muted)
  if item.count > 0 then
    inner = badge(view, item.count .. " changed", inner)
  end
  local width = shapes.label(item.label, inner, color.text, { size = size.body, font = "bold" })
  local rest = shapes.inset(inner, width // 1 + size.pad, 0)
  if item.block.extra and rest.w > size.number then
    shapes.label("Extra · " .. item.block.extra, rest, color.muted, { size = size.small })
  end
end

function PAINTERS.heading(view, item)
  local size = view.size
  local inner = shapes.inset(item, size.control + size.gap, size.control + 2 * size.gap)
  inner.y = inner.y + size.gap // 2
  local width = shapes.label(item.label, inner, color.accent, { size = size.small, font = "bold" })
  local rule = shapes.inset(inner, width // 1 + 2 * size.gap, 0)
  theme.use(color.line)
  draw.rect(rule.x, rule.y + rule.h // 2, rule.w, 1)
end

function PAINTERS.close(_, item, hover)
  widgets.icon_button("close", item, hover)
end

function PAINTERS.undo(view, item, hover)
  local tint = model.status.can_undo and color.text or color.faint
  local options = { size = view.size.body }
  local icon = shapes.inset(item, (item.w - draw.measure("Undo", options) - item.h * 1.25) // 2, 0)
  shapes.plate(item, color.raised)
  highlight(item, model.status.can_undo and hover or nil)
  shapes.icon("undo", (shapes.ends(icon)), tint)
  shapes.label("Undo", shapes.inset(icon, item.h, 0), tint, options)
end

---@type SettingsPainter
local function field_row(view, item, hover)
  local size = view.size
  local right = item.x + item.w - item.control.x + size.pad
  if item.kind == "switch" then
    right = right - item.control.w + 2 * size.number -- which leaves its label more room
  end
  highlight(item, hover)
  local place = shapes.inset(item, size.control + size.gap, right)
  shapes.label(item.label, place, color.text, { size = size.body })
  widgets[item.kind](view, item, hover)
end

---@param view SettingsView
---@param item SettingsItem
---@param hover? number
local function paint_item(view, item, hover)
  local painter = item.block and item.field and field_row or PAINTERS[item.kind]
  painter(view, item, hover)
  if item.is_changed and item.reset then
    widgets.icon_button("reset", item.reset, hover, color.warning)
  end
end

---@param view SettingsView
---@param zone string
---@param hovered? SettingsItem
---@param x number the mouse's
local function paint_area(view, zone, hovered, x)
  local area, scroll = view.areas[zone], model.scroll[zone]
  draw.push()
  draw.clip(area.x, area.y, area.w, area.h)
  draw.translate(0, -scroll)
  for _, item in ipairs(view.items) do
    local top = item.y - scroll - area.y
    if item.zone == zone and top < area.h and top + item.h > 0 then
      paint_item(view, item, item == hovered and x or nil)
    end
  end
  draw.pop()
  local thumb = layout.scrollbar(view, zone)
  if thumb then
    theme.use(color.faint)
    draw.rect(thumb.x, thumb.y, thumb.w, thumb.h, { radius = 2 })
  end
end

---@param view SettingsView
local function paint_frame(view)
  local size, panel, pages = view.size, view.panel, view.areas.pages
  theme.use(color.shade)
  draw.rect(0, 0, draw.size())
  shapes.plate(panel, color.panel)
  theme.use(color.background)
  draw.rect(pages.x, pages.y, pages.w, pages.h)
  shapes.plate(panel, color.line, 1)
  draw.rect(panel.x, pages.y - 1, panel.w, 1)
  draw.rect(panel.x, pages.y + pages.h, panel.w, 1)
  draw.rect(view.help.x, view.help.y, view.help.w, 1)
  draw.rect(pages.x + pages.w, pages.y, 1, pages.h)
  local title = { x = panel.x + 2 * size.pad, y = panel.y, w = pages.w, h = size.header }
  shapes.label("Settings", title, color.text, { size = size.title, font = "bold" })
end

---@param view SettingsView
local function paint_footer(view)
  local size, target = view.size, view.by_id.target
  local x = view.help.x + size.pad
  local line = { x = x, y = target.y, w = target.x - x - 2 * size.gap, h = target.h }
  local options = { size = size.small, align = "right" }
  line.w = line.w - shapes.label("Save changes to", line, color.muted, options) - size.pad
  local keys = ""
  for _, hint in ipairs(KEYS) do
    local longer = keys == "" and hint or keys .. "  ·  " .. hint
    if draw.measure(longer, { size = size.small }) > line.w then
      break
    end
    keys = longer
  end
  shapes.label(keys, line, color.faint, { size = size.small })
end

---@param item SettingsItem
---@return string text, theme.Color tint
local function help_for(item)
  if model.refusal then
    return model.refusal, color.danger
  elseif model.is_capturing then
    return "Press the new key, or Escape to keep this one.", color.accent
  elseif model.status.save_failure then
    return "Not saved: " .. model.status.save_failure, color.danger
  elseif item.help then
    return item.help, color.muted
  elseif model.editor then
    return "Enter keeps what you typed, and Escape drops it.", color.muted
  end
  return HINTS[item.kind], color.muted
end

--- Up to two lines.
---@param view SettingsView
local function paint_help(view)
  local place = shapes.inset(view.help, view.size.pad, view.size.pad)
  local options = { size = view.size.small, wrap = place.w }
  local text, tint = help_for(view.by_id[model.focus])
  text = shapes.printable(text)
  local _, height = draw.measure(text, options)
  while height > place.h and #text > 16 do
    text = text:sub(1, (utf8.offset(text, -8) or 1) - 1) .. "…"
    _, height = draw.measure(text, options)
  end
  theme.use(tint)
  draw.text(text, place.x, place.y + (place.h - height + 1) // 2, options)
end

---@param view SettingsView
function paint.screen(view)
  local x, y = keel.input.mouse()
  local hovered = not model.drag and layout.hit(view, x, y) or nil
  paint_frame(view)
  paint_area(view, "pages", hovered, x)
  paint_area(view, "rows", hovered, x)
  for _, item in ipairs(view.items) do
    if not view.areas[item.zone] then
      paint_item(view, item, item == hovered and x or nil)
    end
  end
  if not model.page then
    local text = model.is_filtered() and "No settings match." or "This game has no settings."
    shapes.label(text, view.areas.rows, color.muted, { size = view.size.body, align = "center" })
  end
  paint_help(view)
  paint_footer(view)
end

return paint
