local lu = require "luaunit"
local support = require "tests.cli.support"

local GAME = [[
  keel.world.component { name = "Health", fields = { { "hp", 9, replicate = true } } }
  keel.prefab.define("orc", { net = {}, components = { Health = {} } })
]]

-- Runs `body` as the one test of that game with one mod, after the client `ann` has joined.
local function run_test(side, mod, body)
  local game = support.write_tree {
    ["mod.ini"] = "name = base\nversion = 1.0.0\n",
    ["init.lua"] = GAME,
    ["tests/it_test.lua"] = ([[
      local lu, testing, world = require "luaunit", keel.testing, keel.world
      function test_it()
        local ann = testing.client "ann"
        %s
      end
    ]]):format(body),
  }
  local folder = support.write_tree {
    ["mod.ini"] = ("name = extra\nversion = 1.0.0\nside = %s\n"):format(side),
    ["init.lua"] = mod,
  }
  local result = support.run { "test", game, "--mod", folder }
  lu.assertEquals(result.status, 0, result.stdout .. result.stderr)
end

function test_a_server_mods_components_are_not_sent()
  run_test(
    "server",
    [[keel.world.component { name = "Watch", fields = { { "note", "", replicate = true } } }]],
    [[
      local orc = world.spawn("orc", { components = { ["extra:Watch"] = { note = "a cheat" } } })
      testing.step(5)
      lu.assertEquals(ann:eval("return (...):get('Health').hp", orc), 9)
      lu.assertNotStrContains(ann:received(), "a cheat")
    ]]
  )
end

function test_a_client_mods_patch_stays_and_cannot_write_replicated_fields()
  run_test(
    "client",
    [[
      local Bar = keel.world.component { name = "Bar", fields = { { "refusal", "" } } }
      function Bar:begin_play()
        local health = self.actor:get "base:Health"
        self.refusal = select(2, pcall(function() health.hp = 9 end)) or ""
      end
      keel.prefab.patch("base:orc", { components = { Bar = {} } })
    ]],
    [[
      local orc = world.spawn "orc"
      testing.step(5)
      local refusal = ann:eval("return (...):get('extra:Bar').refusal", orc)
      lu.assertStrContains(refusal, "cannot change 'hp' on a client")
    ]]
  )
end

support.main()
