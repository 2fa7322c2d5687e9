-- One line of text that is being typed. It is always valid UTF-8.

---@class SettingsEditor
---@field text string
---@field cursor integer how many bytes lie before it
---@field is_selected boolean all of it, so that typing replaces it

local editor = {}

---@param text string
---@param is_selected? boolean
---@return SettingsEditor
function editor.new(text, is_selected)
  return { text = text, cursor = #text, is_selected = is_selected or false }
end

--- The place so many characters from the cursor, or the end that comes first.
---@param line SettingsEditor
---@param count integer
---@return integer
function editor.beside(line, count)
  local position = utf8.offset(line.text, count < 0 and count or count + 1, line.cursor + 1)
  return position and position - 1 or count < 0 and 0 or #line.text
end

--- Replaces the selection, or else what lies between the cursor and `place`.
---@param line SettingsEditor
---@param place integer
---@param text string
local function replace(line, place, text)
  local from, to = math.min(line.cursor, place), math.max(line.cursor, place)
  if line.is_selected then
    from, to = 0, #line.text
  end
  line.text = line.text:sub(1, from) .. text .. line.text:sub(to + 1)
  line.cursor = from + #text
  line.is_selected = false
end

---@param line SettingsEditor
---@param text string
function editor.insert(line, text)
  if utf8.len(text) then
    replace(line, line.cursor, text)
  end
end

---@param line SettingsEditor
---@param key string
---@return boolean is_used
function editor.key(line, key)
  local before, after = editor.beside(line, -1), editor.beside(line, 1)
  local moves = { left = before, right = after, home = 0, ["end"] = #line.text }
  local deletions = { backspace = before, delete = after }
  if moves[key] then
    line.cursor = moves[key]
    line.is_selected = false
  elseif deletions[key] then
    replace(line, deletions[key], "")
  elseif key == "ctrl+a" then
    line.is_selected = true
  else
    return false
  end
  return true
end

return editor
