-- How each kind of control looks.
local controls = require "screens.settings.controls"
local draw = require "keel.draw"
local editor = require "screens.settings.editor"
local fields = require "screens.settings.fields"
local layout = require "screens.settings.layout"
local model = require "screens.settings.model"
local shapes = require "screens.settings.shapes"
local theme = require "screens.theme"

local color = theme.color

---`hover` is the mouse's x while it is over the item.
---@alias SettingsPainter fun(view: SettingsView, item: SettingsItem, hover?: number)

local widgets = {}

local EDITOR_REACH = 150 -- characters drawn on each side of the cursor
local MOST_PIPS = 10

--- A text being typed, moved so that its cursor shows.
---@param line SettingsEditor
---@param box SettingsBox
---@param options { size: number, font?: string }
local function typed_text(line, box, options)
  local before = line.text:sub(editor.beside(line, -EDITOR_REACH) + 1, line.cursor)
  local shown = before .. line.text:sub(line.cursor + 1, editor.beside(line, EDITOR_REACH))
  local cursor = draw.measure(before, options) // 1
  local width = draw.measure(shown, options)
  local _, height = draw.measure("A", options)
  local x, y = box.x - math.max(cursor + 2 - box.w, 0), box.y + (box.h - height) // 2
  draw.push()
  draw.clip(box.x, box.y, box.w, box.h)
  if line.is_selected then
    theme.use(color.accent, 0.35)
    draw.rect(x, y, width, height)
  end
  theme.use(color.text)
  draw.text(shown, x, y, options)
  theme.use(color.accent)
  draw.rect(x + cursor, y, 1, height)
  draw.pop()
end

---@param box SettingsBox
---@param is_active? boolean
---@param hover? number
local function well(box, is_active, hover)
  local is_hovered = hover and layout.contains(box, hover, box.y)
  shapes.plate(box, color.background)
  shapes.plate(box, is_active and color.accent or is_hovered and color.faint or color.line, 1)
end

---@param name string
---@param box SettingsBox
---@param hover? number
---@param tint? theme.Color
function widgets.icon_button(name, box, hover, tint)
  local is_hovered = hover and layout.contains(box, hover, box.y)
  if is_hovered then
    shapes.plate(box, color.hover)
  end
  shapes.icon(name, box, is_hovered and color.text or tint or color.muted)
end

---@param view SettingsView
---@param item SettingsItem
---@param box SettingsBox
---@param options table
local function value_text(view, item, box, options)
  local inner = shapes.inset(box, view.size.gap + 3, view.size.gap + 3)
  if model.editor and model.focus == item.id then
    typed_text(model.editor, inner, { size = options.size, font = options.font })
  else
    shapes.label(fields.text(item), inner, color.text, options)
  end
end

---@param item SettingsItem
---@return boolean?
local function is_active(item)
  return model.focus == item.id and (model.editor ~= nil or model.is_capturing or not item.block)
end

---@type SettingsPainter
function widgets.switch(view, item)
  local control, is_on = item.control, item.field.value
  local height = control.h * 3 // 8 * 2
  local radius = height / 2
  local x, y = control.x + control.w - 2 * height, control.y + (control.h - height) // 2
  theme.use(is_on and color.accent or color.line)
  draw.rect(x, y, 2 * height, height, { radius = radius })
  theme.use(is_on and color.on_accent or color.muted)
  draw.circle(x + radius + (is_on and height or 0), y + radius, radius - 3)
  local place = shapes.inset(control, 0, 2 * height + view.size.gap * 2)
  local options = { size = view.size.body, align = "right" }
  shapes.label(is_on and "On" or "Off", place, is_on and color.text or color.muted, options)
end

---@type SettingsPainter
function widgets.slider(view, item, hover)
  local field = item.field
  local track, number = layout.slider(view, item)
  local filled = track.w * (field.value - field.min) / (field.max - field.min)
  local y = track.y + track.h // 2
  local is_lit = hover or model.focus == item.id
  theme.use(color.line)
  draw.rect(track.x, y - 2, track.w, 4, { radius = 2 })
  theme.use(color.accent)
  draw.rect(track.x, y - 2, filled, 4, { radius = 2 })
  theme.use(is_lit and color.text or color.accent)
  draw.circle(track.x + filled, y, track.h / 4)
  well(number, is_active(item), hover)
  value_text(view, item, number, { size = view.size.body, align = "center" })
end

---@type SettingsPainter
function widgets.stepper(view, item, hover)
  local control = item.control
  local left, right = shapes.ends(control)
  well(control, is_active(item), hover)
  widgets.icon_button("minus", left, hover)
  widgets.icon_button("plus", right, hover)
  local middle = shapes.inset(control, control.h, control.h)
  value_text(view, item, middle, { size = view.size.body, align = "center" })
end

--- A dash for each choice along the bottom edge, to show how many there are.
---@param item SettingsItem
local function pips(item)
  local control, choices = item.control, item.field.choices or {}
  local chosen = controls.index_of(choices, item.field.value)
  local pitch = control.h // 2
  local x = control.x + (control.w - pitch * #choices) // 2
  for index = 1, #choices <= MOST_PIPS and #choices or 0 do
    theme.use(index == chosen and color.accent or color.line)
    draw.rect(x + (index - 1) * pitch + 1, control.y + control.h - 2, pitch - 3, 2)
  end
end

---@type SettingsPainter
function widgets.chooser(view, item, hover)
  local control = item.control
  local left, right = shapes.ends(control)
  well(control, is_active(item), hover)
  widgets.icon_button("left", left, hover)
  widgets.icon_button("right", right, hover)
  local middle = shapes.inset(control, control.h, control.h)
  local options = { size = view.size.body, align = "center" }
  shapes.label(tostring(item.field.value), middle, color.text, options)
  if item.block then
    pips(item)
  end
end

---@type SettingsPainter
function widgets.text(view, item, hover)
  local is_code = item.field.type ~= "string"
  well(item.control, is_active(item), hover)
  value_text(view, item, item.control, {
    size = is_code and view.size.small or view.size.body,
    font = is_code and "mono" or nil,
  })
end

---@type SettingsPainter
function widgets.key(view, item, hover)
  local name = item.field.value:gsub("%f[%w]%l", string.upper)
  local options = { size = view.size.body, align = "center" }
  well(item.control, is_active(item), hover)
  if is_active(item) then
    shapes.label("Press a key…", item.control, color.accent, options)
  elseif name == "" then
    shapes.label("None", item.control, color.faint, options)
  else
    shapes.label(name, item.control, color.text, options)
  end
end

---@type SettingsPainter
function widgets.search(view, item, hover)
  local inner = shapes.inset(item, item.h, view.size.pad)
  local options = { size = view.size.body }
  well(item, is_active(item), hover)
  shapes.icon("search", (shapes.ends(item)), color.muted)
  if is_active(item) then
    typed_text(model.search, inner, options)
  elseif model.search.text == "" then
    shapes.label("Search", inner, color.faint, options)
  else
    shapes.label(model.search.text, inner, color.text, options)
  end
end

return widgets
