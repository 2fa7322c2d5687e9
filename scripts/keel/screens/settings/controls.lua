-- What each kind of item does, whether a key or the mouse asks.
local editor = require "screens.settings.editor"
local fields = require "screens.settings.fields"
local model = require "screens.settings.model"
local settings = require "keel.settings"

local controls = {}

---@param choices any[]
---@param value any
---@return integer
function controls.index_of(choices, value)
  for index, choice in ipairs(choices) do
    if choice == value then
      return index
    end
  end
  return 1
end

---@param item SettingsItem
---@param direction integer
local function cycle(item, direction)
  local choices = item.field.choices or {}
  local choice =
    choices[(controls.index_of(choices, item.field.value) + direction - 1) % #choices + 1]
  if item.choose then
    item.choose(choice)
  else
    fields.set(item, choice)
  end
end

-- As the editor was opened: a change from elsewhere must not alter what its text means.
local opened = { text = "", is_plain = false }

---@param item SettingsItem
local function edit(item)
  opened = { text = fields.text(item), is_plain = fields.is_plain(item.field) }
  model.editor = editor.new(opened.text, item.kind ~= "text")
end

--- Enters what was typed, if anything. A refused text stays, to be mended.
---@param item SettingsItem
---@return boolean ok
function controls.commit(item)
  local text = model.editor and model.editor.text
  if text and text ~= opened.text and not fields.enter(item, text, opened.is_plain) then
    return false
  end
  model.editor = nil
  return true
end

function controls.undo()
  model.cancel()
  settings.undo()
  model.invalidate()
end

--- Resets a field, or all of a block.
---@param item SettingsItem
function controls.reset(item)
  if item.is_changed then
    model.cancel()
    settings.reset(item.block.id, item.field and item.field.key)
  end
end

---@type table<string, fun(item: SettingsItem)>
local ACTIVATE = {
  slider = edit,
  stepper = edit,
  text = edit,
  undo = controls.undo,
  close = settings.hide,
  switch = function(item)
    fields.set(item, not item.field.value)
  end,
  chooser = function(item)
    cycle(item, 1)
  end,
  key = function()
    model.is_capturing = true
  end,
  block = function(item)
    model.expand(item.block.id, not model.is_expanded(item.block))
  end,
  page = function(item)
    model.open_page(item.label)
  end,
}

---@param item SettingsItem
function controls.activate(item)
  if ACTIVATE[item.kind] then
    ACTIVATE[item.kind](item)
  end
end

--- Moves a control to the left or the right.
---@param item SettingsItem
---@param count integer negative for left; only numbers move by more than one
function controls.adjust(item, count)
  if item.kind == "slider" or item.kind == "stepper" then
    fields.nudge(item, count)
  elseif item.kind == "chooser" then
    cycle(item, count > 0 and 1 or -1)
  elseif item.kind == "switch" then
    fields.set(item, count > 0)
  elseif item.kind == "block" then
    model.expand(item.block.id, count > 0)
  end
end

return controls
