local lu = require "luaunit"
local support = require "tests.cli.support"

local GAME = [[
local world = keel.world
Health = world.component { name = "Health",
  fields = { { "hp", 100, min = 0 }, { "items", {} }, { "foe", type = "actor" } } }
function Health:init() self.secret = 1 end
function Health:hurt(n) self.hp = self.hp - n; return self.hp end
function Health:echo(...) return ... end
function Health:fail(what) error(what) end
function Health:run(code) return load(code, "=code")(self) end
hero = world.spawn { name = "hero", components = { Health = {} } }
health = hero:get "Health"
]]

-- On one line, so that a mod's own lines keep their numbers.
local MOD = 'world = keel.world; hero = world.find "hero"; health = hero:get "base:Health"; '
  .. "function try(...) print((select(2, pcall(...)))) end; "

local function package(name, source)
  local manifest = ("name = %s\nversion = 1.0.0\n"):format(name)
  return support.write_tree { ["mod.ini"] = manifest, ["init.lua"] = source }
end

-- Runs the game for a frame, with the mods "mod1", "mod2" and so on.
local function run(game, ...)
  local arguments = { "run", package("base", GAME .. game), "--headless", "--frames", "1" }
  for index, source in ipairs { ... } do
    table.insert(arguments, "--mod")
    table.insert(arguments, package("mod" .. index, MOD .. source))
  end
  return support.run(arguments)
end

