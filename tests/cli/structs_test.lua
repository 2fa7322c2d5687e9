local lu = require "luaunit"
local support = require "tests.cli.support"

local GAME = [[
local Option = keel.structs.define { name = "Option", fields = { { "weight", 1 } } }
local options = keel.structs.set { base = Option }
keel.messages.listen("Game.Offer", function(option)
  options:set(option)
end)
keel.app.on_start(function()
  print(options)
  print((pcall(keel.structs.type, "extra:Range")))
end)
]]

local MOD = [[
local fields = { { "metres", 5 } }
local Range = keel.structs.define { name = "Range", extends = "base:Option", fields = fields }
keel.messages.send("Game.Offer", Range { metres = 9 })
keel.messages.send("Game.Offer", keel.structs.type "base:Option" { weight = 2 })
]]

local OFFERED = "set { extra:Range { weight = 1, metres = 9 }, base:Option { weight = 2 } }\n"

local function run_with_mod(source)
  local folder = support.write_tree {
    base = { ["mod.ini"] = "name = base\nversion = 1.0.0\n", ["init.lua"] = GAME },
    extra = { ["mod.ini"] = "name = extra\nversion = 1.0.0\n", ["init.lua"] = source },
  }
  return support.run { "run", folder .. "/base", "--mod", folder .. "/extra" }
end

function test_a_mod_extends_and_makes_the_games_types()
  local result = run_with_mod(MOD)
  lu.assertEquals(result, { status = 0, stdout = OFFERED .. "true\n", stderr = "" })
end

function test_structs_outlive_their_package_and_type_names_do_not()
  local result = run_with_mod(MOD .. "error 'broken'")
  lu.assertEquals(result.stdout, OFFERED .. "false\n")
  lu.assertStrContains(result.stderr, "broken")
end

support.main()
