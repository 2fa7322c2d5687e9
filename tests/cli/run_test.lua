local lu = require "luaunit"
local support = require "tests.cli.support"

local TICKING = [[
  keel.app.on_tick(function() end)
  keel.app.on_quit(function() print "clean" end)
  keel.task.wait()
  print "ready"
]]

local function package_with(name, source)
  local manifest = ("name = %s\nversion = 1.0\n"):format(name)
  return support.write_tree { ["mod.ini"] = manifest, ["init.lua"] = source }
end

local function run_with(source, ...)
  return support.run_script(source, { args = { ... } })
end

function test_an_empty_script_runs_no_frame()
  local result = run_with("keel.app.on_quit(function() print(keel.app.frame()) end)", "--rate=0.01")
  lu.assertEquals(result, { status = 0, stdout = "0\n", stderr = "" })
end

function test_exit_statuses()
  lu.assertEquals(run_with("keel.task.wait() keel.app.quit(7)").status, 7)
  lu.assertEquals(run_with("error 'no'").status, 1)
  lu.assertEquals(run_with("not lua").status, 1)
  local missing = support.run { "run", "/no/such/game" }
  lu.assertEquals(missing.status, 1)
  lu.assertStrContains(missing.stderr, "/no/such/game")
end

function test_a_run_ends_when_nothing_is_left_to_wait_for()
  local result = run_with("keel.task.wait(100) print(keel.app.frame())", "--fast")
  lu.assertEquals(result, { status = 0, stdout = "6000\n", stderr = "" })
end

function test_frames_are_run_whether_or_not_anything_waits()
  local idle = "keel.app.on_quit(function() print(keel.app.frame()) end)\n"
  for _, frames in ipairs { "0", "1", "250" } do
    for _, source in ipairs { idle, idle .. "keel.task.wait(1000)" } do
      lu.assertEquals(run_with(source, "--fast", "--frames", frames).stdout, frames .. "\n")
    end
  end
end

function test_no_frame_comes_early()
  local result = run_with(
    [[
      local start = keel.clock.now "real"
      for frame = 1, 40 do
        keel.task.wait()
        assert(keel.clock.now "real" - start >= frame / 200, frame)
      end
      print(keel.clock.now())
    ]],
    "--rate=200"
  )
  lu.assertEquals(result, { status = 0, stdout = "0.2\n", stderr = "" })
end

-- A stall of 20 steps is followed by 5 at once, so the sixth frame after it has to wait.
function test_a_slow_frame_is_caught_up_by_at_most_five_steps()
  local result = run_with(
    [[
      keel.task.wait()
      os.execute "sleep 0.4"
      local start = keel.clock.now "real"
      for _ = 1, 8 do
        keel.task.wait()
      end
      print(keel.clock.now "real" - start >= 3 / 50)
    ]],
    "--rate=50"
  )
  lu.assertEquals(result.stdout, "true\n")
end

function test_seeds()
  local function draw(...)
    return run_with("print(math.random(0))", ...).stdout
  end
  lu.assertEquals(draw("--seed", "-5"), draw "--seed=-5")
  lu.assertNotEquals(draw "--seed=0", draw "--seed=1")
  lu.assertNotEquals(draw(), draw())
end

function test_mods_load_in_order_and_their_failure_leaves_the_status_alone()
  local words = { "run", package_with("game", "print 'game'") }
  for _, mod in ipairs {
    package_with("zebra", "print 'zebra'"),
    package_with("faulty", "error 'oops'"),
    "/no/such/mod",
    package_with("ant", "print 'ant'"),
  } do
    table.insert(words, "--mod=" .. mod)
  end
  local result = support.run(words)
  lu.assertEquals({ result.status, result.stdout }, { 0, "game\nant\nzebra\n" })
  lu.assertStrContains(result.stderr, "error: [faulty]")
  lu.assertStrContains(result.stderr, "/no/such/mod")
end

function test_a_signal_ends_the_run_cleanly()
  for _, case in ipairs { { "INT" }, { "TERM" }, { "INT", "--fast" } } do
    local process = support.start_script(TICKING, { args = { case[2] } })
    process:wait_for "ready"
    process:signal(case[1])
    lu.assertEquals(process:wait(), { status = 0, stdout = "ready\nclean\n", stderr = "" })
  end
end

function test_a_signal_cuts_a_long_sleep_short()
  local source = "print 'ready'\n" .. TICKING
  local process = support.start_script(source, { args = { "--rate=0.001" }, timeout = 20 })
  process:wait_for "ready"
  process:signal "TERM"
  lu.assertEquals(process:wait().stdout, "ready\nclean\n")
end

function test_a_second_signal_ends_a_stuck_process()
  local process = support.start_script [[
    setmetatable({}, { __gc = function() io.stderr:write 'stuck' while true do end end })
    collectgarbage()]]
  process:wait_for "stuck"
  process:signal "INT"
  os.execute "sleep 0.4"
  process:signal "TERM"
  lu.assertEquals(process:wait().status, 128 + 15)
end

TestUserFolder = {}

local SAVING = [[
  local audio = keel.settings.define { name = "Audio", fields = { { "volume", 5 } } }
  keel.app.on_start(function() audio.volume = 6 end)
]]

function TestUserFolder:setUp()
  self.home = support.temp_dir()
  self.game = package_with("game", SAVING)
end

function TestUserFolder:assert_saved_in(folder, env, ...)
  env.HOME = self.home
  lu.assertEquals(support.run({ "run", self.game, ... }, { env = env, cwd = self.home }).stderr, "")
  lu.assertStrContains(support.read_file(self.home .. folder .. "/settings.ini"), "volume")
end

function TestUserFolder:test_is_under_xdg_data_home()
  self:assert_saved_in("/data/keel/game", { XDG_DATA_HOME = self.home .. "/data" })
end

function TestUserFolder:test_is_under_home_without_that()
  self:assert_saved_in("/.local/share/keel/game", { XDG_DATA_HOME = false })
end

function TestUserFolder:test_ignores_an_empty_variable()
  self:assert_saved_in("/.local/share/keel/game", { XDG_DATA_HOME = "" })
end

function TestUserFolder:test_may_be_given()
  self:assert_saved_in("/mine", {}, "--user-dir", "mine")
end

function test_settings_keeps_the_games_output_apart_and_takes_negative_numbers()
  local game = package_with(
    "game",
    [[
      keel.settings.define { name = "Audio", fields = { { "balance", 0, type = "integer" } } }
      print "loading"
      io.write "still loading\n"
      keel.app.on_start(function() error "started" end)
      keel.app.on_tick(function() print "tick" end)
      keel.app.on_quit(function() print "bye" end)
    ]]
  )
  local user = "--user-dir=" .. support.temp_dir()
  lu.assertEquals(
    support.run({ "settings", game, "set", "game:Audio.balance", "-3", user }).status,
    0
  )
  local result = support.run { "settings", game, user, "get", "game:Audio.balance" }
  lu.assertEquals({ result.status, result.stdout }, { 0, "-3\n" })
  lu.assertEquals(result.stderr, "loading\nstill loading\n")
end

support.main()
