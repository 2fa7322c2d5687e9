-- What a test inside the runtime cannot show: a streamer's reported errors, and the end of a run.
local lu = require "luaunit"
local support = require "tests.cli.support"

TestStreamer = {}

function TestStreamer:test_a_callback_that_raises_spares_the_other_cells()
  local result = support.run_script [[
    local function callback(sign)
      return function(cx, cy)
        print(sign .. cx .. "," .. cy)
        error "no such chunk"
      end
    end
    local options = { size = 10, radius = 2, on_enter = callback "+", on_leave = callback "-" }
    local streamer = keel.grid.streamer(options)
    streamer:set_focus("player", 9, 5)
    streamer:release()
    print "done"
  ]]
  lu.assertEquals(result.stdout, "+0,0\n+1,0\n-0,0\n-1,0\ndone\n")
  lu.assertStrContains(result.stderr, "main.lua:4: no such chunk")
  lu.assertEquals(result.status, 1)
end

function TestStreamer:test_a_callback_cannot_wait()
  local result = support.run_script [[
    local function on_enter()
      keel.task.wait()
    end
    keel.grid.streamer({ size = 1, radius = 0, on_enter = on_enter }):set_focus(1, 0.5, 0.5)
    print "done"
  ]]
  lu.assertEquals(result.stdout, "done\n")
  lu.assertStrContains(result.stderr, "main.lua:2:")
  lu.assertStrContains(result.stderr, "task.spawn")
end

function TestStreamer:test_it_neither_keeps_a_run_going_nor_calls_back_after_it()
  local result = support.run_script [[
    keel.grid.streamer({ size = 1, radius = 5, on_leave = print }):set_focus(1, 0, 0)
  ]]
  lu.assertEquals({ result.status, result.stdout, result.stderr }, { 0, "", "" })
end

support.main()
