-- The console's commands. To add one, add it to COMMANDS.
local actors = require "console.actors"
local app = require "keel.app"
local clock = require "keel.clock"
local error_screen = require "screens.error_natives"
local help = require "console.help"
local json = require "console.guest.json"
local listings = require "console.listings"
local natives = require "console.natives"
local profile = require "console.profile"
local relevancy = require "console.relevancy"
local settings = require "keel.settings"
local text = require "console.text"
local watches = require "console.watches"

---@class console.Command
---@field argument? string its name, in brackets if it may be left out; it is the rest of the line
---@field about string
---@field choices? fun(): string[] for completing the argument
---@field takes_code? boolean the argument is completed as Lua
---@field run fun(session: console.Session, argument: any): string?, any text, and data for --json.
--- It runs as a task, may `session:call` into the package, and refuses with `text.fail`.

---@param word string
---@param usage string
---@return integer
local function to_count(word, usage)
  local number = math.tointeger(tonumber(word))
  if not number or number < 1 then
    text.fail("'%s' is not a whole number above 0; write %s", word, usage)
  end
  return number --[[@as integer]]
end

---@param name string
---@return string
local function to_package(name)
  local packages = natives.packages()
  for _, package in ipairs(packages) do
    if package == name:lower() then
      return package
    end
  end
  local advice = "there are " .. table.concat(packages, ", ")
  text.fail_unknown("no package '%s' is loaded", name, packages, advice)
  return name
end

---@return string
local function pause()
  clock.set_paused(true)
  return ("paused at frame %d, game time %.3f s"):format(app.frame(), clock.now())
end

---@param frames integer
---@return string
local function step(frames)
  local _ <close> = setmetatable({}, { __close = pause }) -- even if it is interrupted
  clock.set_paused(false)
  for _ = 1, frames do
    natives.wait_frame()
  end
  return pause()
end

---@param session console.Session
---@param package? string
---@return string, table
local function reload(session, package)
  if error_screen.load_failure() then
    local reply = session.wants_json and json { { loaded = true }, n = 1 } or "loaded the game"
    error_screen.retry(session.client, reply)
    natives.wait_frame() -- which never comes: the host answers
  end
  local reloaded, failed, errors = natives.reload(package and to_package(package))
  local summary = ("reloaded %s"):format(text.count(reloaded, "script"))
  if failed > 0 then
    local details = session.reads_log and "" or errors
    text.fail("%s%s; %d failed, whose old code stays", details, summary, failed)
  end
  return reloaded > 0 and summary or "no script has changed", { reloaded = reloaded }
end

---@return string[]
local function page_names()
  local names = {}
  for index, page in ipairs(settings.pages()) do
    names[index] = page.name
  end
  return names
end

