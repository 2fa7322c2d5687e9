-- Keeps the annotation blocks, and so the stubs and the reference, true to the running program.
local describe_api = require "tools.api.sources"
local live_names = require "tools.promised.live_names"
local lu = require "luaunit"
local reference = require "tools.api.reference"
local support = require "tests.cli.support"

local api = describe_api()

-- A set of names for each kind of thing.
local function new_inventory()
  return { module = {}, class = {}, method = {}, property = {}, value = {}, ["function"] = {} }
end

local function live_inventory()
  local live = new_inventory()
  for kind, name in live_names(support.keel) do
    if live[kind] then
      live[kind][name] = true
    end
  end
  return live
end

local function add_module(documented, module)
  if module.name ~= "keel" then
    documented.module[module.name] = true
    documented.value["keel." .. module.name] = true
  end
  for _, field in ipairs(module.fields) do
    local is_key_type = field.name:find "^%[" -- as in [string], which names no one value
    if not is_key_type then
      documented.value[module.name .. "." .. field.name] = true
    end
  end
  for _, member in ipairs(module.functions) do
    documented["function"][member.name] = true
    local inner_table = member.name:match "^(.+%..+)%."
    if inner_table then
      documented.value[inner_table] = true
    end
  end
end

-- A class that is a plain table has no metatable in which to look for what it inherits.
local function documented_inventory(live)
  local documented, classes = new_inventory(), {}
  for _, module in ipairs(api.modules) do
    add_module(documented, module)
  end
  for _, class in ipairs(api.classes) do
    classes[class.name] = class
    documented.class[class.name] = true
  end
  for name, ancestor in pairs(classes) do
    while ancestor do
      for _, method in ipairs(ancestor.functions) do
        documented.method[name .. method.name:match ":.*"] = true
      end
      for _, field in ipairs(ancestor.fields) do
        documented.property[name .. "." .. field.name:gsub("%?$", "")] = true
      end
      ancestor = live.class[name] and classes[ancestor.parent]
    end
  end
  return documented
end

local function missing_from(inventory, other, kinds)
  local missing = {}
  for _, kind in ipairs(kinds) do
    for name in pairs(other[kind]) do
      if not inventory[kind][name] then
        table.insert(missing, kind .. " " .. name)
      end
    end
  end
  table.sort(missing)
  return table.concat(missing, "\n")
end

function test_all_that_exists_is_documented()
  local kinds = { "module", "function", "value", "class", "method", "property" }
  local live = live_inventory()
  lu.assertEquals(missing_from(documented_inventory(live), live, kinds), "")
end

-- A class and its fields may describe a plain table, which has no metatable to find.
function test_all_that_is_documented_exists()
  local kinds = { "module", "function", "value", "method" }
  local live = live_inventory()
  lu.assertEquals(missing_from(live, documented_inventory(live), kinds), "")
end

function test_every_module_and_function_has_text()
  local silent = {}
  local function check(entry)
    if entry.text == "" then
      table.insert(silent, entry.where .. " " .. entry.name)
    end
  end
  for _, owners in ipairs { api.modules, api.classes } do
    for _, owner in ipairs(owners) do
      if #owner.functions > 0 then
        check(owner)
      end
      for _, member in ipairs(owner.functions) do
        check(member)
      end
    end
  end
  lu.assertEquals(silent, {})
end

function test_the_reference_is_current()
  local is_current = support.read_file "docs/reference.md" == reference(api)
  lu.assertTrue(is_current, "docs/reference.md is out of date: run `make docs`")
end

support.main()
