-- Keeps the annotation blocks, and so the stubs and the reference, true to the running program.
local describe_api = require "tools.api.sources"
local lu = require "luaunit"
local reference = require "tools.api.reference"
local support = require "tests.cli.support"

-- Prints a line for each module, member, class and method. It runs under `keel test`, the only
-- place where keel.testing exists.
local LIST_LIVE_API = [[
local function list_members(prefix, members)
  for name, value in pairs(members) do
    local kind = type(value) == "function" and "function" or "value"
    print(("\napi %s %s.%s"):format(kind, prefix, name))
    if type(value) == "table" and prefix ~= "keel" then
      list_members(prefix .. "." .. name, value)
    end
  end
end

function test_list()
  for key in pairs(package.preload) do
    local name = key:match "^keel%.(.+)"
    if name then
      assert(keel[name] == require(key), key .. " differs from what require gives")
      print("\napi module " .. name)
      list_members(name, keel[name])
    end
  end
  list_members("keel", keel)
  for class, metatable in pairs(debug.getregistry()) do
    if tostring(class):find "^keel%.%u" and rawget(metatable, "__methods") then
      print("\napi class " .. class)
      for name in pairs(metatable.__methods) do
        print(("\napi method %s:%s"):format(class, name))
      end
      for name in pairs(metatable.__properties) do
        print(("\napi property %s.%s"):format(class, name))
      end
    end
  end
end
]]

local api = describe_api()

-- A set of names for each kind of thing.
local function new_inventory()
  return { module = {}, class = {}, method = {}, property = {}, value = {}, ["function"] = {} }
end

local function live_inventory()
  local package = support.write_tree {
    ["mod.ini"] = "name = api\nversion = 1.0\n",
    ["init.lua"] = "",
    ["tests/list_test.lua"] = LIST_LIVE_API,
  }
  local result = support.run { "test", package }
  lu.assertEquals(result.status, 0, result.stdout .. result.stderr)
  local live = new_inventory()
  for kind, name in result.stdout:gmatch "\napi (%l+) (%S+)" do
    live[kind][name] = true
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
