local lu = require "luaunit"
local support = require "tests.cli.support"

local function run(user, source)
  local result = support.run_script(source, { args = { "--user-dir", user, "--fast" } })
  lu.assertEquals(result.status, 0, result.stderr)
  return result.stdout .. result.stderr
end

local READ = "assert(keel.save.read('a'):wait()); print(keel.storage.n, keel.world.count())"

function test_quitting_waits_for_writes_and_abandons_a_read()
  local user = support.temp_dir()
  local said = run(
    user,
    [[
      keel.save.on_read(function() print "read" end)
      for n = 1, 10 do
        keel.storage.n = n
        keel.world.spawn {}
        keel.save.write "a"
        keel.task.wait()
      end
      keel.save.read "a"
      keel.app.quit()
    ]]
  )
  lu.assertEquals(said, "")
  lu.assertEquals(run(user, READ), "10\t10\n")
end

function test_on_quit_may_write_and_end_play_may_not()
  local user = support.temp_dir()
  local said = run(
    user,
    [[
      local Late = keel.world.component { name = "Late" }
      function Late:end_play() keel.save.write "a"; keel.save.read "a" end
      keel.world.spawn { components = { Late = {} } }
      keel.app.on_quit(function()
        keel.storage.n = 1
        keel.save.write "a"
      end)
    ]]
  )
  lu.assertStrContains(said, "write from app.on_quit")
  lu.assertStrContains(run(user, READ), "1\t1\n")
end

function test_quitting_while_a_saves_level_loads()
  local said = run(
    support.temp_dir(),
    [[
      keel.world.level("cave", { assets = { "main.lua" } })
      keel.world.level "void"
      assert(keel.world.travel("cave"):wait())
      keel.save.write "a"
      assert(keel.world.travel("void"):wait())
      keel.loading.on_changed(function(change)
        if change.change ~= "added" then keel.app.quit() end
      end)
      keel.save.read "a"
    ]]
  )
  lu.assertEquals(said, "")
end

support.main()
