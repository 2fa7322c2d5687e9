-- :actors and :inspect. Each gives a text and the data behind it.
local natives = require "console.natives"
local show = require "console.guest.show"
local text = require "console.text"

local ROWS = 200
local NAMED_CHILDREN = 40

local actors = {}

---@param x number
---@param y number
---@param z number
---@return string
local function vector_text(x, y, z)
  return (z == 0 and "%g, %g" or "%g, %g, %g"):format(x, y, z)
end

---@param words string[]
---@return string
local function words_or_dash(words)
  return #words > 0 and table.concat(words, " ") or "-"
end

---@param actor keel.Actor
---@param wants_fields? boolean
---@return console.Actor
local function describe(actor, wants_fields)
  local about = natives.describe_actor(actor, wants_fields)
  about.id, about.prefab, about.position = actor.id, actor:prefab(), { actor:position() }
  return about
end

---@param glob string
---@param limit integer
---@return keel.Actor[], integer total
local function find_all(glob, limit)
  local found, total = natives.actors(glob, limit)
  if not found then
    text.fail("%s", total)
  end
  ---@cast found keel.Actor[]
  ---@cast total integer
  return found, total
end

---@param glob? string
---@return string, console.Actor[]
function actors.list(_, glob)
  local found, total = find_all(glob or "**", ROWS)
  local listed = {}
  local rows = { { "ID", "NAME", "PREFAB", "POSITION", "COMPONENTS", "TAGS" } }
  for index, actor in ipairs(found) do
    local about, types = describe(actor), {}
    for position, component in ipairs(about.components) do
      types[position] = component.type
    end
    local flags = #about.flags > 0 and (" (%s)"):format(table.concat(about.flags, ", ")) or ""
    listed[index] = about
    rows[index + 1] = {
      about.id,
      (about.path ~= "" and about.path or "-") .. flags,
      about.prefab or "-",
      vector_text(actor:position()),
      words_or_dash(types),
      words_or_dash(about.tags),
    }
  end
  local rest = total > ROWS and ("\n... %d more; a glob narrows the list"):format(total - ROWS)
    or ""
  return total > 0 and text.align(rows) .. rest or "no actors", listed
end

---@param session console.Session
---@param word string an id, a name, a path of names, or an expression
---@return keel.Actor
function actors.choose(session, word)
  local id = math.tointeger(tonumber(word))
  local named = not id and not word:find "[*?[{]" and find_all(word, 1)[1]
  local actor = id and natives.actor_with_id(id)
    or named
    or session:call("prompt.find_actor", session.client, word)
  if not actor then
    text.fail("there is no actor %s; give an id, a name or an expression. :actors lists them", word)
  end
  return actor
end

---@param actor keel.Actor
---@return string
local function describe_children(actor)
  local children, names = actor:children(), {}
  for index = 1, math.min(#children, NAMED_CHILDREN) do
    local name = children[index].name or tostring(children[index])
    names[index] = children[index]:is_active() and name or ("(%s)"):format(name)
  end
  local rest = #children - #names
  return table.concat(names, " ") .. (rest > 0 and (" ... %d more"):format(rest) or "")
end

---@param session console.Session
---@param word string
---@return string, console.Actor
function actors.inspect(session, word)
  local actor = actors.choose(session, word)
  local about = describe(actor, true)
  about.overrides = actor:overrides()
  local rows = {}
  local function add(label, value, usual)
    if value and value ~= usual then
      table.insert(rows, { label, value })
    end
  end
  add("prefab", about.prefab)
  add("flags", table.concat(about.flags, ", "), "")
  add("position", vector_text(actor:position()))
  add("rotation", vector_text(actor:rotation()), "0, 0")
  add("scale", vector_text(actor:scale()), "1, 1, 1")
  add("velocity", vector_text(actor:velocity()), "0, 0")
  add("tags", words_or_dash(about.tags), "-")
  add("parent", actor:parent() and tostring(actor:parent()))
  add("children", describe_children(actor), "")
  local lines =
    { natives.escape(tostring(actor)), (("\n" .. text.align(rows)):gsub("\n", "\n  "):sub(2)) }
  for _, component in ipairs(about.components) do
    table.insert(lines, show { component.fields, n = 1 })
  end
  if next(about.overrides) then
    table.insert(lines, "overrides " .. show { about.overrides, n = 1 })
  end
  return table.concat(lines, "\n"), about
end

return actors
