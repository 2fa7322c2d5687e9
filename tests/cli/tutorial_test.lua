-- Follows docs/tutorial.md, and then presses the keys that it only tells of.
local guide = require "tests.cli.guide"
local lu = require "luaunit"
local support = require "tests.cli.support"

local KEYS_TEST = [[
local lu = require "luaunit"
local testing = keel.testing

local function press(key)
  testing.key(key)
  testing.step(30)
end

function test_a_read_brings_back_the_score_and_gives_a_latecomer_a_hero()
  testing.start()
  local me = keel.players.me()
  me.pawn:get("Hero").score = 7
  press "f5"
  me.pawn:get("Hero").score = 8
  local guest = testing.client "guest"
  press "f9"
  lu.assertEquals(me.pawn:get("Hero").score, 7)
  lu.assertNotNil(guest.player.pawn)
  lu.assertEquals(keel.world.count { component = "Hero" }, 2)
end

function test_escape_opens_the_settings()
  testing.start()
  press "escape"
  lu.assertTrue(keel.settings.is_open())
end
]]

function test_the_tutorial_ends_with_a_game_that_saves()
  local options = guide.follow "docs/tutorial.md"
  support.write_file(options.cwd .. "/coins/tests/keys_test.lua", KEYS_TEST)
  local result = support.run({ "test", "coins/tests/keys_test.lua" }, options)
  lu.assertStrContains(result.stdout, "2 passed, 0 failed")
end

support.main()
