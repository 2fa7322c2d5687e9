-- What the settings screen shows, and where the player is on it.
local editor = require "screens.settings.editor"
local settings = require "keel.settings"

---@class SettingsStatus
---@field revision integer differs after any change to a value or a block
---@field can_undo boolean
---@field target "user"|"project"
---@field save_failure? string

---Only the built-in package has these.
---@class SettingsScreenHelpers
---@field status fun(): SettingsStatus
---@field take_request fun(): boolean, string?, string? whether `show` was called; its page, block
---@field begin_step fun(): integer a step of undo that several assignments can share

---@type SettingsScreenHelpers
local helpers = rawget(settings, "screen")

---@class SettingsModel
---@field pages keel.SettingsPage[] those that the filters leave
---@field page? keel.SettingsPage
---@field page_name? string the one last chosen
---@field topics string[]
---@field topic string
---@field search SettingsEditor
---@field status SettingsStatus
---@field focus? string an item's id
---@field must_reveal? "top"|"near" where the focus has yet to be scrolled to
---@field scroll table<string, number> by zone
---@field editor? SettingsEditor for the focused field
---@field is_capturing? boolean whether the focused field waits for a key
---@field refusal? string why the last change was refused
---@field drag? fun(view: SettingsView, x: number, y: number) while the button is held
---@field step? integer of undo, for the present drag or held key
---@field modifiers table<string, boolean> the keys that are held
local model = {
  ALL_TOPICS = "All topics",
  pages = {},
  topics = {},
  topic = "All topics",
  search = editor.new "",
  scroll = { pages = 0, rows = 0 },
  modifiers = {},
}

---@type table<string, boolean> by block, where the player or `show` has had a say
local expansions = {}
local loaded_revision, loaded_search, loaded_topic
local is_rearranged = true

---@return boolean
function model.is_filtered()
  return model.search.text:find "%S" ~= nil or model.topic ~= model.ALL_TOPICS
end

---@param block keel.SettingsBlock
---@return boolean
function model.is_expanded(block)
  local choice = expansions[(model.is_filtered() and "found " or "") .. block.id]
  if choice == nil then
    return model.is_filtered() or not block.collapsed
  end
  return choice
end

---@param id string
---@param is_expanded boolean
function model.expand(id, is_expanded)
  expansions[(model.is_filtered() and "found " or "") .. id] = is_expanded
  is_rearranged = true
end

---@param name string
function model.open_page(name)
  if not model.page or model.page.name ~= name then
    model.scroll.rows = 0
  end
  model.page_name = name
  is_rearranged = true
end

--- Leaves whatever was half done.
function model.cancel()
  model.editor, model.is_capturing, model.refusal, model.drag = nil, nil, nil, nil
end

---@param id? string
function model.set_focus(id)
  if id ~= model.focus then
    model.cancel()
  end
  model.focus = id
  model.must_reveal = "near"
end

function model.begin_step()
  model.step = helpers.begin_step()
end

---@param page? string
---@param block? string
local function start(page, block)
  model.cancel()
  model.search, model.topic, model.modifiers = editor.new "", model.ALL_TOPICS, {}
  model.focus = nil
  model.must_reveal = block and "top" or "near"
  if page then
    model.open_page(page)
  end
  if block then
    model.expand(block, true)
    model.focus = "block " .. block
  end
  is_rearranged = true
end

---@param pages keel.SettingsPage[]
local function gather_topics(pages)
  local is_known = {}
  model.topics = { model.ALL_TOPICS }
  for _, page in ipairs(pages) do
    for _, block in ipairs(page.blocks) do
      if not is_known[block.topic] then
        is_known[block.topic] = true
        table.insert(model.topics, block.topic)
      end
    end
  end
  model.topic = is_known[model.topic] and model.topic or model.ALL_TOPICS
end

local function load_pages()
  model.pages = settings.pages()
  gather_topics(model.pages)
  if model.is_filtered() then
    local topic = model.topic ~= model.ALL_TOPICS and model.topic or nil
    model.pages = settings.pages { search = model.search.text, topic = topic }
  end
end

local function forget_found_expansions()
  for id in pairs(expansions) do
    if id:find "^found " then
      expansions[id] = nil
    end
  end
end

--- Catches up with the settings, the filters and `settings.show`.
---@return boolean is_different whether the screen must be laid out again
function model.update()
  local is_requested, page_name, block = helpers.take_request()
  if is_requested then
    start(page_name, block)
  end
  model.status = helpers.status()
  if loaded_search ~= model.search.text or loaded_topic ~= model.topic then
    forget_found_expansions()
    model.scroll = { pages = 0, rows = 0 }
  elseif loaded_revision == model.status.revision and not is_rearranged then
    return false
  end
  load_pages()
  model.page = model.pages[1]
  for _, page in ipairs(model.pages) do
    model.page = page.name == model.page_name and page or model.page
  end
  loaded_revision = model.status.revision
  loaded_search, loaded_topic, is_rearranged = model.search.text, model.topic, false
  return true
end

--- For a change that the settings' revision does not count.
function model.invalidate()
  is_rearranged = true
end

return model
