local lu = require "luaunit"
local support = require "tests.cli.support"

-- ThreadSanitizer holds a signal back until the program calls the C library, as os.time does.
function test_the_limit_holds_while_workers_load()
  local source = [[
    keel.bundle.load { "*.txt" }
    keel.task.spawn(function() while true do os.time() end end)
    print "after"]]
  local result = support.run_script(source, {
    env = { KEEL_TEST_FRAME_LIMIT = "0.2" },
    files = { ["a.txt"] = "a", ["b.txt"] = "b" },
  })
  lu.assertStrContains(result.stderr, "main.lua:2: stopped at the limit")
  lu.assertEquals({ result.stdout, result.status }, { "after\n", 1 })
end

support.main()