local function assert_lines(result, patterns)
  lu.assertEquals({ result.status, result.stderr }, { 0, "" })
  local count = 0
  for line in result.stdout:gmatch "(.-)\n" do
    count = count + 1
    lu.assertStrContains(line, patterns[count] or "no more lines", true)
  end
  lu.assertEquals(count, #patterns, result.stdout)
end

function test_a_mod_reads_writes_and_calls()
  local mod = [[
    health.hp = 50
    table.insert(health.items, { id = "axe" })
    health.items[1].count = 2
    health.foe = world.spawn {}
    health.foe:destroy()
    local seen = { [health] = true }
    collectgarbage()
    print(health:hurt(8), health.actor == hero, seen[hero:get "base:Health"], health.foe, health)
    local sent = { hero }
    local got = table.pack(health:echo(sent, nil, 1.0, nil))
    print(got.n, got[1] ~= sent, got[1][1] == hero, got[3])
    print(select("#", health:echo(table.unpack({}, 1, 5000))))
    keel.task.delay(0, print, "bound"):bind(health)
    keel.task.delay(0, print, "ended"):bind(world.spawn({}):add "base:Health")
    for actor in world.each() do if actor ~= hero then actor:remove "base:Health" end end
  ]]
  assert_lines(run("keel.app.on_start(function() print(health.hp, health.items) end)", mod), {
    '^42\ttrue\ttrue\tnil\tbase:Health of actor 1 "hero"$',
    "^4\ttrue\ttrue\t1.0$",
    "^5000$",
    '^42\t{ { id = "axe", count = 2 } }$',
    "^bound$",
  })
end

function test_a_mod_writes_to_a_tile_map_but_cannot_end_it()
  local game = [[
    local map = keel.tilemap.new { name = "ground", size = 1 }
    keel.app.on_start(function() print(map:get(1, 2)) end)
  ]]
  local mod = [[
    local map = keel.tilemap.find "base:ground"
    map:set(1, 2, 7)
    print(keel.tilemap.find "ground")
    try(map.release, map)
    try(map.bind, map, hero)
  ]]
  assert_lines(run(game, mod), { "^nil$", ".*belongs to base.*", ".*belongs to base.*", "^7$" })
end

function test_misuse_of_a_component_is_refused_at_the_mods_line()
  local mod = [[
    try(function() return health.secret end)
    try(function() health.secret = 2 end)
    try(function() return health.hurrt end)
    try(function() return health[1] end)
    try(function() health.hp = -1 end)
    try(function() health.hurt = print end)
    try(function() health.actor = hero end)
    try(function() health.hurt(1) end)
    try(function() health:echo(1, { print }) end)
    local hurt = health.hurt
    hero:remove "base:Health"
    try(function() return health.hp end)
    hero:destroy()
    try(function() hurt(health, 1) end)
    local other = world.spawn({}):add "base:Health"
    other:set_tick(false)
    print(health:is_valid(), other:is_valid())
  ]]
  assert_lines(run("", mod), {
    "^mod1.*:1: base:Health has no .* 'secret'.* private to 'base'.* declare it in `fields`",
    ":2: base:Health has no declared field 'secret'",
    ":3: .*did you mean 'hurt'",
    ":4: .*named by strings",
    ":5: 'hp' of base:Health must be at least 0",
    ":6: .*wrap it with world.hook",
    ":7: cannot set 'actor'",
    ":8: .*with a colon",
    ":9: cannot copy a function at '%[1%]' of argument 2 of 'echo'",
    ':12: the base:Health of actor 1 "hero" is gone: it was removed',
    ":14: .*the actor was destroyed",
    "^false\ttrue$",
  })
end

function test_a_callees_error_names_its_file_and_line()
  local mod = [[keel.task.spawn(function()
    try(health.fail, health, "broken")
    try(health.fail, health, {})
    try(health.run, health, "error('bare', 0)")
    try(health.run, health, "keel.task.wait()")
    try(health.run, health, "coroutine.yield()")
    try(health.run, health, "return 1, print")
    try(health.run, health, "return ...")
    try(health.echo, health, health)
    local large = ("x"):rep(9 << 20)
    try(health.echo, health, large, large)
  end)]]
  assert_lines(run("", mod), {
    "^base.*init.lua:7: broken$",
    "^base.*init.lua:7: %(the error is a table value%)$",
    "^code:1: bare$",
    "^code:1: cannot wait here",
    "^code:1: .*yield",
    "^mod1.*cannot copy a function as result 2 of 'run'",
    "cannot copy a component as result 1 of 'run'; pass its actor",
    "cannot copy a component as argument 1 of 'echo'; pass its actor",
    "larger than 16 MiB together",
  })
end

function test_calls_nest_64_levels_deep()
  local game =
    [[function Health:down(n) return n == 0 and 0 or hero:get("mod1:Well"):down(n - 1) end]]
  local mod = [[
    local Well = world.component { name = "Well" }
    function Well:down(n) return n == 0 and 0 or health:down(n - 1) end
    hero:add "Well"
    try(health.down, health, 64)
    try(health.down, health, 63)
  ]]
  assert_lines(run(game, mod), { "nested deeper than 64 levels", "^0$" })
end

function test_deep_c_stacks_end_in_an_error()
  local dive = [[
    function dive(levels, other)
      if levels == 0 then return other:dive() end
      coroutine.wrap(string.gsub)("x", "x", function() dive(levels - 1, other) end)
    end
  ]]
  local game = dive .. [[function Health:dive() dive(20, hero:get "mod1:Well") end]]
  local mod = dive
    .. [[
    world.component({ name = "Well" }).dive = function() dive(20, health) end
    hero:add "Well"
    print((pcall(health.dive, health)), health:echo "alive")
  ]]
  assert_lines(run(game, mod), { "^false\talive$" })
end

function test_the_last_loaded_package_is_outermost()
  local function hook(mark)
    return ([[world.hook("base:Health", "echo", function(next, self, text)
      assert(self == health)
      return next(self, text .. "%s")
    end) ]]):format(mark)
  end
  local game = "keel.app.on_start(function() " .. hook "g" .. 'print(health:echo "") end)'
  assert_lines(run(game, hook "1", hook "2" .. 'print(health:echo "")'), { "^21$", "^21g$" })
end

function test_a_mods_hook_reaches_the_lifecycle_and_ends_with_the_mod()
  local kept = [[
    world.hook("base:Health", "tick", function(next, self) print("tick", self.hp) next(self) end)
    world.hook("base:Health", "end_play", function(_, _, reason) print(reason) end)
  ]]
  local skipped = [[world.hook("base:Health", "hurt", error) error "no"]]
  local result = run("keel.app.on_start(function() health:hurt(1) end)", kept, skipped)
  lu.assertEquals({ result.status, result.stdout }, { 0, "tick\t99\nquit\n" })
end

function test_the_exit_status_follows_who_raised()
  local function hooked(body)
    local hook = ('world.hook("base:Health", "fail", function(next, ...) %s end)'):format(body)
    return run('keel.app.on_start(function() health:fail "the game" end)', hook)
  end
  local result = hooked 'error "the mod"'
  lu.assertStrContains(result.stderr, "mod1.-init.lua:1: the mod", true)
  lu.assertEquals(result.status, 0)
  result = hooked "next(...)"
  lu.assertStrContains(result.stderr, "init.lua:7: the game")
  lu.assertEquals(result.status, 1)
end

function test_a_lone_script_hears_the_local_player_once_despite_a_failing_listener()
  local result = support.run_script [[
    keel.players.on_join(function() error "first" end)
    keel.players.on_join(function(player) print(player.id) end)
  ]]
  lu.assertEquals({ result.status, result.stdout }, { 1, "local\n" })
end

support.main()
