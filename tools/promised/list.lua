-- The list of the public API. Each line is one thing that a program may rely on, written so that
-- an addition only adds lines, and a renaming, a reordering or a narrowing removes one.
local commands = require "tools.promised.commands"
local describe_api = require "tools.api.sources"
local exports = require "tools.promised.exports"
local header_names = require "tools.promised.header_names"
local live_names = require "tools.promised.live_names"
local lua_names = require "tools.promised.lua_names"
local mod_library = require "tools.promised.mod_library"
local system = require "tools.system"

local list = { PATH = "tests/public_api.txt" }

local HEADER = "host/include/keel.h"
local PREAMBLE =
  "# What programs may rely on. `make promise` adds lines, and none is ever removed.\n"

---@alias promised.Entries table<string, true>

--- What this checkout offers.
---@param keel string the path of the program built from it, with libkeel.so beside it
---@return promised.Entries
function list.current(keel)
  local entries = {}
  local function adder(area)
    return function(format, ...)
      entries[area .. " " .. format:format(...)] = true
    end
  end
  lua_names(describe_api(), adder "lua")
  for kind, name in live_names(keel) do
    adder "live"("%s %s", kind, name)
  end
  mod_library(keel, adder "mod")
  header_names(system.read(HEADER), adder "c")
  exports(keel:gsub("[^/]+$", "libkeel.so"), adder "export")
  commands.of_program(keel, adder "command")
  commands.of_console(keel, adder "console")
  return entries
end

---@param text string
---@return promised.Entries
function list.parse(text)
  local entries = {}
  for line in text:gmatch "[^\r\n]+" do
    if not line:find "^#" then
      entries[line] = true
    end
  end
  return entries
end

--- The entries that `others` lacks, sorted.
---@param entries promised.Entries
---@param others promised.Entries
---@return string[]
function list.without(entries, others)
  local lines = {}
  for line in pairs(entries) do
    if not others[line] then
      table.insert(lines, line)
    end
  end
  table.sort(lines)
  return lines
end

--- The list's text with these entries too. It keeps those that it has.
---@param text string
---@param entries promised.Entries
---@return string
function list.extend(text, entries)
  local all = list.parse(text)
  for line in pairs(entries) do
    all[line] = true
  end
  return PREAMBLE .. table.concat(list.without(all, {}), "\n") .. "\n"
end

return list
