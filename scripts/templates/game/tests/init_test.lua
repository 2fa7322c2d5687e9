local lu = require "luaunit"
local testing = require "keel.testing"

function test_the_first_round_starts_after_a_second()
  local rounds = testing.record "Round.Started"
  testing.start()
  testing.advance(0.9)
  lu.assertEquals(rounds, {})
  testing.advance(0.2)
  lu.assertEquals(rounds, { { round = 1 } })
end
