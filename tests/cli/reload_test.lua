local lu = require "luaunit"
local support = require "tests.cli.support"

-- Types `lines` at the prompt of a game. A table among them saves its files and reloads.
local function play(files, lines, script)
  files["mod.ini"] = "name = base\nversion = 1\n"
  local folder = support.write_tree(files)
  local typed = {}
  for _, line in ipairs(lines) do
    for name, text in pairs(type(line) == "table" and line or {}) do
      local save = "do local file <close> = io.open(%q, 'w'); file:write(%q) end"
      table.insert(typed, (save:format(folder .. "/" .. name, text):gsub("\\\n", "\\n")))
    end
    table.insert(typed, type(line) == "table" and ":reload" or line)
  end
  local path = script and folder .. "/" .. script or folder
  local result = support.run({ "repl", path }, { stdin = table.concat(typed, "\n") .. "\n" })
  result.said = {}
  for said in result.stdout:gmatch "= ([^\n]*)" do
    table.insert(result.said, said)
  end
  return result
end

local function say(code)
  return ("print('= ' .. table.concat({ %s }, ' '))"):format(code)
end

local ENEMY = [[
  local Enemy = { speed = %d }
  Enemy.__index = Enemy
  local Bullet = {}
  Bullet.__index = Bullet
  function Bullet.damage() return %d end
  function Enemy.new()
    Enemy.made = (Enemy.made or 0) + 1
    return setmetatable({ hp = 5 }, Enemy)
  end
  function Enemy.shoot() return setmetatable({}, Bullet) end
  function Enemy:describe() return %q .. self.hp end
  %s
  return Enemy]]

TestReload = {}

function TestReload.test_living_instances_get_new_methods_and_keep_their_fields()
  local result = play({
    ["init.lua"] = "Enemy = require 'enemy'; orc = Enemy.new(); bullet = orc:shoot(); orc.hp = 3",
    ["enemy.lua"] = ENEMY:format(1, 10, "old", "function Enemy.gone() end"),
  }, {
    { ["enemy.lua"] = ENEMY:format(2, 20, "new", "function Enemy.added() return 'added' end") },
    say "orc:describe(), orc.speed, bullet:damage(), orc:added(), tostring(orc.gone)",
    say "tostring(getmetatable(Enemy.new()) == Enemy), Enemy.made",
    { ["enemy.lua"] = ENEMY:format(3, 30, "newer", "") },
    say "orc:describe(), bullet:damage(), tostring(require 'enemy' == Enemy)",
  })
  lu.assertEquals(result.said, { "new3 2 20 added nil", "true 2", "newer3 30 true" }, result.stderr)
end

function TestReload.test_tiles_and_handles_of_a_map_survive()
  local define = "map = keel.tilemap.new { name = 'm', size = 1 }"
  local result = play({ ["init.lua"] = define }, {
    "held = map; held:set(1, 2, 7)",
    { ["init.lua"] = define .. " -- edited" },
    say "map:get(1, 2), held:get(1, 2)",
    { ["init.lua"] = define .. "; error 'typo'" },
    say "held:get(1, 2), tostring(keel.tilemap.find 'base:m' == held)",
    { ["init.lua"] = "" },
    say "tostring(held:is_valid())",
    { ["init.lua"] = define },
    say "map:get(1, 2)",
    "map:release(); " .. define,
    say "map:get(1, 2)",
  })
  lu.assertEquals(result.said, { "7 7", "7 true", "false", "7", "0" }, result.stderr)
end

function TestReload.test_a_global_class_is_patched_too()
  local class = "Door = {}; Door.__index = Door; function Door.state() return %q end"
  local result = play({ ["init.lua"] = class:format "shut" }, {
    "door = setmetatable({}, Door)",
    { ["init.lua"] = class:format "open" },
    say "door:state(), tostring(getmetatable(door) == Door)",
  })
  lu.assertEquals(result.said, { "open true" }, result.stderr)
end

function TestReload.test_data_is_replaced_and_never_written_into_a_stranger()
  local result = play({
    ["init.lua"] = "style = require 'style'; tips = require 'tips'",
    ["colors.lua"] = "return { red = { 'red' }, blue = { 'blue' } }",
    ["style.lua"] = "return { color = require('colors').red }",
    ["tips.lua"] = "return { 'one', 'two', 'three' }",
  }, {
    {
      ["style.lua"] = "return { color = require('colors').blue }",
      ["tips.lua"] = "return { 'a' }",
    },
    say "style.color[1], require('colors').red[1], #tips, tips[1]",
  })
  lu.assertEquals(result.said, { "blue red 1 a" }, result.stderr)
end

