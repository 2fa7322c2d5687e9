-- Follows docs/modding.md: runs its sh blocks and writes its marked files, in their order.
local guide = require "tests.cli.guide"
local lu = require "luaunit"
local support = require "tests.cli.support"
local system = require "tools.system"

function test_the_guide_ends_with_an_installed_mod()
  local game = system.run { "realpath", "scripts/examples/dungeon" }
  local options, result = guide.follow("docs/modding.md", { GAME = game })
  lu.assertStrContains(result.stdout, "lucky")

  local gold = 'keel.world.spawn("hero"):get("Hero").gold'
  result = support.run({ "repl", game, "--headless", "-e", gold }, options)
  lu.assertEquals(result.stdout, "100\n", result.stderr)
end

support.main()
