-- Which control suits a field, and how its value is shown and changed.
local model = require "screens.settings.model"
local settings = require "keel.settings"

---@type SettingsCommandHelpers
local helpers = rawget(settings, "command")

local fields = {}

---@param field keel.SettingsField
---@return string kind
function fields.kind(field)
  if field.choices then
    return "chooser"
  elseif field.type == "number" or field.type == "integer" then
    local range = field.min and field.max and field.max + 0.0 - field.min or 0
    return range > 0 and range < 2 ^ 31 - 1 and "slider" or "stepper"
  end
  return field.type == "boolean" and "switch" or field.type == "key" and "key" or "text"
end

--- Whether the value is typed as it is, rather than as its file spells it.
---@param field keel.SettingsField
---@return boolean
function fields.is_plain(field)
  local value = field.value
  return type(value) == "string" and utf8.len(value) ~= nil and not value:find "%c"
end

---@param item SettingsItem
---@return string
function fields.text(item)
  if not item.text then
    local is_plain = fields.is_plain(item.field)
    item.text = is_plain and item.field.value or helpers.spell(item.block.id, item.field.key)
  end
  return item.text
end

--- Keeps the reason for a refusal, without the file and id that mean nothing to a player.
---@param item SettingsItem
---@param ok any
---@param message? string
---@return boolean ok
local function report(item, ok, message)
  model.refusal = nil
  if not ok then
    local text = tostring(message)
    local _, last = text:find(item.block.id, 1, true)
    local reason = last and text:sub(last + 1):gsub("^%." .. item.field.key:gsub("%p", "%%%0"), "")
    model.refusal = reason and item.field.label .. reason or text:gsub("^%S+:%d+: ", "")
  end
  return ok == true
end

---@param item SettingsItem
---@param value any
---@return boolean ok
function fields.set(item, value)
  return report(
    item,
    pcall(function()
      settings.get(item.block.id)[item.field.key] = value
    end)
  )
end

---@param item SettingsItem
---@param text string
---@param is_plain boolean
---@return boolean ok
function fields.enter(item, text, is_plain)
  if is_plain then
    return fields.set(item, text)
  end
  return report(item, helpers.assign(item.block.id, item.field.key, text))
end

--- Brings a number within the bounds and sets it, as part of the present step of undo.
---@param item SettingsItem
---@param number number
local function set_number(item, number)
  local field = item.field
  if math.type(number) == "float" then
    number = tonumber(("%.12g"):format(number + 0.0)) or number -- not 0.30000000000000004
  end
  number = math.max(field.min or number, math.min(field.max or number, number))
  if number ~= field.value then
    local text = (math.type(number) == "integer" and "%d" or "%.17g"):format(number)
    report(item, helpers.assign(item.block.id, field.key, text, model.step))
  end
end

--- A round distance that divides a slider into 20 to 200 parts.
---@param field keel.SettingsField
---@return number
local function notch(field)
  local size = 10 ^ math.floor(math.log((field.max - field.min) / 20, 10))
  return field.type == "integer" and math.ceil(size) or size
end

---@param item SettingsItem
---@param fraction number of the way along its slider
function fields.slide(item, fraction)
  local field = item.field
  local size = notch(field)
  local nearest = math.floor((field.min + fraction * (field.max - field.min)) / size + 0.5) * size
  set_number(item, fraction <= 0 and field.min or fraction >= 1 and field.max or nearest)
end

---@param item SettingsItem
---@param count integer of steps, up or down
function fields.nudge(item, count)
  local field = item.field
  local size = 1.0
  if field.type == "integer" then
    local sum = field.value + count
    local has_wrapped = (sum > field.value) ~= (count > 0)
    return set_number(item, has_wrapped and field.value or sum)
  elseif item.kind == "slider" then
    size = notch(field)
  elseif math.type(field.default) == "float" and math.abs(field.default) < 10 then
    size = 0.1
  end
  set_number(item, field.value + count * size)
end

return fields
