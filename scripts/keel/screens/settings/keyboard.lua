-- The settings screen by keyboard.
local controls = require "screens.settings.controls"
local editor = require "screens.settings.editor"
local fields = require "screens.settings.fields"
local layout = require "screens.settings.layout"
local model = require "screens.settings.model"
local settings = require "keel.settings"

local keyboard = {}

local ZONES = { "search", "topic", "pages", "rows", "undo", "target" }
local MODIFIERS = { shift = "shift", ctrl = "ctrl", gui = "ctrl", alt = "alt" }
local SYNONYMS = { ["keypad enter"] = "return", ["shift+return"] = "return" }
local IS_TYPED = { search = true, text = true, slider = true, stepper = true }
local NEVER_REPEATS = { escape = true, ["return"] = true, space = true }

---@alias SettingsCommand fun(view: SettingsView, item: SettingsItem)

---@param item? SettingsItem
local function go_to(item)
  if item then
    model.set_focus(item.id)
    if item.kind == "page" then
      controls.activate(item)
    end
  end
end

---@param direction integer
---@return SettingsCommand
local function next_zone(direction)
  return function(view, item)
    local index = controls.index_of(ZONES, item.zone)
    local entrance
    repeat
      index = (index + direction - 1) % #ZONES + 1
      entrance = layout.entrance(view, ZONES[index])
    until entrance
    go_to(entrance)
  end
end

---@param view SettingsView
---@param item SettingsItem
---@param count integer
---@return SettingsItem item so many on, or the last on the way that is in the same zone
local function along(view, item, count)
  local direction = count > 0 and 1 or -1
  for _ = 1, math.abs(count) do
    local neighbour = view.order[item.index + direction]
    if not neighbour or neighbour.zone ~= item.zone then
      break
    end
    item = neighbour
  end
  return item
end

---@param count integer
---@return SettingsCommand
local function move(count)
  return function(view, item)
    go_to(view.areas[item.zone] and along(view, item, count) or layout.entrance(view, "rows"))
  end
end

---@param direction integer
---@return SettingsCommand
local function turn_page(direction)
  return function(view, item)
    local page = layout.entrance(view, "pages")
    local other = page and along(view, page, direction)
    if other and other ~= page then
      go_to(other)
      model.focus = item.zone == "pages" and other.id or item.id
    end
  end
end

---@param count integer
---@return SettingsCommand
local function adjust(count)
  return function(view, item)
    local is_shut = item.kind == "block" and not model.is_expanded(item.block)
    if item.kind == "page" and count > 0 then
      go_to(layout.entrance(view, "rows"))
    elseif is_shut and count < 0 then
      go_to(layout.entrance(view, "pages"))
    else
      controls.adjust(item, count)
    end
  end
end

---@type SettingsCommand
local function activate(view, item)
  if item.kind == "page" or item.kind == "search" then
    go_to(layout.entrance(view, "rows"))
  else
    controls.activate(item)
  end
end

local function back_out()
  if model.is_filtered() then
    model.search, model.topic = editor.new "", model.ALL_TOPICS
    model.must_reveal = "near"
  else
    settings.hide()
  end
end

---@type table<string, SettingsCommand>
local COMMANDS = {
  up = move(-1),
  down = move(1),
  home = move(-math.maxinteger),
  ["end"] = move(math.maxinteger),
  pageup = turn_page(-1),
  pagedown = turn_page(1),
  tab = next_zone(1),
  ["shift+tab"] = next_zone(-1),
  left = adjust(-1),
  right = adjust(1),
  ["shift+left"] = adjust(-10),
  ["shift+right"] = adjust(10),
  ["return"] = activate,
  escape = back_out,
  ["ctrl+z"] = controls.undo,
  ["ctrl+f"] = function(view)
    go_to(view.by_id.search)
    model.search.is_selected = true
  end,
  delete = function(_, item)
    controls.reset(item)
  end,
  space = function(view, item)
    -- Its text would follow into an editor.
    if not IS_TYPED[item.kind] then
      activate(view, item)
    end
  end,
}

---@param key string
---@return string chord such as "ctrl+z"
local function chord_of(key)
  local held = {}
  for name in pairs(model.modifiers) do
    held[MODIFIERS[name:match " (.*)"]] = true
  end
  local chord = (held.ctrl and "ctrl+" or held.shift and "shift+" or "") .. key
  return SYNONYMS[chord] or chord
end

---@param item SettingsItem
---@param chord string
---@return boolean is_used false for a key that enters the text and then moves on
local function edit(item, chord)
  if chord == "escape" then
    model.cancel()
  elseif chord == "return" then
    controls.commit(item)
  elseif chord == "up" or chord == "down" or chord:find "tab$" then
    return not controls.commit(item)
  elseif editor.key(model.editor, chord) then
    model.refusal = nil
  end
  return true
end

---@param item SettingsItem
---@param key string
local function capture(item, key)
  model.is_capturing = nil
  if key ~= "escape" then
    fields.set(item, key)
  end
end

---@param view SettingsView
---@param key string
---@param down boolean
---@param is_repeat boolean
function keyboard.key(view, key, down, is_repeat)
  if MODIFIERS[key:match "^left (.*)" or key:match "^right (.*)"] then
    model.modifiers[key] = down or nil
  end
  local item, chord = view.by_id[model.focus], chord_of(key)
  if not down or model.drag or is_repeat and (model.is_capturing or NEVER_REPEATS[chord]) then
    return
  elseif model.is_capturing then
    return capture(item, key)
  elseif model.editor and edit(item, chord) then
    return
  elseif item.kind == "search" and editor.key(model.search, chord) then
    return
  end
  if COMMANDS[chord] then
    if not is_repeat then
      model.begin_step()
    end
    model.must_reveal = "near"
    COMMANDS[chord](view, item)
  end
end

---@param view SettingsView
---@param text string
function keyboard.text(view, text)
  if chord_of "" == "ctrl+" and not model.modifiers["right alt"] then
    return -- a shortcut's letter; AltGr, which may come as Ctrl and Alt, does type
  elseif model.editor then
    editor.insert(model.editor, text)
    model.refusal = nil
  elseif view.by_id[model.focus].kind == "search" then
    editor.insert(model.search, text)
  end
end

return keyboard
