local images = require "tests.cli.images"
local lu = require "luaunit"
local support = require "tests.cli.support"

-- On one line, so that a script's own lines keep their numbers.
local PRELUDE = "mods, app, task, world = keel.mods, keel.app, keel.task, keel.world; "
  .. "function try(...) print((select(2, pcall(...)))) end; "

local function package(name, source, depends, files)
  files = files or {}
  files["mod.ini"] = ("name = %s\nversion = 1.0.0\n"):format(name)
    .. (depends and ("depends = %s\n"):format(depends) or "")
  files["init.lua"] = PRELUDE .. source
  return support.write_tree(files)
end

-- A game that runs `source` once it has started, and then quits.
local function game(source, top, files)
  local init = "%s app.on_start(function() local _ <close> = setmetatable({}, "
    .. "{ __close = function() app.quit() end }) %s end)"
  return package("base", init:format(top or "", source), nil, files)
end

local function run(path, mods, ...)
  local arguments = { "run", path, "--headless", "--user-dir", support.temp_dir() }
  for _, mod in ipairs(mods) do
    table.insert(arguments, "--mod")
    table.insert(arguments, mod)
  end
  table.move({ ... }, 1, select("#", ...), #arguments + 1, arguments)
  return support.run(arguments)
end

local function assert_lines(result, parts)
  lu.assertEquals(result.status, 0, result.stderr)
  local count = 0
  for line in result.stdout:gmatch "(.-)\n" do
    count = count + 1
    lu.assertStrContains(line, parts[count] or "no more lines")
  end
  lu.assertEquals(count, #parts, result.stdout .. result.stderr)
end

function test_exports_reach_dependants_and_the_game_as_copies()
  local weather = package(
    "weather",
    [[local state = { wind = 3 }
    try(mods.export, { print })
    try(mods.export, { bad = { print } })
    mods.export { kinds = { "rain" }, state = function() return state end,
      add = function(a, b) return a + b, "sum" end, fail = function() error "no sky" end }]]
  )
  local farm = package(
    "farm",
    [[local weather = mods.import "weather"
    weather.state().wind = 9
    print(weather.kinds[1], weather.state().wind, weather.add(1, 2))
    try(weather.fail)
    try(weather.add, print)
    print(mods.import "tides")
    try(mods.import, "base")
    try(mods.unload, "weather")
    try(mods.load, ".")]],
    "weather, ? tides"
  )
  local base = game(
    [[print(mods.import("weather").add(2, 2), next(mods.import "farm"), mods.import "none")]],
    [[try(mods.load, ".")]]
  )
  assert_lines(run(base, { farm, weather }), {
    "do it in app.on_start",
    "each export needs a name",
    "the export 'bad'",
    "rain\t3\t3\tsum",
    "init.lua:5: no sky",
    "argument 1 of 'weather.add'",
    "nil",
    "add 'base' to `depends` in the mod.ini of farm",
    "a mod cannot load or unload mods",
    "a mod cannot load or unload mods",
    "4\tnil\tnil",
  })
end

function test_a_mod_that_stops_in_mid_chain_runs_no_more_and_takes_its_dependants()
  local low = package(
    "low",
    [[keel.loading.add_hold "low"
    mods.export { go = function()
      local _ <close> = setmetatable({}, { __close = function() print "closed" end })
      pcall(coroutine.wrap(function() pcall(keel.messages.send, "drop", {}) print "inner" end))
      print "low goes on"
    end }]]
  )
  local relay = [[local below = mods.import "%s"
    app.on_tick(function() print "tick" end)
    mods.export { go = function() pcall(below.go) print "relay goes on" end }]]
  local fan = [[local high = mods.import "high"
    mods.export { go = function() try(high.go) try(high.go) return "fan goes on" end }]]
  local base = game [[
    keel.messages.listen("drop", function() print(mods.unload "low") end)
    print(mods.import("fan").go())
    print(#keel.loading.holds(), mods.import "low", mods.unload "low")
    task.wait() task.wait()
    for _, mod in ipairs(mods.list()) do print(mod.name, mod.state, mod.reason) end]]
  local mid, high =
    package("mid", relay:format "low", "low"), package("high", relay:format "mid", "mid")
  assert_lines(run(base, { low, mid, high, package("fan", fan, "? high") }), {
    "true",
    "cannot call 'high.go': the package 'high' has stopped",
    "cannot call 'high.go': the package 'high' has stopped",
    "fan goes on",
    "0\tnil\tnil\tno mod 'low' is loaded",
    "low\tstopped\tthe game unloaded it",
    "mid\tstopped\tit needs low, which was stopped: the game unloaded it",
    "high\tstopped\tit needs mid, which was stopped: it needs low, which was stopped: the game",
    "fan\tloaded\tnil",
  })
end

function test_a_late_mod_starts_and_one_that_fails_leaves_nothing()
  local good = package("good", [[print "init" app.on_start(function() print "started" end)]])
  local broken = package("broken", [[keel.loading.add_hold "x" error "oops"]])
  local needy = package("needy", "", "absent")
  local source = [[local good, broken, needy = %q, %q, %q
    print(mods.load(good)) task.wait() task.wait()
    print(mods.load(good)) print(mods.load(broken)) print(mods.load(needy))
    print(mods.load(good .. "/missing")) task.wait()
    print(#keel.loading.holds(), #keel.profile.packages(), mods.list()[1].state)]]
  assert_lines(run(game(source:format(good, broken, needy)), {}), {
    "init",
    "good",
    "started",
    "nil\t",
    "nil\tthe mod broken did not load",
    "absent",
    "nil\t",
    "0\t2\tloaded",
  })
end

function test_the_last_override_wins_and_ends_with_its_mod()
  local function skin(name)
    return package(name, "", nil, {
      ["overrides/base/data/a.txt"] = name,
      ["overrides/base/data/new.txt"] = name,
      ["overrides/base/lib.lua"] = "return 'replaced'",
    })
  end
  local base = game(
    [[early:wait()
    local asset = early:get "data/a.txt"
    local function show(wanted)
      for _ = 1, 2000 do
        if asset:bytes() == wanted then break end
        task.wait()
      end
      print(asset.path, asset:bytes(), (keel.files.read "data/a.txt"))
    end
    print(asset:bytes(), require "lib", keel.files.read "lib.lua", #keel.files.list "data/*")
    mods.unload "two" show "one"
    mods.unload "one" show "own"]],
    [[early = keel.bundle.load { "data/*" }]],
    { ["data/a.txt"] = "own", ["lib.lua"] = "return 1" }
  )
  assert_lines(run(base, { skin "one", support.zip(skin "two") }), {
    "two\t1\treturn 1\t1",
    "data/a.txt\tone\tone",
    "data/a.txt\town\town",
  })
end

function test_a_broken_override_gives_way_to_the_original()
  local base = game(
    [[assert(early:wait())
    local late = keel.bundle.load { "late.png" }
    assert(late:wait())
    print(early:get("early.png").width, late:get("late.png").width, (keel.files.read "a.txt"))]],
    [[early = keel.bundle.load { "early.png" }]],
    { ["early.png"] = images.png(3, 1), ["late.png"] = images.png(5, 1), ["a.txt"] = "own" }
  )
  local skin = package("skin", "", nil, {
    ["overrides/base/early.png"] = "junk",
    ["overrides/base/late.png"] = images.png(9, 9, 2),
    ["overrides/base/a.txt"] = "sound bytes",
  })
  local zip = support.zip(skin, { "-0" })
  support.write_file(zip, (support.read_file(zip):gsub("sound bytes", "wrong bytes")))
  local result = run(base, { zip })
  assert_lines(result, { "3\t5\town" })
  for _, name in ipairs { "early.png", "late.png", "a.txt" } do
    lu.assertStrContains(result.stderr, name .. " is broken, so the original is used")
  end
end

function test_a_stopped_mods_storage_and_components_survive_a_save()
  local pets = package(
    "pets",
    [[world.component { name = "Pet", fields = { { "age", 1 } } }
    keel.save.on_read(function(version) print("read", version, keel.storage.fed) end)
    mods.export { adopt = function()
      keel.storage.fed = 7
      world.spawn { name = "rex", components = { Pet = { age = 5 } } }
    end }]]
  )
  local source = [[mods.import("pets").adopt()
    mods.unload "pets" task.wait()
    assert(keel.save.write("slot"):wait())
    assert(keel.save.read("slot"):wait())
    assert(mods.load(%q)) task.wait() task.wait()
    print(world.find("rex"):get("pets:Pet").age)]]
  assert_lines(run(game(source:format(pets)), { pets }), { "read\t1.0.0\t7", "5" })
end

function test_the_console_lists_mods_and_outlives_the_one_that_it_is_in()
  local base = package("base", [[keel.messages.listen("drop", function() mods.unload "pets" end)]])
  local input = ':in pets\nkeel.messages.send("drop", {})\n1\n:in base\n:mods\n'
  local result = support.run({ "repl", base, "--mod", package("pets", "") }, { stdin = input })
  lu.assertStrContains(result.stdout .. result.stderr, "pets is no longer loaded")
  lu.assertStrContains(result.stdout, "pets +1.0.0 +stopped +the game unloaded it", true)
end

function test_a_thousand_loads_leave_memory_flat()
  lu.skipIf(not io.open "/proc/self/status", "the system does not tell a process its memory")
  local busy = package(
    "busy",
    [[world.component { name = "Part", fields = { { "n", 1 } } }
    keel.prefab.define("part", { components = { Part = {} } })
    world.spawn("part"):destroy()
    keel.settings.define { name = "look", fields = { { "size", 1 } } }
    keel.storage.loads = (keel.storage.loads or 0) + 1
    keel.bundle.load { "base:a.txt", "mod.ini" }
    keel.loading.add_hold "busy"
    keel.messages.listen("ping", print)
    task.spawn(function() task.wait(100) end)
    mods.export { loads = function() return keel.storage.loads end }]],
    nil,
    { ["overrides/base/a.txt"] = "busy" }
  )
  local source = [[local function cycle(count)
      for _ = 1, count do
        loads = mods.import(assert(mods.load(%q))).loads()
        mods.unload "busy" task.wait() collectgarbage()
      end
      local status <close> = io.open "/proc/self/status"
      return tonumber(status:read("a"):match "VmRSS:%%s*(%%d+)")
    end
    local before, after = cycle(300), cycle(700)
    print(loads, #mods.list(), after - before)]]
  local base = game(source:format(busy), "", { ["a.txt"] = "own" })
  -- A sanitizer holds freed memory back, which would look like growth.
  local env = { ASAN_OPTIONS = "quarantine_size_mb=1:malloc_context_size=0" }
  local result = support.run({ "run", base, "--headless", "--rate", "1000" }, { env = env })
  local growth = result.stdout:match "^1000\t1\t(%-?%d+)\n$"
  lu.assertNotNil(growth, result.stdout .. result.stderr:sub(1, 2000))
  lu.assertTrue(tonumber(growth) < 512, growth .. " KiB more after 700 loads")
end

support.main()
