-- Where everything on the settings screen is. Painting, the keyboard and the mouse share this.
local fields = require "screens.settings.fields"
local model = require "screens.settings.model"
local settings = require "keel.settings"

---@class SettingsBox
---@field x number
---@field y number
---@field w number
---@field h number

---In the zones that scroll, `y` is as if they had not.
---@class SettingsItem: SettingsBox
---@field id? string none for a heading, which cannot be focused
---@field kind string
---@field zone string Tab moves from one to the next
---@field label string
---@field help? string
---@field block keel.SettingsBlock for a block or a field
---@field field keel.SettingsField for a control
---@field control SettingsBox for a control
---@field reset? SettingsBox
---@field is_changed? boolean
---@field count? integer of changed values
---@field choose? fun(choice: string) for a chooser that is not a setting
---@field text? string its value, once that has been spelled
---@field index integer in the view's order

---@class SettingsArea: SettingsBox
---@field extent number the height of its contents

---@class SettingsView
---@field size table<string, integer>
---@field panel SettingsBox
---@field help SettingsBox
---@field areas table<string, SettingsArea>
---@field items SettingsItem[]
---@field order SettingsItem[] those that can be focused
---@field by_id table<string, SettingsItem>

local layout = {}

-- stylua: ignore
local ROOMY = {
  margin = 32, pad = 16, gap = 6, header = 68, footer = 56, help = 48, sidebar = 232, row = 40,
  heading = 32, control = 30, number = 68, title = 26, body = 16, small = 13,
}
-- stylua: ignore
local COMPACT = {
  margin = 6, pad = 8, gap = 3, header = 40, footer = 34, help = 34, sidebar = 140, row = 27,
  heading = 21, control = 22, number = 52, title = 18, body = 13, small = 11,
}
local PANEL_WIDTH, PANEL_HEIGHT = 1080, 760
local TARGETS = { user = "My settings", project = "The project" }

---@return SettingsBox
local function box(x, y, w, h)
  return { x = x, y = y, w = math.max(w, 1), h = math.max(h, 1) }
end

---@param view SettingsView
---@param place SettingsBox
---@param item table
---@return SettingsItem
local function add(view, place, item)
  item.x, item.y, item.w, item.h = place.x, place.y, place.w, place.h
  item.zone = item.zone or item.id
  table.insert(view.items, item)
  if item.id then
    table.insert(view.order, item)
    item.index = #view.order
    view.by_id[item.id] = item
  end
  return item
end

--- Adds an item below the others of its area.
---@param view SettingsView
---@param height number
---@param item table
---@return SettingsItem
local function stack(view, height, item)
  local area, pad = view.areas[item.zone], view.size.pad
  local y = area.y + area.extent
  area.extent = area.extent + height
  return add(view, box(area.x + pad, y, area.w - 2 * pad, height), item)
end

---@param view SettingsView
---@param place SettingsBox
---@param item table
---@param field { value: string, choices: string[] }
local function add_chooser(view, place, item, field)
  item.kind, item.control, item.field = "chooser", place, field
  add(view, place, item)
end

