-- The debugger's own categories. To add one, add it to the list at the end.
local app = require "keel.app"
local clock = require "keel.clock"
local console = require "console.natives"
local draw = require "keel.draw"
local loading = require "keel.loading"
local mods = require "keel.mods"
local natives = require "screens.debugger_natives"
local net = require "keel.net"
local players = require "keel.players"
local profile = require "keel.profile"
local text = require "console.text"
local theme = require "screens.theme"
local world = require "keel.world"

local MARKED_ACTORS = 500
local LABELLED_ACTORS = 60
local FARTHEST_PIXEL = 1e14 -- keel.draw refuses places not far beyond it
local GRAPHED_FRAMES = 120

--- Tabs part a line into columns, and one that begins with "# " is a heading.
---@class debugger.Category
---@field name string
---@field id? integer of one that a package added
---@field describe? fun(lines: string[]) appends its lines, and may draw under the panel
---@field tick? fun(is_first: boolean) called in each frame while the overlay is open
---@field figure? fun(x: number, y: number, width: number, height: number) drawn above the lines

---@param lines string[]
---@param format string
local function add(lines, format, ...)
  lines[#lines + 1] = format:format(...)
end

---@param bytes integer
---@return string
local function size_text(bytes)
  return bytes < 1 << 20 and ("%.0f KiB"):format(bytes / 1024)
    or ("%.1f MiB"):format(bytes / (1 << 20))
end

---@param lines string[]
local function describe_loading(lines)
  local holds = loading.holds()
  add(lines, "# Holds\t%d", #holds)
  for _, hold in ipairs(holds) do
    add(lines, "%s\t%.1f s\t%s", hold.reason, hold.age, text.percent(hold.progress))
  end
  add(lines, "# Bundles")
  for _, entry in ipairs(console.entries()) do
    if entry.kind == "bundle" then
      local files = entry.failures > 0 and entry.failures .. " failed"
        or text.count(entry.files, "file")
      add(lines, "%s\t%s\t%s", entry.source, files, text.percent(entry.progress))
    end
  end
  local count, bytes = natives.assets()
  add(lines, "# Assets")
  add(lines, "In memory\t%s\t%s", text.count(count, "file"), size_text(bytes))
end

--- Leaves out a label that would cover another.
---@param label string
---@param x number on the screen
---@param y number
---@param labels { left: number, right: number, y: number }[] those drawn so far
local function draw_label(label, x, y, labels)
  local style = { size = theme.size.small, fit = 160 }
  local width, height = draw.measure(label, style)
  for _, other in ipairs(labels) do
    if x < other.right and x + width > other.left and math.abs(y - other.y) < height then
      return
    end
  end
  table.insert(labels, { left = x, right = x + width, y = y })
  theme.use(theme.color.text)
  draw.text(label, x, y, style)
end

---@param actor keel.Actor
---@param x number on the screen
---@param y number
---@param labels table[]
local function mark_actor(actor, x, y, labels)
  theme.use(theme.color.accent)
  draw.circle(x, y, 5, { outline = 1.5 })
  local label = #labels < LABELLED_ACTORS and (actor.name or actor:prefab())
  if label then
    draw_label(console.escape(label), x + 9, y - 7, labels)
  end
end

---@param x number in the world
---@param y number
---@return number x, number y
local function to_screen(x, y)
  local width, height = draw.size()
  local camera_x, camera_y, zoom = natives.camera()
  return (x - camera_x) * zoom + width / 2, (y - camera_y) * zoom + height / 2
end

---@param x number on the screen
---@param y number
---@return boolean
local function is_drawable(x, y)
  return math.abs(x) < FARTHEST_PIXEL and math.abs(y) < FARTHEST_PIXEL
end

---@param shape debugger.Shape
---@param zoom number
local function draw_shape(shape, zoom)
  local x, y = to_screen(shape.x, shape.y)
  local half_x, half_y = shape.half.x * zoom, shape.half.y * zoom
  if not (is_drawable(x, y) and is_drawable(half_x, half_y)) then
    return
  end
  theme.use(shape.is_solid and theme.color.warning or theme.color.good)
  if shape.is_circle then
    draw.circle(x, y, half_x, { outline = 1 })
  else
    draw.rect(x - half_x, y - half_y, 2 * half_x, 2 * half_y, { outline = 1 })
  end
end

local function draw_shapes()
  local width, height = draw.size()
  local camera_x, camera_y, zoom = natives.camera()
  local across, down = width / 2 / zoom, height / 2 / zoom
  local shapes =
    natives.shapes(camera_x - across, camera_y - down, camera_x + across, camera_y + down)
  for _, shape in ipairs(shapes) do
    draw_shape(shape, zoom)
  end
end

local function draw_paths()
  theme.use(theme.color.accent)
  for _, corners in ipairs(natives.paths()) do
    for index = 2, #corners do
      local x1, y1 = to_screen(corners[index - 1].x, corners[index - 1].y)
      local x2, y2 = to_screen(corners[index].x, corners[index].y)
      if is_drawable(x1, y1) and is_drawable(x2, y2) then
        draw.line(x1, y1, x2, y2, { width = 2 })
      end
    end
  end
end

local function mark_actors()
  local width, height = draw.size()
  local marked, labels = 0, {}
  for actor in world.each() do
    local x, y = actor:position()
    x, y = to_screen(x, y)
    if x >= 0 and x <= width and y >= 0 and y <= height then
      marked = marked + 1
      mark_actor(actor, x, y, labels)
      if marked == MARKED_ACTORS then
        return
      end
    end
  end
end

---@param lines string[]
local function describe_world(lines)
  draw_shapes()
  draw_paths()
  mark_actors()
  add(lines, "Level\t%s", world.current_level() or "none")
  add(lines, "Actors\t%d", world.count())
  add(lines, "# Players")
  for _, player in ipairs(players.list()) do
    add(lines, "%s\t%s", player.id, player.pawn and tostring(player.pawn) or "no pawn")
  end
  add(lines, "# Components")
  local counts = natives.components()
  for _, name in ipairs(text.sorted_keys(counts)) do
    add(lines, "%s\t%d", name, counts[name])
  end
end

---@param lines string[]
local function describe_mods(lines)
  local is_running = {}
  for _, name in ipairs(console.packages()) do
    is_running[name] = true
  end
  add(lines, "# Package\tState\tCPU\tMemory")
  for _, usage in ipairs(profile.packages()) do
    if is_running[usage.name] then
      add(lines, "%s\trunning\t%.2f s\t%s", usage.name, usage.cpu_time, size_text(usage.memory))
    end
  end
  for _, mod in ipairs(mods.list()) do
    if mod.state ~= "loaded" then
      add(lines, "%s\t%s\t-\t-", mod.name, mod.state)
    end
  end
end

---@type number[] in milliseconds, oldest first
local frame_times = {}
local ticked_at = 0.0

---@param is_first boolean
local function time_frame(is_first)
  local now = clock.now "real"
  if is_first then
    frame_times = {}
  else
    table.insert(frame_times, (now - ticked_at) * 1000)
  end
  if #frame_times > GRAPHED_FRAMES then
    table.remove(frame_times, 1)
  end
  ticked_at = now
end

---@return number mean, number longest
local function summarize_frames()
  local sum, longest = 0.0, 0.0
  for _, time in ipairs(frame_times) do
    sum, longest = sum + time, math.max(longest, time)
  end
  return sum / math.max(#frame_times, 1), longest
end

---@param x number
---@param y number
---@param width number
---@param height number
local function draw_graph(x, y, width, height)
  local mean, longest = summarize_frames()
  local top, step = math.max(longest, 2 * mean, 1), width / GRAPHED_FRAMES
  theme.use(theme.color.background)
  draw.rect(x, y, width, height)
  for index, time in ipairs(frame_times) do
    local bar = math.max(height * time / top, 1)
    theme.use(time > 1.5 * mean and theme.color.warning or theme.color.good)
    draw.rect(x + width - (#frame_times - index + 1) * step, y + height - bar, step, bar)
  end
end

---@param lines string[]
local function describe_frame(lines)
  local mean, longest = summarize_frames()
  add(lines, "Frame\t%d", app.frame())
  add(lines, "Mean\t%.1f ms", mean)
  add(lines, "Longest\t%.1f ms", longest)
  local entries = console.entries()
  for _, kind in ipairs { "task", "timer" } do
    local counts, total = {}, 0
    for _, entry in ipairs(entries) do
      if entry.kind == kind then
        counts[entry.source], total = (counts[entry.source] or 0) + 1, total + 1
      end
    end
    add(lines, "# %s\t%d", kind == "task" and "Tasks" or "Timers", total)
    for _, source in ipairs(text.sorted_keys(counts)) do
      add(lines, "%s\t%d", source, counts[source])
    end
  end
end

---@param lines string[]
---@param connection console.Connection
local function describe_connection(lines, connection)
  local name = connection.player and connection.player.name:gsub("%s", " ") or "Server"
  add(lines, "# %s\t%.0f ms", name, connection.round_trip * 1000)
  if connection.actors then
    add(lines, "Actors\t%d", connection.actors)
  end
  add(lines, "Sent\t%.1f KiB/s", connection.sent / 1024)
  add(lines, "Received\t%.1f KiB/s", connection.received / 1024)
  add(lines, "Backlog\t%.1f KiB", connection.backlog / 1024)
end

---@param lines string[]
local function describe_network(lines)
  local network = console.network()
  add(lines, "Mode\t%s", net.mode())
  if network.address then
    add(lines, "Address\t%s", network.address)
  elseif network.last_reason ~= "" then
    add(lines, "Ended: %s", (network.last_reason:gsub("%s", " ")))
  end
  add(lines, "Replicated actors\t%d", network.actors)
  for _, connection in ipairs(network.connections) do
    describe_connection(lines, connection)
  end
end

---@type debugger.Category[]
return {
  { name = "Loading", describe = describe_loading },
  { name = "World", describe = describe_world },
  { name = "Mods", describe = describe_mods },
  { name = "Frame", describe = describe_frame, tick = time_frame, figure = draw_graph },
  { name = "Network", describe = describe_network },
}
