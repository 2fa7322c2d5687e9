local lu = require "luaunit"
local support = require "tests.cli.support"

local MANIFEST = "name = %s\nversion = 1.0.0\n"
local WORKING = 'keel.app.on_start(function() print("started", keel.world.count()) end)'
local BROKEN = 'keel.world.spawn {} error "boom"'

local function make_package(name, source)
  return support.write_tree { ["mod.ini"] = MANIFEST:format(name), ["init.lua"] = source }
end

local function stop(game)
  game:signal "TERM"
  return game:wait()
end

function test_a_failed_load_exits_at_once_with_nothing_to_wait_for()
  local folder = make_package("game", 'error "boom"')
  lu.assertEquals(support.run({ "run", folder }).status, 1)
  lu.assertEquals(support.run({ "repl", folder, "--watch", "-e", "1" }).status, 1)
end

function test_a_save_loads_the_game_and_its_mods_afresh()
  local folder, mod = make_package("game", "x = = 1"), make_package("extra", 'print "mod"')
  local game = support.start { "run", folder, "--watch", "--headless", "--mod", mod }
  game:wait_for "fix it and save"
  support.write_file(folder .. "/init.lua", BROKEN)
  game:wait_for "boom"
  support.write_file(folder .. "/init.lua", WORKING)
  game:wait_for "started"
  local result = stop(game)
  lu.assertEquals({ result.status, result.stdout }, { 0, "mod\nstarted\t0\n" })
end

function test_the_status_is_1_unless_it_recovered()
  local game = support.start { "run", make_package("game", "x = = 1"), "--watch", "--headless" }
  game:wait_for "fix it and save"
  lu.assertEquals(stop(game).status, 1)
end

function test_reload_at_the_prompt_tries_again()
  local folder, socket = make_package("game", 'error "boom"'), support.temp_dir() .. "/socket"
  local game = support.start { "run", folder, "--console=" .. socket }
  game:wait_for "type :reload"
  local result = support.run { "attach", socket, "-e", ":reload" }
  lu.assertEquals(result.status, 1)
  lu.assertStrContains(result.stderr, "boom")
  support.write_file(folder .. "/init.lua", "answer = 42")
  result = support.run { "attach", socket, "-e", ":reload", "-e", "answer" }
  lu.assertEquals(result, { status = 0, stdout = "loaded the game\n42\n", stderr = "" })
  lu.assertEquals(stop(game).status, 0)
end

support.main()