---@param view SettingsView
local function add_header(view)
  local size, panel, rows = view.size, view.panel, view.areas.rows
  local height = size.control + size.gap
  local y = panel.y + (size.header - height) // 2
  local close = box(panel.x + panel.w - size.pad - height, y, height, height)
  local topic = box(close.x - size.pad - rows.w * 3 // 10, y, rows.w * 3 // 10, height)
  local search = box(rows.x + size.pad, y, topic.x - rows.x - 2 * size.pad, height)
  add(view, search, { id = "search", kind = "search", help = "Type to search every page." })
  add_chooser(view, topic, {
    id = "topic",
    help = "Shows only the settings of one topic.",
    choose = function(choice)
      model.topic = choice
    end,
  }, { value = model.topic, choices = model.topics })
  add(view, close, { kind = "close", zone = "close" })
end

---@param choice string
local function choose_target(choice)
  local _, message = settings.save_to(choice == TARGETS.user and "user" or "project")
  model.refusal = message
  model.invalidate()
end

---@param view SettingsView
local function add_footer(view)
  local size, panel = view.size, view.panel
  local y = panel.y + panel.h - (size.footer + size.control) // 2
  local undo = box(panel.x + size.pad, y, size.sidebar - 2 * size.pad, size.control)
  add(view, undo, { id = "undo", kind = "undo", help = "Takes back the latest change." })
  local width = size.body * 11
  add_chooser(view, box(panel.x + panel.w - size.pad - width, y, width, size.control), {
    id = "target",
    help = "Later changes go to your own file, or to the game's, for everyone who plays it.",
    choose = choose_target,
  }, { value = TARGETS[model.status.target], choices = { TARGETS.user, TARGETS.project } })
end

---@param view SettingsView
local function add_pages(view)
  for _, page in ipairs(model.pages) do
    local item = { id = "page " .. page.name, kind = "page", zone = "pages", label = page.name }
    item.count = 0
    for _, block in ipairs(page.blocks) do
      item.count = item.count + block.changed
    end
    stack(view, view.size.row, item)
  end
end

---@param view SettingsView
---@param item table
---@return SettingsItem
local function add_row(view, item)
  local size = view.size
  item.zone = "rows"
  local row = stack(view, size.row, item)
  local y = row.y + (row.h - size.control) // 2
  row.reset = box(row.x + row.w - size.gap - size.control, y, size.control, size.control)
  row.control = box(row.reset.x - size.gap - row.w * 9 // 20, y, row.w * 9 // 20, size.control)
  return row
end

--- Fields without a category come first, then each category in the order of its first field.
---@param block keel.SettingsBlock
---@return { name?: string, fields: keel.SettingsField[] }[]
local function categories_of(block)
  local categories = { { fields = {} } }
  local by_name = { [""] = categories[1] }
  for _, field in ipairs(block.fields) do
    local name = field.category or ""
    if not by_name[name] then
      by_name[name] = { name = name, fields = {} }
      table.insert(categories, by_name[name])
    end
    table.insert(by_name[name].fields, field)
  end
  return categories
end

---@param view SettingsView
---@param block keel.SettingsBlock
local function add_fields(view, block)
  for _, category in ipairs(categories_of(block)) do
    if category.name then
      stack(view, view.size.heading, { kind = "heading", zone = "rows", label = category.name })
    end
    for _, field in ipairs(category.fields) do
      add_row(view, {
        id = "field " .. block.id .. "." .. field.key,
        kind = fields.kind(field),
        label = field.label,
        help = field.description,
        is_changed = field.changed,
        block = block,
        field = field,
      })
    end
  end
end

---@param view SettingsView
local function add_blocks(view)
  local rows = view.areas.rows
  for _, block in ipairs(model.page and model.page.blocks or {}) do
    add_row(view, {
      id = "block " .. block.id,
      kind = "block",
      label = block.name,
      help = block.extra and ("From the extra %s."):format(block.extra),
      count = block.changed,
      -- A search hides fields that a reset of the block would take with it.
      is_changed = block.changed > 0 and not model.search.text:find "%S",
      block = block,
    })
    rows.extent = rows.extent + view.size.gap
    if model.is_expanded(block) then
      add_fields(view, block)
      rows.extent = rows.extent + view.size.pad
    end
  end
end

---@param width number
---@param height number
---@return SettingsView
local function arrange(width, height)
  local size = (width < 900 or height < 540) and COMPACT or ROOMY
  local w = math.min(width - 2 * size.margin, PANEL_WIDTH)
  local h = math.min(height - 2 * size.margin, PANEL_HEIGHT)
  local x, y = (width - w) // 2, (height - h) // 2
  local middle = h - size.header - size.footer
  local pages = box(x, y + size.header, size.sidebar, middle) --[[@as SettingsArea]]
  local rows = box(x + pages.w, pages.y, w - pages.w, middle - size.help) --[[@as SettingsArea]]
  pages.extent, rows.extent = size.pad, size.pad
  local view = {
    size = size,
    panel = box(x, y, w, h),
    help = box(rows.x, rows.y + rows.h, rows.w, size.help),
    areas = { pages = pages, rows = rows },
    items = {},
    order = {},
    by_id = {},
  }
  add_header(view)
  add_pages(view)
  add_blocks(view)
  add_footer(view)
  pages.extent = pages.extent + size.pad
  return view
end

---@param view SettingsView
---@param zone string
---@return SettingsItem? item where the focus enters it
function layout.entrance(view, zone)
  if zone == "pages" then
    return model.page and view.by_id["page " .. model.page.name]
  end
  for _, item in ipairs(view.order) do
    if item.zone == zone then
      return item
    end
  end
end

---@param view SettingsView
---@param item SettingsItem
local function reveal(view, item)
  local area = view.areas[item.zone]
  if area then
    local top = item.y - area.y - view.size.pad
    local highest = top - view.size.heading -- with the heading that may stand above it
    local lowest = top + item.h + 2 * view.size.pad - area.h
    local near = math.max(lowest, math.min(highest, model.scroll[item.zone]))
    model.scroll[item.zone] = model.must_reveal == "top" and top or near
  end
end

--- Puts the focus on something that exists, and keeps the scrolling within bounds.
---@param view SettingsView
local function settle(view)
  if not view.by_id[model.focus] then
    local reveal_how = model.must_reveal
    model.set_focus((layout.entrance(view, "rows") or view.by_id.search).id)
    model.must_reveal = reveal_how
  end
  if model.must_reveal then
    reveal(view, layout.entrance(view, "pages") or view.by_id.search)
    reveal(view, view.by_id[model.focus])
    model.must_reveal = nil
  end
  for zone, area in pairs(view.areas) do
    model.scroll[zone] = math.max(0, math.min(model.scroll[zone], area.extent - area.h)) // 1
  end
end

local current, current_width, current_height

--- The screen as it is now.
---@return SettingsView
function layout.current()
  local width, height = keel.draw.size()
  if model.update() or width ~= current_width or height ~= current_height then
    current, current_width, current_height = arrange(width, height), width, height
  end
  settle(current)
  return current
end

---@param view SettingsView
---@param item SettingsItem
---@return SettingsBox track, SettingsBox number
function layout.slider(view, item)
  local size, control = view.size, item.control
  local number = box(control.x + control.w - size.number, control.y, size.number, control.h)
  local inset = control.h // 4
  return box(control.x + inset, control.y, number.x - control.x - size.pad - 2 * inset, control.h),
    number
end

---@param view SettingsView
---@param zone string
---@return SettingsBox? thumb none if all fits
function layout.scrollbar(view, zone)
  local area, gap = view.areas[zone], view.size.gap
  if area.extent > area.h then
    local length = math.max(area.h * area.h // area.extent, view.size.row)
    local travel = (area.h - length - 2 * gap) * model.scroll[zone] // (area.extent - area.h)
    return box(area.x + area.w - view.size.pad // 2 - 2, area.y + gap + travel, 4, length)
  end
end

---@param place? SettingsBox
---@param x number
---@param y number
---@return boolean
function layout.contains(place, x, y)
  return place ~= nil
    and x >= place.x
    and x < place.x + place.w
    and y >= place.y
    and y < place.y + place.h
end

---@param view SettingsView
---@param x number
---@param y number
---@return SettingsItem? item, number y as the item counts it
function layout.hit(view, x, y)
  for _, item in ipairs(view.items) do
    local area = view.areas[item.zone]
    local own_y = y + (model.scroll[item.zone] or 0)
    if layout.contains(item, x, own_y) and (not area or layout.contains(area, x, y)) then
      return item, own_y
    end
  end
  return nil, y
end

return layout
