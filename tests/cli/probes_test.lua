-- The list of the public API has its parameters, options, choices and fields from the annotations.
-- These hold each of them against the program, by the tests in tests/fixtures/probes/.
local describe_api = require "tools.api.sources"
local images = require "tests.cli.images"
local lu = require "luaunit"
local support = require "tests.cli.support"

local PROBES = "tests/fixtures/probes/"

local api = describe_api()

local function value_source(name, value)
  return ("{ name = %q, type = %q },"):format(name, value.type)
end

local function add_functions(lines, owner)
  table.insert(lines, owner.name:match "%w+$" .. " = {")
  for _, member in ipairs(owner.functions) do
    table.insert(lines, ("{ name = %q,"):format(member.name))
    for _, parameter in ipairs(member.parameters) do
      table.insert(lines, value_source(parameter.name, parameter))
    end
    table.insert(lines, "},")
  end
  table.insert(lines, "},")
end

-- A module that gives the functions of each module and type, with their parameters.
local function signatures_source()
  local lines = { "return {" }
  for _, owners in ipairs { api.modules, api.classes } do
    for _, owner in ipairs(owners) do
      if #owner.functions > 0 then
        add_functions(lines, owner)
      end
    end
  end
  return table.concat(lines, "\n") .. "}"
end

-- A module that gives each type's named fields, with those that it inherits.
local function types_source()
  local classes, lines = {}, { "return {" }
  for _, class in ipairs(api.classes) do
    classes[class.name] = class
  end
  for name, class in pairs(classes) do
    table.insert(lines, name:match "%w+$" .. " = {")
    while class do
      for _, field in ipairs(class.fields) do
        local field_name = field.name:match "^[%w_]+"
        table.insert(lines, field_name and value_source(field_name, field) or "")
      end
      class = classes[class.parent]
    end
    table.insert(lines, "},")
  end
  return table.concat(lines, "\n") .. "}"
end

local function run_probes(name)
  local package = support.write_tree {
    ["mod.ini"] = "name = probes\nversion = 1.0\n",
    ["init.lua"] = "",
    ["dot.png"] = images.png(1, 1),
    ["signatures.lua"] = signatures_source(),
    ["types.lua"] = types_source(),
    ["samples.lua"] = support.read_file(PROBES .. "samples.lua"),
    ["tests/" .. name] = support.read_file(PROBES .. name),
    ["mods/extra/mod.ini"] = "name = extra\nversion = 1\nextra_of = probes\n",
    ["mods/extra/init.lua"] = 'keel.settings.define { name = "More", fields = { { "on", true } } }',
    ["mods/skipped/mod.ini"] = "name = skipped\nversion = 1\ndepends = absent\n",
    ["mods/skipped/init.lua"] = "",
  }
  local result = support.run { "test", package }
  lu.assertEquals(result.status, 0, result.stdout .. result.stderr)
end

function test_each_function_names_the_argument_that_is_wrong()
  run_probes "arguments_test.lua"
end

function test_each_option_is_known_and_named_when_it_is_wrong()
  run_probes "options_test.lua"
end

function test_each_field_of_a_result_is_given()
  run_probes "results_test.lua"
end

support.main()
