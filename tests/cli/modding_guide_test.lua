-- Follows docs/modding.md: runs its sh blocks and writes its marked files, in their order.
local lu = require "luaunit"
local support = require "tests.cli.support"
local system = require "tools.system"

function test_the_guide_ends_with_an_installed_mod()
  local game = system.run { "realpath", "scripts/examples/dungeon" }
  local options = {
    cwd = support.temp_dir(),
    env = {
      GAME = game,
      PATH = support.keel:match "^(.*)/" .. ":" .. os.getenv "PATH",
      XDG_DATA_HOME = support.temp_dir(),
    },
  }
  local guide = support.read_file "docs/modding.md"
  local result
  for above, language, block in guide:gmatch "([^\n]*)\n```(%a+)\n(.-)```" do
    if language == "sh" then
      result = support.run_program({ "sh", "-ec", block }, options)
      lu.assertEquals(result.status, 0, block .. result.stdout .. result.stderr)
    else
      support.write_file(options.cwd .. "/" .. above:match "file: (%S+)", block)
    end
  end
  lu.assertStrContains(result.stdout, "lucky")

  local gold = 'keel.world.spawn("hero"):get("Hero").gold'
  result = support.run({ "repl", game, "--headless", "-e", gold }, options)
  lu.assertEquals(result.stdout, "100\n", result.stderr)
end

support.main()
