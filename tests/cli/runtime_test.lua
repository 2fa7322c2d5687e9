local lu = require "luaunit"
local support = require "tests.cli.support"

local function package_of(name, files)
  files["mod.ini"] = ("name = %s\nversion = 1\n"):format(name)
  return support.write_tree(files)
end

local function count(text, part)
  return select(2, text:gsub(part:gsub("%p", "%%%0"), ""))
end

-- Each adds a callback with `add`, and has all that were added called with `fire`. Those that are
-- `once` call a callback one time only.
local DISPATCHERS = {
  on_tick = { add = "keel.app.on_tick(callback)", fire = "keel.task.wait()" },
  every = { add = "keel.task.every(1 / 60, callback)", fire = "keel.task.wait()" },
  listen = { add = "keel.messages.listen('A', callback)", fire = "keel.messages.send 'A'" },
  delay = { add = "keel.task.delay(0, callback)", fire = "keel.task.wait()", once = true },
  defer = { add = "keel.task.defer(callback)", fire = "keel.task.wait()", once = true },
}

-- Five callbacks: one removes itself, one removes the next, one adds another, and one raises.
local UNRULY = [[
  local function add(callback) return %s end
  local seen, handles, has_added = {}, {}, false
  local function named(name, action)
    handles[name] = add(function() seen[#seen + 1] = name; action() end)
  end
  named("a", function() handles.a:release() end)
  named("b", function() handles.c:release() end)
  named("c", function() end)
  named("d", function() if not has_added then has_added = true; named("f", os.clock) end end)
  named("e", function() error "unruly" end)
  named("z", function() keel.task.spawn(keel.messages.send, "Elsewhere") end)
  keel.app.on_quit(function() print(table.concat(seen)) end)
]]

TestDispatch = {}

for name, dispatcher in pairs(DISPATCHERS) do
  TestDispatch["test_unruly_callbacks_of_" .. name] = function()
    local fire_twice = (dispatcher.fire .. " "):rep(2)
    local source = UNRULY:format(dispatcher.add) .. fire_twice .. "keel.app.quit()"
    local result = support.run_script(source)
    local second = dispatcher.once and "f" or name == "every" and "bdfez" or "bdezf"
    lu.assertEquals(result.stdout, "abdez" .. second .. "\n")
    lu.assertEquals(count(result.stderr, "stack traceback"), 1)
    lu.assertEquals(result.status, 1)
  end
end

function TestDispatch.test_unruly_callbacks_of_on_start()
  local result = support.run_script(UNRULY:format "keel.app.on_start(callback)")
  lu.assertEquals({ result.stdout, result.status }, { "abdezf\n", 1 })
end

function TestDispatch.test_unruly_callbacks_of_on_quit()
  local result = support.run_script(UNRULY:format "keel.app.on_quit(callback)")
  lu.assertEquals({ result.stdout, result.status }, { "abdez\n", 1 })
end

function TestDispatch.test_order_is_load_order_and_then_registration()
  local game = package_of("base", {
    ["init.lua"] = [[
      keel.app.on_start(function()
        keel.messages.listen("Hi", function(payload) print("game", payload.n) end)
        keel.messages.send("Hi", { n = 1 })
      end)]],
  })
  local mod = package_of("extra", {
    ["init.lua"] = [[
      keel.messages.listen("Hi", function(payload) print("mod", payload.n); error "in mod" end)
      keel.app.on_start(function() print(pcall(keel.app.quit)) end)]],
  })
  local result = support.run { "run", game, "--mod", mod }
  lu.assertStrMatches(
    result.stdout,
    "game\t1\nmod\t1\nfalse\textra:init.lua:2: a mod cannot quit.*"
  )
  lu.assertStrContains(result.stderr, "[extra] extra:init.lua:1: in mod")
  lu.assertEquals(result.status, 0)
end

TestErrors = {}

function TestErrors.test_quitting_in_a_mod_raises_and_spares_the_game()
  local game = package_of("base", { ["init.lua"] = "keel.task.defer(print, 'playing')" })
  local mod = package_of("extra", { ["init.lua"] = "keel.app.quit(7)" })
  local result = support.run { "run", game, "--mod", mod }
  lu.assertStrContains(result.stderr, "extra:init.lua:1: a mod cannot quit")
  lu.assertEquals(result.stdout, "playing\n")
  lu.assertEquals(result.status, 0)
end

function TestErrors.test_an_error_in_close_survives_cancelling_inside_xpcall()
  local result = support.run_script [[
    keel.task.spawn(function()
      local _ <close> = setmetatable({}, { __close = function() error "in close" end })
      xpcall(keel.task.wait, print, 5)
    end):release()]]
  lu.assertStrContains(result.stderr, "main.lua:2: in close")
  lu.assertEquals(result.stdout, "")
  lu.assertEquals(result.status, 1)
end

function TestErrors.test_a_report_has_package_file_line_and_traceback()
  local game = package_of("base", {
    ["init.lua"] = "keel.task.delay(0, require 'lib.fail')",
    ["lib/fail.lua"] = "local function inner() error 'oops' end\nreturn function() inner() end",
  })
  local result = support.run { "run", game }
  lu.assertStrContains(result.stderr, "[base] base:lib/fail.lua:1: oops")
  lu.assertStrContains(result.stderr, "base:lib/fail.lua:2: in function")
  lu.assertEquals(result.status, 1)
end

function TestErrors.test_repeats_are_counted()
  local result = support.run_script(
    "keel.app.on_tick(function() error('frame ' .. keel.app.frame()) end)",
    { args = { "--fast", "--frames", "250" } }
  )
  lu.assertEquals(count(result.stderr, "stack traceback"), 1)
  lu.assertStrContains(result.stderr, "100 times so far")
  lu.assertStrContains(result.stderr, "250 times in all")
end

function TestErrors.test_a_failed_task_tells_whoever_waits()
  local result = support.run_script [[
    local child = keel.task.delay(0, function()
      local _ <close> = setmetatable({}, { __close = function() print "closed" end })
      error("broken", 0)
    end)
    print(child:wait())]]
  lu.assertEquals({ result.stdout, result.status }, { "closed\nnil\tbroken\n", 1 })
end

function TestErrors.test_any_value_can_be_an_error()
  local result = support.run_script [[
    keel.task.spawn(function() error {} end)
    local mine = setmetatable({}, { __tostring = function() return "mine" end })
    keel.task.spawn(function() error(mine) end)
    keel.task.spawn(function() error(setmetatable({}, { __tostring = error })) end)
    keel.task.spawn(function() error() end)
    print "alive"]]
  lu.assertEquals(result.stdout, "alive\n")
  for _, part in ipairs { "a table value", "mine", "a nil value" } do
    lu.assertStrContains(result.stderr, part)
  end
end

local RUNAWAYS = {
  "local function f() return 1 + f() end keel.task.spawn(f)",
  "local function f() keel.task.spawn(f) end f()",
  "keel.messages.listen('A', function() keel.messages.send 'A' end) keel.messages.send 'A'",
  [[local last
    for _ = 1, 20000 do
      local before = last
      last = keel.task.spawn(function()
        local _ <close> = before
        keel.messages.wait "Never"
      end)
    end
    last:release()]],
  [[local last
    for _ = 1, 20000 do
      local before = last
      last = coroutine.create(function()
        local _ <close> = setmetatable({}, { __close = function()
          assert(not before or coroutine.close(before))
        end })
        coroutine.yield()
      end)
      coroutine.resume(last)
    end
    keel.task.spawn(function() assert(coroutine.close(last)) end)]],
}

function TestErrors.test_runaway_recursion_is_an_error_and_no_crash()
  for _, source in ipairs(RUNAWAYS) do
    local result = support.run_script(source .. "\nprint 'alive'")
    lu.assertEquals({ result.stdout, result.status }, { "alive\n", 1 }, source)
  end
end

function TestErrors.test_packages_that_call_each_other_deeply_do_not_crash()
  local bounce = [[
    local function dig(levels)
      if levels == 0 then return keel.messages.send %q end
      string.gsub("x", "x", function() dig(levels - 1) end)
    end
    keel.messages.listen(%q, coroutine.wrap(function()
      while true do coroutine.yield(coroutine.wrap(dig)(0)) end
    end))
    keel.messages.listen(%q, function() coroutine.wrap(dig)(20) end)
    keel.app.on_start(function() dig(0); print "alive" end)]]
  local game = package_of("base", { ["init.lua"] = bounce:format("Ping", "Pong", "Pong") })
  local mod = package_of("other", { ["init.lua"] = bounce:format("Pong", "Ping", "Ping") })
  lu.assertEquals(support.run({ "run", game, "--mod", mod }).stdout, "alive\nalive\n")
end

function TestErrors.test_init_cannot_wait_and_a_failed_game_does_not_start()
  local game = package_of("base", {
    ["init.lua"] = "keel.app.on_start(print) keel.app.on_quit(print)\nkeel.task.wait(1)",
  })
  local result = support.run { "run", game }
  lu.assertStrContains(result.stderr, "base:init.lua:2: cannot wait here")
  lu.assertEquals({ result.stdout, result.status }, { "", 1 })
end

function TestErrors.test_a_failed_mod_leaves_nothing_behind()
  local game = package_of("base", { ["init.lua"] = "keel.app.on_start(function() print 'up' end)" })
  local mod = package_of("bad", {
    ["init.lua"] = "keel.task.every(1, print) keel.task.spawn(keel.task.wait, 9) error 'no'",
  })
  local result = support.run { "run", game, "--mod", mod, "--mod", game }
  lu.assertEquals({ result.stdout, result.status }, { "up\n", 0 })
  lu.assertStrContains(result.stderr, "the name 'base' is taken")
end

function TestErrors.test_naming_a_file_of_a_package_points_to_its_folder()
  local game = package_of("base", { ["init.lua"] = "" })
  lu.assertStrContains(support.run({ "run", game .. "/mod.ini" }).stderr, "name the folder")
  lu.assertStrContains(support.run({ "run", game .. "/init.lua" }).stderr, "name the folder")
end

TestEnding = {}

function TestEnding.test_os_exit_ends_the_run_cleanly_whatever_catches_it()
  local result = support.run_script [[
    keel.app.on_quit(function() print "quit" end)
    while true do pcall(coroutine.wrap(function() pcall(os.exit, 7); print "never" end)) end]]
  lu.assertEquals(result, { status = 7, stdout = "quit\n", stderr = "" })
end

function TestEnding.test_tasks_that_cannot_wake_keep_no_run_alive()
  local result = support.run_script [[
    keel.task.spawn(keel.messages.wait, "Never")
    keel.task.every(1, print)
    keel.clock.set_paused(true)]]
  lu.assertEquals(result, { status = 0, stdout = "", stderr = "" })
end

TestRequire = {}

function TestRequire.test_one_file_is_one_module_however_it_is_named()
  local game = package_of("base", {
    ["init.lua"] = [[
      local util = require "lib.util"
      for _, name in ipairs { "base:lib.util", "lib/util", "Lib.Util" } do
        assert(require(name) == util, name)
      end
      print(util.name, require "folder", package.loaded["lib.util"] == util)
      package.loaded["lib.util"] = nil
      print(require "lib.util" == util)]],
    ["lib/util.lua"] = "\xEF\xBB\xBF#!/usr/bin/env keel\r\nreturn { name = ... }\r\n",
    ["folder/init.lua"] = "",
  })
  for _, path in ipairs { game, support.zip(game) } do
    local result = support.run { "run", path }
    lu.assertEquals(result.stdout, "lib.util\ttrue\ttrue\nfalse\n", result.stderr)
    lu.assertEquals(count(result.stderr, "warning"), 1)
  end
end

function TestRequire.test_another_packages_library_finds_its_own_files()
  local game = package_of("base", {
    ["init.lua"] = "",
    ["outer.lua"] = "return require 'inner'",
    ["inner.lua"] = "return 'base'",
  })
  local mod = package_of("extra", {
    ["init.lua"] = "print((require 'inner'), (require 'base:outer'))",
    ["inner.lua"] = "return 'extra'",
  })
  lu.assertEquals(support.run({ "run", game, "--mod", mod }).stdout, "extra\tbase\n")
end

function TestRequire.test_failures_say_what_to_do()
  local files = {
    ["a.lua"] = "require 'b'",
    ["b.lua"] = "require 'a'",
    ["wide.lua"] = "\xFF\xFEx\0",
    ["compiled.lua"] = string.dump(load "return 1"),
    ["broken.lua"] = "#!/bin/keel\nx = = 1",
  }
  local expected = {
    a = "main:b.lua:1: main:a.lua is required while it is still loading",
    wide = "save it as UTF-8",
    compiled = "ship its source",
    broken = "main:broken.lua:2:",
    ["lib.none"] = "main.lua:1: module 'lib.none' not found: the package main has no lib/none.lua",
    ["a.lua"] = "leave out the '.lua'",
    ["mian:a"] = "did you mean 'main'",
  }
  for name, message in pairs(expected) do
    local result = support.run_script(("require %q"):format(name), { files = files })
    lu.assertStrContains(result.stderr, message)
  end
end

support.main()
