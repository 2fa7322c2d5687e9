-- Usage: lua5.4 tools/check_includes.lua FILE...
-- Checks that includes run host -> bindings -> core, that the core sees neither Lua nor the
-- operating system, and that folders form no cycle.
local system = require "tools.system"

---@param words string
---@return table<string, true>
local function set_of(words)
  local set = {}
  for word in words:gmatch "%S+" do
    set[word] = true
  end
  return set
end

local MAY_INCLUDE = {
  core = set_of "core",
  bindings = set_of "core bindings",
  host = set_of "core bindings host",
  tests = set_of "core tests",
  ["tests/faults"] = set_of "core bindings host tests", -- it is a host of its own
}

local CORE_HEADERS = set_of [[
  assert.h ctype.h errno.h float.h inttypes.h limits.h math.h stdalign.h stdarg.h stdatomic.h
  stdbool.h stddef.h stdint.h stdio.h stdlib.h stdnoreturn.h string.h
  emmintrin.h immintrin.h jansson.h sha2.h utf8proc.h zlib.h
]]

local problems = {}

--- For each folder, the folders that it includes, each with one place that does so.
---@type table<string, table<string, string>>
local uses = {}

---@param path string
---@param where string
---@param header string
local function check_project_include(path, where, header)
  local folder = path:match "^(.+)/"
  local layer = MAY_INCLUDE[folder] and folder or path:match "^[^/]+"
  if not system.exists(header) then
    table.insert(problems, ("%s: name %s by its path from the root"):format(where, header))
  elseif not MAY_INCLUDE[layer][header:match "^[^/]+"] then
    table.insert(problems, ("%s: %s/ may not include %s"):format(where, layer, header))
  else
    local from, to = folder, header:match "^(.+)/"
    uses[from] = uses[from] or {}
    uses[from][to] = from ~= to and where .. " includes " .. header or nil
  end
end

---@param path string
local function check_file(path)
  local number = 0
  for line in io.lines(path) do
    number = number + 1
    local where = path .. ":" .. number
    local opener, header = line:match '^%s*#%s*include%s*(["<])(.-)[">]'
    if opener == '"' then
      check_project_include(path, where, header)
    elseif opener and path:find "^core/" and not CORE_HEADERS[header] then
      local message = "%s: core/ may not include <%s>; go through core/base/platform.h"
      table.insert(problems, message:format(where, header))
    end
  end
end

local finished = {}

--- Searches depth first. `depth_of` has the folders on the way here, and `steps` the includes.
---@param folder string
---@param depth_of table<string, integer>
---@param steps string[]
local function find_cycles(folder, depth_of, steps)
  if depth_of[folder] then
    local cycle = table.concat(steps, "\n  ", depth_of[folder])
    table.insert(problems, "these includes make a cycle of folders:\n  " .. cycle)
  elseif not finished[folder] then
    depth_of[folder] = #steps + 1
    for used, step in pairs(uses[folder] or {}) do
      table.insert(steps, step)
      find_cycles(used, depth_of, steps)
      table.remove(steps)
    end
    depth_of[folder] = nil
    finished[folder] = true
  end
end

for _, path in ipairs(arg) do
  check_file(path)
end
for folder in pairs(uses) do
  find_cycles(folder, {}, {})
end
for _, problem in ipairs(problems) do
  io.stderr:write(problem, "\n")
end
os.exit(#problems == 0)
