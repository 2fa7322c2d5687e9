local lu = require "luaunit"
local support = require "tests.cli.support"

local TO_LUA = [[
  local function show(value)
    if type(value) ~= "table" then
      return ("%q"):format(value)
    end
    local parts = {}
    for key, item in pairs(value) do
      parts[#parts + 1] = "[" .. show(key) .. "]=" .. show(item)
    end
    return "{" .. table.concat(parts, ",") .. "}"
  end
  print("return " .. show(assert(keel.json.decode(io.read "a")).traceEvents))
]]

local function nanoseconds(microseconds)
  return math.floor(microseconds * 1000 + 0.5)
end

-- Gives the events, each slice with its `path` of names, and fails if two slices cross.
local function read_trace(file)
  local decoded = support.run_script(TO_LUA, { stdin = support.read_file(file) })
  lu.assertEquals(decoded.stderr, "")
  local events = assert(load(decoded.stdout))()
  table.sort(events, function(a, b)
    return (a.ts or 0) < (b.ts or 0)
  end)
  local innermost = {}
  for _, event in ipairs(events) do
    if event.ph == "X" then
      local outer = innermost[event.tid]
      while outer and outer.finish <= nanoseconds(event.ts) do
        outer = outer.outer
      end
      event.outer, event.finish = outer, nanoseconds(event.ts) + nanoseconds(event.dur)
      lu.assertTrue(not outer or event.finish <= outer.finish, event.name)
      event.path = (outer and outer.path .. " > " or "") .. event.name
      innermost[event.tid] = event
    end
  end
  return events
end

local function start(source, arguments, options)
  options = options or {}
  options.cwd = support.write_tree(options.files or {})
  support.write_file(options.cwd .. "/m.lua", source)
  local words = { "run", "m.lua", "--trace", "t.json", table.unpack(arguments or {}) }
  return support.start(words, options), options.cwd .. "/t.json"
end

local function trace_of(source, arguments, options)
  local process, file = start(source, arguments, options)
  local result = process:wait()
  return read_trace(file), result
end

local function pick(events, category, key)
  local values = {}
  for _, event in ipairs(events) do
    if event.cat == category then
      table.insert(values, event[key] or event.args[key])
    end
  end
  return values
end

function test_frames_hold_phases_which_hold_callbacks()
  local events = trace_of(
    [[keel.messages.listen("A.B", function() end)
      keel.app.on_tick(function() keel.messages.send "A.B" end)
      keel.task.every(1 / 30, function() end)
      keel.task.defer(function() end)
      keel.app.on_start(function() end)]],
    { "--frames", "2", "--fast" }
  )
  lu.assertEquals(pick(events, "frame", "detail"), { "1", "2" })
  lu.assertEquals(pick(events, "phase", "path")[1], "frame > input")
  lu.assertEquals(pick(events, "timer", "path"), { "frame > timers > timer m.lua:3" })
  lu.assertEquals(pick(events, "task", "path"), {
    "task m.lua:1",
    "listener m.lua:5 > task m.lua:5",
    "frame > deferred > task m.lua:4",
  })
  local listeners = pick(events, "listener", "path")
  lu.assertEquals(listeners[3], "frame > tick > listener m.lua:2 > listener m.lua:1")
  lu.assertEquals(pick(events, "listener", "detail"), { "A.B", "A.B" })
end

function test_a_zone_follows_its_task_across_waits()
  local events = trace_of(
    [[do local _ <close> = keel.profile.zone "a"; keel.task.wait() end
      local timer; timer = keel.task.every(0.1, function()
        local _ <close> = keel.profile.zone "b"
        keel.task.wait()
        timer:release()
      end)
      keel.task.wait()]],
    { "--fast" }
  )
  lu.assertEquals(pick(events, "zone", "path"), {
    "task m.lua:1 > a",
    "frame > timers > task m.lua:1 > a",
    "frame > timers > timer m.lua:2 > b",
    "frame > timers > task m.lua:2 > b",
  })
end

function test_zones_closed_out_of_order_twice_or_never()
  local events, result = trace_of(
    [[local zone, task = keel.profile.zone, keel.task
      local a, b = zone "a", zone "b"
      for _, each in ipairs { a, a, b } do local _ <close> = each end
      task.spawn(function() zone "never" end)
      task.spawn(function() zone "cancelled"; task.wait(1) end):release()
      task.spawn(function() zone "asleep"; task.wait(1) end)
      task.every(1 / 60, function() zone "failed"; error "boom" end)
      task.every(1 / 60, function() zone '"\0\xff\n' end)]],
    { "--frames", "1" }
  )
  lu.assertStrContains(result.stderr, "m.lua:7: boom")
  lu.assertEquals(pick(events, "zone", "path"), {
    "task m.lua:1 > a",
    "task m.lua:1 > a > b",
    "task m.lua:1 > b",
    "task m.lua:1 > task m.lua:4 > never",
    "task m.lua:1 > task m.lua:5 > cancelled",
    "task m.lua:1 > task m.lua:6 > asleep",
    "frame > timers > timer m.lua:7 > failed",
    'frame > timers > timer m.lua:8 > "\0\u{fffd}\n',
  })
end

function test_holds_overlap_and_all_end()
  local events = trace_of [[local first = keel.loading.add_hold "first"
    keel.loading.add_hold "kept"
    first:release()]]
  lu.assertEquals(pick(events, "hold", "name"), { "first", "kept", "first", "kept" })
  lu.assertEquals(pick(events, "hold", "ph"), { "b", "b", "e", "e" })
  lu.assertEquals(pick(events, "hold", "detail"), { "m.lua:1", "m.lua:2" })
  local ids = pick(events, "hold", "id")
  lu.assertEquals({ ids[3], ids[4] }, { ids[1], ids[2] })
end

function test_workers_show_the_file_that_each_loads()
  local files, names = {}, {}
  for i = 1, 100 do
    names[i] = i .. ".txt"
    files[names[i]] = ("x"):rep(20000)
  end
  local events = trace_of('assert(keel.bundle.load("*.txt"):wait())', {}, { files = files })
  lu.assertItemsEquals(pick(events, "asset", "path"), names)
  local threads = {}
  for _, event in ipairs(events) do
    if event.name == "thread_name" then
      threads[event.tid] = event.args.name
    end
  end
  for _, thread in ipairs(pick(events, "asset", "tid")) do
    lu.assertStrMatches(threads[thread], "worker %d")
  end
end

function test_packages_are_traced_and_counted_in_load_order()
  local mod = {
    ["mod.ini"] = "[mod]\nname = busy\nversion = 1.0.0\n",
    ["init.lua"] = [[local _ <close> = keel.profile.zone "spin"
      local stop = os.clock() + 0.2
      repeat until os.clock() > stop]],
  }
  local events, result = trace_of(
    [[local game, mod = table.unpack(keel.profile.packages())
      print(game.name, mod.name, game.cpu_time < 0.1, mod.cpu_time > 0.1)]],
    { "--mod", "busy" },
    { files = { busy = mod } }
  )
  lu.assertEquals(result, { status = 0, stdout = "main\tbusy\ttrue\ttrue\n", stderr = "" })
  lu.assertEquals(pick(events, "load", "name"), { "m.lua", "busy" })
  lu.assertEquals(pick(events, "zone", "path"), { "busy > spin" })
  lu.assertEquals(pick(events, "zone", "package"), { "busy" })
end

function test_the_trace_is_complete_however_the_run_ends()
  lu.assertEquals(pick(trace_of "syntax error", "load", "name"), { "m.lua" })
  for _, ending in ipairs { "error 'boom'", "os.exit(3)", "keel.app.quit()" } do
    lu.assertEquals(pick(trace_of("keel.profile.zone 'z';" .. ending), "zone", "name"), { "z" })
  end
  local process, file = start [[keel.app.on_tick(function() print "tick" end)]]
  process:wait_for "tick"
  process:signal "INT"
  local _, ticks = process:wait().stdout:gsub("tick", "")
  lu.assertEquals(#pick(read_trace(file), "frame", "name"), ticks)
end

function test_a_stuck_script_leaves_its_zone_in_the_trace()
  local process, file = start [[local _ <close> = keel.profile.zone "stuck"
    keel.log.warn "looping"
    while true do keel.clock.now "real" end -- ThreadSanitizer holds a signal until a libc call]]
  process:wait_for "looping"
  process:signal "INT"
  process:wait()
  lu.assertEquals(pick(read_trace(file), "zone", "path"), { "task m.lua:1 > stuck" })
end

function test_a_bad_path_is_refused_before_the_run()
  local folder = support.write_tree { ["other.lua"] = "-- precious" }
  for _, path in ipairs { folder, folder .. "/missing/t.json", folder .. "/other.lua" } do
    local result = support.run_script("print 'ran'", { args = { "--trace", path } })
    lu.assertEquals({ result.status, result.stdout }, { 1, "" })
    lu.assertStrContains(result.stderr, "cannot write the trace " .. path)
  end
  lu.assertEquals(support.read_file(folder .. "/other.lua"), "-- precious")
end

function test_a_full_disk_is_reported_once_and_the_game_goes_on()
  local result = start(
    "keel.app.on_quit(function() print(keel.app.frame()) end)",
    { "--frames", "1000", "--fast" },
    { prefix = { "sh", "-c", 'ulimit -f 8; exec "$@"', "-" } }
  ):wait()
  lu.assertEquals({ result.status, result.stdout }, { 0, "1000\n" })
  lu.assertStrMatches(result.stderr, "[^\n]*cannot write the trace t.json[^\n]*\n")
end

support.main()
