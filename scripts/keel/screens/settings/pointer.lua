-- The settings screen by mouse.
local controls = require "screens.settings.controls"
local fields = require "screens.settings.fields"
local layout = require "screens.settings.layout"
local model = require "screens.settings.model"

local pointer = {}

local WHEEL_ROWS = { wheel_up = -2, wheel_down = 2 }
local last_x, last_y

---@param view SettingsView
---@param x number
---@param y number
function pointer.drag(view, x, y)
  if model.drag and (x ~= last_x or y ~= last_y) then
    last_x, last_y = x, y
    model.drag(view, x, y)
  end
end

--- Dragging moves the focused slider, which may be laid out anew on the way.
---@param view SettingsView
---@param x number
local function slide(view, x)
  local item = view.by_id[model.focus]
  if item.kind == "slider" then
    local track = layout.slider(view, item)
    fields.slide(item, (x - track.x) / track.w)
  end
end

---@param view SettingsView
---@param x number
---@param y number
---@return boolean is_grabbed
local function grab_scrollbar(view, x, y)
  for zone, area in pairs(view.areas) do
    local thumb = layout.scrollbar(view, zone)
    if thumb and layout.contains(area, x, y) and x >= area.x + area.w - view.size.pad then
      local grip = layout.contains(thumb, thumb.x, y) and y - thumb.y or thumb.h / 2
      local travel = math.max(area.h - thumb.h - 2 * view.size.gap, 1)
      model.drag = function(_, _, to)
        model.scroll[zone] = (to - grip - area.y - view.size.gap) / travel * (area.extent - area.h)
      end
      return true
    end
  end
  return false
end

---@param view SettingsView
---@param item SettingsItem
---@param x number
local function press_control(view, item, x)
  local control = item.control
  local _, number = layout.slider(view, item)
  local has_arrows = item.kind == "chooser" or item.kind == "stepper"
  model.begin_step()
  if item.kind == "slider" and x < number.x then
    model.drag = slide
  elseif has_arrows and x < control.x + control.h then
    controls.adjust(item, -1)
  elseif has_arrows and x >= control.x + control.w - control.h then
    controls.adjust(item, 1)
  else
    controls.activate(item)
  end
end

---@param view SettingsView
---@param x number
---@param y number
local function press(view, x, y)
  local item, own_y = layout.hit(view, x, y)
  local focused = view.by_id[model.focus]
  local is_on_reset = item and item.is_changed and layout.contains(item.reset, x, own_y)
  if model.editor and item == focused and not is_on_reset then
    model.editor.is_selected = false
    return
  elseif not model.refusal and not controls.commit(focused) then
    return -- to show why; the next click leaves the text behind
  end
  model.cancel()
  if grab_scrollbar(view, x, y) or not item then
    return
  end
  model.focus = item.id or model.focus
  if is_on_reset then
    controls.reset(item)
  elseif not item.field or item.kind == "switch" then
    controls.activate(item)
  elseif layout.contains(item.control, x, own_y) then
    press_control(view, item, x)
  end
end

---@param view SettingsView
---@param button string
---@param down boolean
---@param x number
---@param y number
function pointer.button(view, button, down, x, y)
  if WHEEL_ROWS[button] and down then
    local zone = layout.contains(view.areas.pages, x, y) and "pages" or "rows"
    model.scroll[zone] = model.scroll[zone] + WHEEL_ROWS[button] * view.size.row
  elseif button == "left" and down then
    last_x, last_y = nil, nil
    press(view, x, y)
    pointer.drag(layout.current(), x, y)
  elseif button == "left" then
    pointer.drag(view, x, y)
    model.drag = nil
  end
end

return pointer
