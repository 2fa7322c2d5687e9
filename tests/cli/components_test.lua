local lu = require "luaunit"
local support = require "tests.cli.support"

local function count(text, part)
  return select(2, text:gsub(part, ""))
end

TestRunning = {}

function TestRunning.test_a_failing_tick_spares_the_rest_and_is_reported_once()
  local result = support.run_script(
    [[local T, ticks = keel.world.component { name = "T", fields = { { "n", 0 } } }, {}
    function T:tick() assert(self.n % 2 == 0, "odd"); ticks[#ticks + 1] = self.n end
    function T:end_play(reason) if self.n == 1 then print(reason, table.concat(ticks, " ")) end end
    for n = 1, 5 do keel.world.spawn({}):add(T, { n = n }) end]],
    { args = { "--frames", "2", "--fast" } }
  )
  lu.assertEquals({ result.status, result.stdout }, { 1, "quit\t2 4 2 4\n" })
  lu.assertEquals(count(result.stderr, "traceback"), 1)
  lu.assertStrContains(result.stderr, "6 times in all")
end

function TestRunning.test_only_a_ticking_component_keeps_the_run_alive()
  local result = support.run_script [[local world = keel.world
    local T, Idle = world.component { name = "T" }, world.component { name = "Idle" }
    function Idle:update() end
    function T:tick() if keel.app.frame() == 3 then print "done"; self:set_tick(false) end end
    for _ = 1, 2 do world.spawn({}):add(Idle) end
    world.spawn({}):add(T)]]
  lu.assertEquals({ result.status, result.stdout }, { 0, "done\n" })
  lu.assertEquals(count(result.stderr, ":3: Keel never calls the method 'update'"), 1)
end

function TestRunning.test_endless_ticks_are_turned_off()
  local result = support.run_script(
    [[local world = keel.world
    local One, All = world.component { name = "One" }, world.component { name = "All" }
    function One:tick() while self.is_stuck do end print "spared" end
    function All:tick() while true do end end
    world.spawn({ name = "stuck" }):add(One).is_stuck = true
    world.spawn({}):add(One)
    for _ = 1, 500 do world.spawn({}):add(All) end]],
    { args = { "--frames", "2", "--fast" }, env = { KEEL_TEST_FRAME_LIMIT = "0.1" } }
  )
  lu.assertEquals(result.stdout, "spared\nspared\n")
  lu.assertEquals(count(result.stderr, '"stuck" never returned'), 1)
  lu.assertEquals(count(result.stderr, "main:All never returned, and the whole type"), 1)
end

function TestRunning.test_a_stopped_packages_components_go_without_running()
  local game = support.write_tree {
    ["mod.ini"] = "name = base\nversion = 1\n",
    ["init.lua"] = [[local hero = keel.world.spawn { name = "hero" }
      keel.app.on_start(function() print(hero:is_valid(), (pcall(hero.get, hero, "mod:T"))) end)]],
  }
  local mod = support.write_tree {
    ["mod.ini"] = "name = mod\nversion = 1\n",
    ["init.lua"] = [[local T = keel.world.component { name = "T" }
      T.tick, T.end_play = print, print
      keel.world.find("hero"):add(T)
      error "stop"]],
  }
  local result = support.run { "run", game, "--mod", mod }
  lu.assertEquals({ result.status, result.stdout }, { 0, "true\tfalse\n" }, result.stderr)
end

-- Types `lines` at the prompt of a game. A table among them saves its files and reloads.
local function play(files, lines)
  files["mod.ini"] = "name = base\nversion = 1\n"
  local folder, typed = support.write_tree(files), {}
  for _, line in ipairs(lines) do
    for name, text in pairs(type(line) == "table" and line or {}) do
      local save = "do local file <close> = io.open(%q, 'w'); file:write(%q) end"
      table.insert(typed, (save:format(folder .. "/" .. name, text):gsub("\\\n", "\\n")))
    end
    table.insert(typed, type(line) == "table" and ":reload" or line)
  end
  local result = support.run({ "repl", folder }, { stdin = table.concat(typed, "\n") .. "\n" })
  result.said = {}
  for said in result.stdout:gmatch "=> ([^\n]*)" do
    table.insert(result.said, (said:gsub("\t", " ")))
  end
  return result
end

local function say(code)
  return ("print('=> ' .. 'is', %s)"):format(code)
end

local function health(fields, rest)
  local source = "local H = keel.world.component { name = 'H', fields = { %s } }\n%s\nreturn H"
  return source:format(fields, rest or "")
end

local SPAWN = "H = require 'h'; a = keel.world.spawn({}):add(H); b = keel.world.spawn({}):add(H)"

TestReloading = {}

function TestReloading.test_methods_and_ticks_come_and_go_in_the_same_table()
  local ticking = [[function H:tick() self.ticked = H end
    function H:on_reload() self.reloads = (self.reloads or 0) + 1 end]]
  local result = play({ ["init.lua"] = SPAWN, ["h.lua"] = health("", "function H:old() end") }, {
    { ["h.lua"] = health("", ticking) },
    "keel.task.wait(0.05)",
    say "a.old, a.ticked == H, a.reloads",
    { ["h.lua"] = health "" },
    "a.ticked = nil; keel.task.wait(0.05)",
    say "a.ticked, a.reloads",
  })
  lu.assertEquals(result.said, { "is nil true 1", "is nil 1" }, result.stderr)
end

function TestReloading.test_fields_keep_what_was_written_and_follow_in_the_rest()
  local result = play({
    ["init.lua"] = SPAWN .. "; d = keel.world.spawn({}):add((require 'd'))",
    ["h.lua"] = health "{ 'hp', 1 }, { 'mp', 1 }, { 'bag', { x = 1, y = 1 } }",
    ["d.lua"] = "return keel.world.component { name = 'D', extends = 'H', fields = {{'own', 4}} }",
  }, {
    "a.hp = 1; a.mp = 50; a.new = 'private'; a.note = 'kept'; bag = a.bag; bag.x = 7; d.own = 5",
    { ["h.lua"] = health "{'new', 3}, {'hp', 2}, {'mp', 2, max = 9}, {'bag', { x = 2, y = 2 }}" },
    say "a.hp, b.hp, a.mp, a.new, a.note, bag.x, bag.y, rawequal(bag, a.bag), d.new, d.hp, d.own",
  })
  lu.assertEquals(result.said, { "is 1 2 2 3 kept 7 2 true 3 2 5" }, result.stderr)
  lu.assertStrContains(result.stderr, "'mp'")
end

function TestReloading.test_a_failed_reload_changes_nothing()
  local method = "function H:word() return '%s' end "
  local result = play(
    { ["init.lua"] = SPAWN, ["h.lua"] = health("{'hp', 1}", method:format "old") },
    {
      { ["h.lua"] = health("{'hp', 2}, {'mp', 2}", method:format "new" .. "error 'oops'") },
      say "a:word(), a.hp, a.mp, keel.world.spawn({}):add(H).hp",
    }
  )
  lu.assertEquals(result.said, { "is old 1 nil 1" }, result.stderr)
end

function TestReloading.test_a_type_that_goes_and_returns_keeps_its_data()
  local source = health("{ 'hp', 1 }", "function H:end_play(reason) why = reason end")
  local result = play({ ["init.lua"] = SPAWN, ["h.lua"] = source }, {
    "a.hp = 9",
    { ["h.lua"] = "" },
    say "a:is_valid(), why",
    { ["h.lua"] = source },
    say "a.actor:get('H').hp",
  })
  lu.assertEquals(result.said, { "is false removed", "is 9" }, result.stderr)
end

function TestReloading.test_a_file_that_spawns_uses_its_new_type_at_once()
  local script = [[local T = keel.world.component { name = "%s", fields = { { "%s", 1 } } }
    function T:begin_play() log = log .. " %s " .. self.%s end
    function T:on_reload() log = log .. " reloaded" end
    keel.world.spawn({}):add(T, { %s = 2 })
    return T]]
  local function source(name, field)
    return { ["h.lua"] = script:format(name, field, field, field, field) }
  end
  local files = source("T", "hp")
  files["init.lua"] = "log = 'began'; T = require 'h'"
  local result = play(files, { source("T", "mp"), source("Renamed", "mp"), say "log, T" })
  local expected = { "is began hp 2 mp 2 mp 2 component type base:Renamed" }
  lu.assertEquals(result.said, expected, result.stderr)
end

function TestReloading.test_the_prompt_shows_both_kinds_of_field()
  local files = { ["init.lua"] = SPAWN, ["h.lua"] = health "{ 'hp', 1 }" }
  local result = play(files, { "a.note = 2", "a" })
  lu.assertStrContains(result.stdout, "base:H of actor 1 { hp = 1, note = 2 }")
end

support.main()