---@type table<string, console.Command>
local COMMANDS = {
  ["in"] = {
    argument = "[PACKAGE]",
    about = "Runs code in that package from now on; alone, in the game",
    choices = natives.packages,
    run = function(session, name)
      session.package = name and to_package(name) or natives.packages()[1] or session.package
    end,
  },
  pause = { about = "Stops game time", run = pause },
  step = {
    argument = "[N]",
    about = "Lets game time run for N frames, or one, and pauses",
    run = function(_, count)
      return step(count and to_count(count, ":step [N]") or 1)
    end,
  },
  resume = {
    about = "Lets game time run again",
    run = function()
      clock.set_paused(false)
    end,
  },
  reload = {
    argument = "[PACKAGE]",
    about = "Runs the scripts that have changed",
    choices = natives.packages,
    run = reload,
  },
  watch = {
    argument = "[EXPR]",
    about = "Prints an expression whenever it changes; alone, lists the watches",
    takes_code = true,
    run = function(session, code)
      return code and watches.start(session, code) or watches.list(session)
    end,
  },
  unwatch = {
    argument = "[N]",
    about = "Stops a watch; alone, all of them",
    run = function(session, id)
      if id then
        watches.stop(session, to_count(id, ":unwatch [N]"))
      else
        watches.stop_all(session)
      end
    end,
  },
  holds = { about = "Lists the loading holds, and what added each", run = listings.holds },
  tasks = { about = "Lists the tasks and timers, and what each waits for", run = listings.tasks },
  bundles = { about = "Lists the bundles", run = listings.bundles },
  mods = { about = "Lists the mods, and why any is not running", run = listings.mods },
  actors = {
    argument = "[GLOB]",
    about = "Lists the actors, or those whose name, path or prefab matches",
    run = actors.list,
  },
  inspect = {
    argument = "ACTOR",
    about = "Shows an actor, by id, name or expression, with its fields and overrides",
    takes_code = true,
    run = actors.inspect,
  },
  relevancy = {
    argument = "[PLAYER|ACTOR]",
    about = "Says what a player gets, or who gets an actor, and why; alone, lists the clients",
    takes_code = true,
    run = relevancy.run,
  },
  release = {
    argument = "ID",
    about = "Ends a hold, task, timer, bundle or listener",
    choices = listings.ids,
    run = function(_, word)
      local id = to_count(word, ":release ID")
      local kind = natives.release(id)
      if not kind then
        text.fail("nothing has the id %d; :holds, :tasks and :bundles show ids", id)
      end
      return ("released %s %d"):format(kind, id)
    end,
  },
  settings = {
    argument = "[PAGE]",
    about = "Lists the settings",
    choices = page_names,
    run = function(_, page)
      local listing, message = natives.settings(page and page:gsub('^"(.*)"$', "%1"))
      return listing and listing:gsub("\n+$", "") or text.fail("%s", message), nil
    end,
  },
  profile = {
    argument = "SECONDS",
    about = "Samples the scripts, and lists time by package, file and line",
    run = profile,
  },
  screenshot = {
    argument = "FILE",
    about = "Writes the frame to a PNG file",
    run = function(_, file)
      local path = file:gsub('^"(.*)"$', "%1")
      if not path:lower():find "%.png$" then
        text.fail("'%s' does not end in .png; write :screenshot FILE.png", path)
      end
      local is_written, message = natives.screenshot(path)
      return is_written and "wrote " .. path or text.fail("%s", message), nil
    end,
  },
  quit = {
    about = "Leaves the prompt",
    run = function(session)
      natives.hang_up(session.client)
    end,
  },
}

---@param name string
---@return string
local function usage_of(name)
  local argument = COMMANDS[name].argument
  return ":" .. name .. (argument and " " .. argument or "")
end

COMMANDS.help = {
  argument = "[NAME]",
  about = "Explains a module, function or class: grid, grid.cell, Hold:set_progress",
  choices = help.topics,
  run = function(_, topic)
    local wanted = topic and topic:match "^:(.*)"
    if topic and not COMMANDS[wanted] then
      return help.page(topic)
    end
    local rows = {}
    for _, name in ipairs(wanted and { wanted } or text.sorted_keys(COMMANDS)) do
      table.insert(rows, { usage_of(name), COMMANDS[name].about })
    end
    local lua = "\n\nAll else is Lua. `_` is the last result. :help keel lists the modules."
    return text.align(rows) .. (topic and "" or lua)
  end,
}

local commands = {}

--- A label, as in `::again::`, is Lua.
---@param line string
---@return boolean
function commands.is_command(line)
  return line:find "^%s*:" ~= nil and not line:find "^%s*::"
end

---@param session console.Session
---@param line string
---@return string? text, any data
function commands.run(session, line)
  local name, rest = line:match "^%s*:(%S*)%s*(.*)"
  local argument = rest:match "^.*%S"
  local command = COMMANDS[name:lower()]
  if not command then
    local names = text.sorted_keys(COMMANDS, ":")
    text.fail_unknown("unknown command '%s'", ":" .. name, names, ":help lists them")
  end
  local is_required = command.argument and not command.argument:find "^%["
  if argument and not command.argument or is_required and not argument then
    text.fail("write %s", usage_of(name:lower()))
  end
  return command.run(session, argument)
end

---@param names string[]
---@param typed string
---@return string[]
local function starting_with(names, typed)
  local found = {}
  for _, name in ipairs(names) do
    if name:sub(1, #typed) == typed then
      table.insert(found, name)
    end
  end
  return found
end

---@param session console.Session
---@param line string
---@return string[] names, integer start
function commands.complete(session, line)
  local name, gap, argument = line:match "^%s*:(%S*)(%s*)(.*)"
  local command = COMMANDS[name] or {}
  if gap == "" then
    return starting_with(text.sorted_keys(COMMANDS), name), #line - #name
  elseif command.takes_code then
    return session:call_aside(session.package, "prompt.complete", session.client, line)
  end
  return starting_with(command.choices and command.choices() or {}, argument), #line - #argument
end

return commands
