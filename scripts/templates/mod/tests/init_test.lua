local lu = require "luaunit"
local testing = require "keel.testing"

local NAME = "{{name}}"

function test_the_mod_greets_when_the_game_starts()
  local greetings = testing.record "Mod.Greeted"
  testing.start()
  lu.assertTableContains(greetings, { mod = NAME })
end
