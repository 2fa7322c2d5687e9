-- Kinds of trouble with mods that the players and modders of other games have reported.
local lu = require "luaunit"
local support = require "tests.cli.support"

local BOM = "\u{feff}"

-- A package that prints its name and version as it loads.
local function mod(name, version, depends)
  return {
    ["mod.ini"] = ("name = %s\nversion = %s\ndepends = %s\n"):format(name, version, depends or ""),
    ["init.lua"] = ("print '%s %s'"):format(name, version),
  }
end

local function zipped(tree)
  return support.read_file(support.zip(support.write_tree(tree)))
end

-- Runs a game whose mods folder is that tree.
local function run_with(mods, options)
  local game = { ["mod.ini"] = "name = base\nversion = 1\n", ["init.lua"] = "", mods = mods }
  local result = support.run({ "run", support.write_tree(game) }, options)
  lu.assertEquals(result.status, 0, result.stderr)
  return result
end

local function assert_quietly_prints(result, stdout)
  lu.assertEquals({ result.stdout, result.stderr }, { stdout, "" })
end

local function count_warnings(result)
  return select(2, result.stderr:gsub("warning:", ""))
end

function test_a_bom_on_the_script_and_on_the_manifest()
  for _, name in ipairs { "init.lua", "mod.ini" } do
    local thing = mod("thing", "1.0")
    thing[name] = BOM .. thing[name]
    assert_quietly_prints(run_with { thing = thing }, "thing 1.0\n")
    assert_quietly_prints(run_with { ["thing.zip"] = zipped(thing) }, "thing 1.0\n")
  end
end

function test_a_require_in_the_wrong_case()
  local thing = mod("thing", "1.0")
  thing["init.lua"] = 'print(require "lib.util" == require "LIB.UTIL")'
  thing["Lib/Util.lua"] = 'print "util" return {}'
  for _, mods in ipairs { { thing = thing }, { ["thing.zip"] = zipped(thing) } } do
    local result = run_with(mods)
    lu.assertEquals(result.stdout, "util\ntrue\n")
    lu.assertStrContains(result.stderr, "is spelt 'Lib/Util.lua'")
    lu.assertEquals(count_warnings(result), 1, result.stderr)
  end
end

function test_a_zip_whose_folder_is_named_for_a_branch()
  local result = run_with {
    ["thing-main.zip"] = zipped { ["thing-main"] = mod("thing", "1.0") },
    addon = mod("addon", "1.0", "thing"),
  }
  assert_quietly_prints(result, "thing 1.0\naddon 1.0\n")
end

function test_two_mods_that_optionally_depend_on_each_other()
  local result = run_with { egg = mod("egg", "1", "? hen"), hen = mod("hen", "1", "? egg") }
  lu.assertEquals(result.stdout, "egg 1\nhen 1\n")
  lu.assertEquals(count_warnings(result), 1, result.stderr)
  lu.assertStrContains(result.stderr, "egg")
  lu.assertStrContains(result.stderr, "hen")
end

function test_a_broken_optional_dependency_counts_as_absent()
  local raid = mod("raid", "1", "? weather")
  raid["init.lua"] = 'print("raid", keel.mods.import "weather")'
  local faults = {
    { "init.lua", 'keel.mods.export { rain = print } error "no sky"' },
    { "init.lua", "if" },
    { "mod.ini", "name = weather\nversion = one\n" },
    { "mod.ini", "name = weather\nversion = 1\ndepends = sky\n" },
  }
  for _, fault in ipairs(faults) do
    local weather = mod("weather", "1")
    weather[fault[1]] = fault[2]
    local result = run_with { raid = raid, weather = weather }
    lu.assertEquals(result.stdout, "raid\tnil\n", result.stderr)
    lu.assertStrContains(result.stderr, "weather")
  end
end

function test_version_0_0_is_at_least_0_0_0()
  local result = run_with { old = mod("old", "0.0"), new = mod("new", "1", "old >= 0.0.0") }
  assert_quietly_prints(result, "old 0.0\nnew 1\n")
end

function test_a_folder_and_a_zip_of_the_same_mod()
  for _, case in ipairs { { "1.9", "1.10" }, { "1.10", "1.9" }, { "1.10", "1.10" } } do
    local result = run_with {
      thing = mod("thing", case[1]),
      ["packed.zip"] = zipped(mod("thing", case[2])),
    }
    lu.assertEquals(result.stdout, "thing 1.10\n")
    lu.assertStrContains(result.stderr, "mods/thing")
    lu.assertStrContains(result.stderr, "mods/packed.zip")
  end
end

function test_a_decimal_comma_locale()
  local locales = support.temp_dir()
  local made = support.run_program { "localedef", "-i", "de_DE", "-f", "CP1252", locales .. "/de" }
  lu.assertEquals(made.status, 0, made.stderr)
  local options = { env = { LOCPATH = locales, LC_ALL = "de" } }
  lu.assertEquals(support.run_program({ "locale", "decimal_point" }, options).stdout, ",\n")

  local thing = mod("thing", "1.5", "base >= 0.5")
  thing["init.lua"] = [[
    print(1.5, tonumber "2.25", tonumber "2,25", ("%.2f"):format(0.5))
    print(keel.json.encode { 0.5 }, keel.json.decode("[0.25]")[1])
  ]]
  local expected = "1.5\t2.25\tnil\t0.50\n[0.5]\t0.25\n"
  assert_quietly_prints(run_with({ thing = thing }, options), expected)

  options.args = { "--rate", "0.5" }
  local script = 'print(os.setlocale "" ~= nil)' .. thing["init.lua"]
  assert_quietly_prints(support.run_script(script, options), "true\n" .. expected)
end

support.main()
