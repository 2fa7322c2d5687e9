-- Why the game did not load, or a banner over a game whose hot reload failed.
local app = require "keel.app"
local draw = require "keel.draw"
local escape = require("console.natives").escape
local natives = require "screens.error_natives"
local theme = require "screens.theme"

local color, size, space = theme.color, theme.size, theme.space
local SHOWN_BYTES = 16000
local STEP = 40
local SCROLL_BY = {
  up = -STEP,
  down = STEP,
  wheel_up = -STEP,
  wheel_down = STEP,
  pageup = -5 * STEP,
  pagedown = 5 * STEP,
  home = -1e9,
  ["end"] = 1e9,
}

local scroll = 0
local layer = {}

---@param report string
---@return string message, string traceback
local function split(report)
  local message, traceback = report:match "^(.-)\nstack traceback:\n(.*)"
  local function clean(text)
    local rest = #text > SHOWN_BYTES and "… (the log has the rest)" or ""
    return escape(text:sub(1, SHOWN_BYTES)):gsub("\t", "  ") .. rest
  end
  return clean(message or report), clean((traceback or ""):gsub("\t", ""))
end

---@param is_watched boolean
---@param has_console boolean
---@return string
local function advice(is_watched, has_console)
  if is_watched then
    return "Fix it and save: the game then loads by itself."
  elseif has_console then
    return "Fix it, then type :reload at the prompt."
  end
  return "Fix it and run again. With --watch, a save reloads. Esc closes."
end

---@param report string
---@param box { x: number, y: number, width: number, height: number }
local function draw_report(report, box)
  local message, traceback = split(report)
  local x, wrap = box.x + space.medium, box.width - 2 * space.medium
  local message_style = { size = size.heading, font = "mono", wrap = wrap }
  local trace_style = { size = size.body - 1, font = "mono", wrap = wrap }
  local trace_top = select(2, draw.measure(message, message_style)) + space.medium
  local trace_height = traceback ~= "" and select(2, draw.measure(traceback, trace_style)) or 0
  local total = trace_top + trace_height + (trace_height > 0 and 2 or 1) * space.medium
  local height = math.max(math.min(total, box.height), 1)
  scroll = math.max(0, math.min(scroll, total - height))

  theme.use(color.panel)
  draw.rect(box.x, box.y, box.width, height, { radius = theme.radius })
  draw.push()
  draw.clip(box.x, box.y, box.width, height)
  local y = box.y + space.medium - scroll
  theme.use(color.text)
  draw.text(message, x, y, message_style)
  theme.use(color.muted)
  draw.text(traceback, x, y + trace_top, trace_style)
  draw.pop()
  if total > height then
    local thumb = math.max(height * height / total, space.medium)
    local top = box.y + (height - thumb) * scroll / (total - height)
    theme.use(color.faint)
    draw.rect(box.x + box.width - 7, top, 4, thumb, { radius = 2 })
  end
end

---@param report string
---@param hint string
local function draw_screen(report, hint)
  local width, height = draw.size()
  local margin = height >= 540 and 64 or space.large
  local inner = math.max(math.min(width - 2 * margin, 1040), 100)
  local x = (width - inner) // 2
  theme.use(color.background)
  draw.rect(0, 0, width, height)
  theme.use(color.danger)
  local title_style = { size = size.title, font = "bold", fit = inner }
  local y = margin + select(2, draw.text("The game did not load", x, margin, title_style))
  theme.use(color.muted)
  y = y + space.tight
  y = y + select(2, draw.text(hint, x, y, { size = size.body, wrap = inner })) + space.medium
  draw_report(report, { x = x, y = y, width = inner, height = height - margin - y })
end

---@param name string
---@param report string
local function draw_banner(name, report)
  local screen_width, screen_height = draw.size()
  local width, height = math.max(math.min(screen_width - 2 * space.small, 900), 100), 54
  local x, y = (screen_width - width) // 2, screen_height - height - space.small
  local fit = width - 2 * space.medium
  theme.use(color.panel, 0.96)
  draw.rect(x, y, width, height, { radius = theme.radius })
  theme.use(color.danger)
  draw.rect(x, y, width, height, { radius = theme.radius, outline = 1 })
  local title = escape(name:match "[^/]*$") .. " did not reload, so the old code runs on"
  draw.text(title, x + space.medium, y + 9, { size = 14, font = "bold", fit = fit })
  theme.use(color.text)
  local first_line = split(report):match "[^\n]*"
  draw.text(first_line, x + space.medium, y + 30, { size = 13, font = "mono", fit = fit })
end

function layer.draw()
  local report, is_watched, has_console = natives.load_failure()
  local name, reload_report = natives.reload_failure()
  if report then
    draw_screen(report, advice(is_watched, has_console))
  elseif name then
    draw_banner(name, reload_report)
  end
end

--- The banner takes no input.
---@param name string of a key or a button
---@param is_down boolean
---@return boolean
function layer.key(name, is_down)
  local report, is_watched, has_console = natives.load_failure()
  if report and is_down then
    scroll = scroll + (SCROLL_BY[name] or 0)
    if name == "escape" and not is_watched and not has_console then
      app.quit()
    end
  end
  return report ~= nil
end

layer.mouse = layer.key

return layer