local COUNTING = [[
  local heard = keel.app.keep("heard", function() return {} end)
  _G.heard = heard
  local function listen(word)
    keel.messages.listen("Count", function() heard[#heard + 1] = word end)
  end
  listen %q
  keel.structs.define { name = "Item", fields = { { "word", %q } } }
  keel.task.spawn(function() keel.task.wait(); listen "task" end)
  keel.app.on_start(function() listen "start" end)
  %s]]

local function counting(word, ending)
  return COUNTING:format(word, word, ending or "")
end

local COUNT = "task.wait() task.wait() messages.send 'Count'"
local SAY_HEARD = say "structs.type('Item')({}).word, table.concat(heard, ',')"

function TestReload.test_what_the_top_level_added_is_replaced_and_the_rest_stays()
  for _, script in ipairs { false, "init.lua" } do
    local result = play({ ["init.lua"] = counting "old" }, {
      COUNT,
      { ["init.lua"] = counting("new", "keel.messages.send 'Count'") },
      COUNT,
      SAY_HEARD,
    }, script)
    local expected = "new old,start,task,start,new,start,new,task"
    lu.assertEquals(result.said, { expected }, result.stderr)
  end
end

function TestReload.test_a_file_with_an_error_leaves_the_old_code_running()
  local endings = {
    ["init.lua:10: syntax error"] = "= =",
    ["init.lua:10: halfway"] = "function greet() return 'new' end error 'halfway'",
  }
  for _, script in ipairs { false, "init.lua" } do
    for message, ending in pairs(endings) do
      local result = play({ ["init.lua"] = counting("old", "function greet() return 'old' end") }, {
        "task.wait()",
        { ["init.lua"] = counting("new", ending) },
        COUNT,
        SAY_HEARD,
        say "greet()",
        { ["init.lua"] = counting "mended" },
        SAY_HEARD,
      }, script)
      lu.assertStrContains(result.stdout .. result.stderr, message)
      lu.assertEquals(result.said, { "old old,start,task", "old", "mended old,start,task" })
    end
  end
end

function TestReload.test_what_the_top_level_spawned_is_replaced_unless_it_is_kept()
  local spawning = [[
    local world = keel.world
    keel.app.keep("hero", function() return world.spawn { name = "hero" } end)
    keel.app.on_start(function() world.spawn { name = "rat" } end)
    if not world.find "door" then world.spawn { name = "door", position = { %d, 0 } } end
    %s]]
  local report = say "world.count(), (world.find('door'):position()), world.find('hero').id"
  local result = play({ ["init.lua"] = spawning:format(1, "") }, {
    { ["init.lua"] = spawning:format(2, "") },
    report,
    { ["init.lua"] = spawning:format(3, "error()") },
    report,
  })
  lu.assertEquals(result.said, { "3 2.0 1", "3 2.0 1" })
end

function TestReload.test_a_new_error_on_an_old_line_is_shown()
  local failing = "keel.messages.listen('Fail', function() error %q end)"
  local result = play({ ["init.lua"] = failing:format "first" }, {
    "messages.send 'Fail'",
    { ["init.lua"] = failing:format "second" },
    "messages.send 'Fail'",
  })
  lu.assertStrContains(result.stderr, "init.lua:1: second")
end

function TestReload.test_a_thousand_reloads_double_no_listener_and_leak_no_memory()
  local folder = support.write_tree {
    ["mod.ini"] = "name = base\nversion = 1\n",
    ["init.lua"] = [[
      local changing, saves = require "changing", 0
      function save(path)
        saves = saves + 1
        local file <close> = io.open(path, "w")
        file:write(([=[
          local M = {}
          function M.version() return %d end
          keel.messages.listen("Count", function() heard = heard + M.version() end)
          keel.task.every(100, M.version)
          keel.task.spawn(keel.messages.wait, "Never")
          keel.structs.define { name = "Item" }
          return M]=]):format(saves))
      end
      function report()
        heard = 0
        keel.messages.send "Count"
        collectgarbage()
        collectgarbage()
        print("=", heard, changing.version(), keel.profile.packages()[1].memory)
      end]],
    ["changing.lua"] = "return {}",
  }
  local reload = ("save %q\n:reload\n"):format(folder .. "/changing.lua")
  local typed = reload:rep(100) .. "report()\n" .. reload:rep(900) .. "report()\n"
  local result = support.run({ "repl", folder, "--fast" }, { stdin = typed })
  local early = result.stdout:match "=\t100\t100\t(%d+)"
  local late = result.stdout:match "=\t1000\t1000\t(%d+)"
  lu.assertTrue(tonumber(late) <= tonumber(early) + 4096, early .. " then " .. late)
end

function TestReload.test_a_test_reloads_what_it_has_changed()
  local folder = support.write_tree {
    ["mod.ini"] = "name = base\nversion = 1\n",
    ["init.lua"] = "speed = 1",
    ["tests/reload_test.lua"] = [[
      local lu = require "luaunit"
      local function save_and_reload(source)
        assert(io.open("init.lua", "w")):write(source):close()
        local reloaded, failed = keel.testing.reload()
        return { reloaded, failed, speed }
      end
      function test_it()
        lu.assertEquals(save_and_reload "speed = 1", { 0, 0, 1 })
        lu.assertEquals(save_and_reload "speed = 2", { 1, 0, 2 })
        lu.assertEquals(save_and_reload "speed = ", { 0, 1, 2 })
      end]],
  }
  local result = support.run({ "test" }, { cwd = folder })
  lu.assertStrContains(result.stdout, "1 passed, 0 failed", false, result.stdout)
end

support.main()
