local lu = require "luaunit"
local support = require "tests.cli.support"

local GAME = "scripts/examples/dungeon"
local BATS = "scripts/examples/mods/bats"
local NIGHT = "scripts/examples/mods/night"

function test_the_bats_pass_their_own_tests()
  local result = support.run { "test", BATS, "--game", GAME }
  lu.assertStrContains(result.stdout, "2 passed, 0 failed", false, result.stderr)
end

function test_the_game_runs_with_both_and_shows_the_nights_screen()
  local probe = support.write_tree {
    ["mod.ini"] = "name = probe\nversion = 1\ndepends = night\n",
    ["init.lua"] = "",
    ["tests/screen_test.lua"] = [[
      function test_screen()
        keel.loading.add_hold "Probe"
        keel.testing.step(3)
        local texts = {}
        for _, command in ipairs(keel.testing.drawn()) do texts[#texts + 1] = command.text end
        require("luaunit").assertTableContains(texts, "Each bite costs 2 gold")
      end]],
  }
  local result = support.run { "test", probe, "--game", GAME, "--mod", NIGHT, "--mod", BATS }
  lu.assertStrContains(result.stdout, "1 passed, 0 failed", false, result.stderr)
end

function test_the_night_is_skipped_without_the_bats()
  local result = support.run { "run", GAME, "--mod", NIGHT, "--frames", "1" }
  lu.assertStrMatches(result.stderr, ".*night.*bats.*")
  lu.assertEquals(result.status, 0)
end

support.main()
