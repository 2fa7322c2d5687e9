-- What the game and its mods have added. Each function gives a listing and the data behind it.
local loading = require "keel.loading"
local mods = require "keel.mods"
local natives = require "console.natives"
local text = require "console.text"

local listings = {}

---@return console.Entry[] entries, table<integer, console.Entry> by_id
local function read_registry()
  local entries, by_id = natives.entries(), {}
  for _, entry in ipairs(entries) do
    by_id[entry.id] = entry
  end
  for _, entry in ipairs(entries) do
    for _, id in ipairs(entry.waiters or {}) do
      if by_id[id] then
        by_id[id].awaits = entry.id
      end
    end
    entry.waiters = nil
  end
  return entries, by_id
end

---@param entries console.Entry[]
---@param kinds table<string, true>
---@return console.Entry[]
local function of_kinds(entries, kinds)
  local found = {}
  for _, entry in ipairs(entries) do
    if kinds[entry.kind] then
      table.insert(found, entry)
    end
  end
  return found
end

---@param entry console.Entry a task or a timer
---@return string
local function describe_wait(entry)
  local what = entry.waits_for or entry.kind == "task" and "its start" or "its next call"
  if entry.awaits then
    return ("%s %d"):format(what, entry.awaits)
  elseif not entry.seconds_left or what == "the next frame" then
    return what
  end
  return ("%s, %.2f s left%s"):format(
    what,
    entry.seconds_left,
    entry.is_paused and " (paused)" or ""
  )
end

function listings.tasks()
  local entries, by_id = read_registry()
  local tasks = of_kinds(entries, { task = true, timer = true })
  local headings = { "ID", "PACKAGE", "STARTED AT", "WAITS AT", "WAITS FOR" }
  return text.listing(tasks, "task", headings, function(entry)
    local owner = by_id[entry.owner]
    local source = entry.source .. (owner and (" (%s %d)"):format(owner.kind, owner.id) or "")
    return { entry.id, entry.package, source, entry.waits_at or "-", describe_wait(entry) }
  end),
    tasks
end

--- What a hold depends on: the bundle that it follows, or else what added it.
---@param hold console.Entry
---@param by_id table<integer, console.Entry>
---@return string
local function describe_cause(hold, by_id)
  local owner, adder = by_id[hold.owner], by_id[hold.added_by]
  if owner or adder then
    return ("%s %d"):format((owner or adder).kind, (owner or adder).id)
  end
  return hold.added_by and ("task %d (ended)"):format(hold.added_by) or "-"
end

function listings.holds()
  local _, by_id = read_registry()
  local holds = loading.holds() --[[@as table[] ]]
  for _, hold in ipairs(holds) do
    hold.added_by = by_id[hold.id] and describe_cause(by_id[hold.id], by_id) or "-"
  end
  local headings = { "ID", "REASON", "PROGRESS", "AGE", "ADDED AT", "ADDED BY", "TEXT" }
  return text.listing(holds, "hold", headings, function(hold)
    local progress, age = text.percent(hold.progress), ("%.1f s"):format(hold.age)
    return { hold.id, hold.reason, progress, age, hold.source, hold.added_by, hold.text or "-" }
  end),
    holds
end

function listings.mods()
  local known = mods.list()
  return text.listing(known, "mod", { "NAME", "VERSION", "STATE", "REASON" }, function(mod)
    return { mod.name, mod.version, mod.state, (mod.reason or "-"):match "[^\n]*" }
  end),
    known
end

function listings.bundles()
  local bundles = of_kinds(natives.entries(), { bundle = true })
  local headings = { "ID", "PACKAGE", "PROGRESS", "FILES", "FAILED", "ADDED AT", "FIRST FILE" }
  return text.listing(bundles, "bundle", headings, function(bundle)
    local progress, first = text.percent(bundle.progress), bundle.first_file or "-"
    return {
      bundle.id,
      bundle.package,
      progress,
      bundle.files,
      bundle.failures,
      bundle.source,
      first,
    }
  end),
    bundles
end

---@return string[]
function listings.ids()
  local ids = {}
  for index, entry in ipairs(natives.entries()) do
    ids[index] = tostring(entry.id)
  end
  return ids
end

return listings
