local lu = require "luaunit"
local support = require "tests.cli.support"
local system = require "tools.system"

local write = support.write_file

local function manifest(name)
  return ("name = %s\nversion = 1.0.0\n"):format(name)
end

local function start(path, ...)
  local game = support.start({ "run", path, "--watch", ... }, { timeout = 20 })
  game:wait_for "ready"
  return game
end

local function make_game(files)
  files["mod.ini"] = manifest "game"
  return support.write_tree(files)
end

local function stop(game)
  game:signal "TERM"
  return game:wait()
end

local function count(text, part)
  return select(2, text:gsub(part:gsub("%p", "%%%0"), ""))
end

-- Saves a script that says something, and waits to hear it.
local function save(game, path, word, source)
  write(path, ("%s print(%q)"):format(source or "", word))
  game:wait_for(word .. "\n")
end

function test_every_way_of_saving_reloads()
  local folder = make_game { ["init.lua"] = 'print "ready"' }
  local init = folder .. "/init.lua"
  local game = start(folder)
  for _, word in ipairs { "renamed", "renamed again" } do
    write(folder .. "/.new", ("print %q"):format(word))
    os.rename(folder .. "/.new", init)
    game:wait_for(word)
  end
  local slow_writer = 'exec >"$0"; sleep 0.2; echo "$1"'
  system.run { "sh", "-c", slow_writer, init, 'print "filled"' }
  game:wait_for "filled"
  game:wait_for "reloaded"
  lu.assertTrue(count(game:stderr(), "reloaded") <= 3, "the empty file was run")
  write(init, 'local _ = "hasty"')
  save(game, init, "twice")
  local result = stop(game)
  lu.assertEquals(result.stdout, "ready\nrenamed\nrenamed again\nfilled\ntwice\n")
  lu.assertEquals(result.status, 0)
end

function test_folders_may_come_and_go()
  local folder = make_game { ["init.lua"] = 'print "ready"' }
  local game = start(folder)
  write(folder .. "/init.lua", 'require "a.b.c"')
  game:wait_for "a.b.c"
  local made = support.write_tree { ["a/b/c.lua"] = 'print "found"' }
  os.rename(made .. "/a", folder .. "/a")
  game:wait_for "found\n"
  save(game, folder .. "/a/b/c.lua", "edited")
  for round = 1, 2 do
    system.run { "rm", "-r", folder .. "/a" }
    save(game, folder .. "/a/b/c.lua", "back " .. round)
    save(game, folder .. "/a/b/c.lua", "still watched " .. round)
  end
  stop(game)
end

local function watch_count(game)
  local text = system.shell(("cat /proc/%d/fdinfo/* 2>&1"):format(game.pid))
  return count(text, "inotify wd:")
end

function test_a_lone_script_has_only_its_used_folders_watched()
  local folder = support.write_tree {
    ["main.lua"] = 'keel.task.wait() require "lib.util" print "ready"',
    ["lib/util.lua"] = "",
    ["other/deep/file.txt"] = "",
    ["more/file.txt"] = "",
  }
  local game = start(folder .. "/main.lua", "--user-dir", folder)
  save(game, folder .. "/lib/util.lua", "first")
  save(game, folder .. "/lib/util.lua", "second")
  lu.assertEquals(watch_count(game), 2)
  write(folder .. "/main.lua", 'require "late.util"')
  game:wait_for "late/util.lua"
  system.run { "mkdir", folder .. "/late" }
  repeat -- until it has looked into the folder, which it will watch only a moment later
  until count(game:stderr(), "did not reload") >= 2 or not support.exists("/proc/" .. game.pid)
  save(game, folder .. "/late/util.lua", "third")
  stop(game)
end

function test_the_prompt_watches_too()
  local folder = make_game { ["init.lua"] = "" }
  local game = support.start({ "repl", folder, "--watch" }, {
    stdin = 'print "ready" repeat task.wait() until saved print "seen"\n',
    timeout = 20,
  })
  game:wait_for "ready"
  write(folder .. "/init.lua", "saved = true")
  lu.assertStrContains(game:wait().stdout, "seen")
end

function test_a_zip_is_named_once_and_mods_are_watched()
  local zip = support.zip(make_game { ["init.lua"] = 'print "ready"' })
  local mod = support.write_tree { ["mod.ini"] = manifest "extra", ["init.lua"] = "" }
  local game = start(zip, "--mod", mod)
  save(game, mod .. "/init.lua", "one")
  save(game, mod .. "/init.lua", "two")
  lu.assertEquals(count(stop(game).stderr, "is a zip, and is not watched"), 1)
end

function test_only_a_script_brings_a_failed_one_another_try()
  local folder = make_game {
    ["init.lua"] = [[
      require "other"
      keel.app.on_start(function()
        keel.bundle.load("a.txt"):wait()
        print "ready"
      end)]],
    ["other.lua"] = "",
    ["a.txt"] = "a",
  }
  local game = start(folder)
  save(game, folder .. "/other.lua", "ran")
  write(folder .. "/other.lua", 'print "try" error "broken"')
  game:wait_for "broken"
  write(folder .. "/.#other.lua", "litter")
  write(folder .. "/a.txt", "b")
  game:wait_for "a.txt"
  lu.assertEquals(count(game:stdout(), "try"), 1)
  save(game, folder .. "/init.lua", "saved")
  lu.assertEquals(count(stop(game).stdout, "try"), 2)
end

function test_assets_follow_their_files()
  local folder = make_game {
    ["level.json"] = '{ "name": "forest" }',
    ["init.lua"] = [[
      keel.app.on_start(function()
        local bundle = keel.bundle.load "level.json"
        bundle:wait()
        local asset, last = bundle:get "level.json", nil
        keel.app.on_tick(function()
          if asset:bytes() ~= last then
            last = asset:bytes()
            local size = bundle:get("level.json").size
            print("ready", asset:json().name, size, keel.bundle.stats().bytes)
          end
        end)
      end)]],
  }
  local game = start(folder)
  write(folder .. "/level.json", '{"name":"cave"}')
  game:wait_for "cave\t15\t15"
  os.remove(folder .. "/level.json")
  game:wait_for "which stays as it was"
  write(folder .. "/level.json", '{"name":"dune"}')
  game:wait_for "dune"
  local result = stop(game)
  lu.assertEquals(count(result.stdout, "\n"), 3)
  lu.assertEquals(count(result.stderr, "reloaded " .. folder .. "/level.json"), 2)
end

local LISTENER = [[
  keel.messages.listen("Keel.Message.Settings.Changed", function(change)
    print(("%s: %s to %s"):format(change.key, change.old, change.value))
  end)
]]

local function block(fields)
  return ('local block = keel.settings.define { name = "A", fields = { %s } }\n'):format(fields)
end

function test_settings_files_are_followed_from_before_they_exist()
  local folder = make_game { ["init.lua"] = block '{ "x", 1 }' .. LISTENER .. 'print "ready"' }
  local user = support.temp_dir() .. "/not/yet"
  local game = start(folder, "--user-dir", user)
  write(folder .. "/config/settings.ini", "[game:A]\nx = 2\n")
  game:wait_for "x: 1 to 2"
  write(user .. "/settings.ini", "[game:A]\nx = 3\n")
  game:wait_for "x: 2 to 3"
  write(user .. "/settings.ini", "[game:A]\nx = 4\n")
  game:wait_for "x: 3 to 4"
  system.run { "rm", "-r", user }
  game:wait_for "x: 4 to 2"
  lu.assertEquals(count(stop(game).stderr, "settings.ini"), 4)
end

function test_a_block_is_defined_again_under_those_who_hold_it()
  local folder = make_game {
    ["init.lua"] = LISTENER .. 'require "options" keel.settings.define { name = "B" }',
    ["options.lua"] = block '{ "kept", 1 }, { "moved", 1 }, { "gone", 1 }, { "list", { 1 } }'
      .. "block.kept = 5",
    ["config/settings.ini"] = "[game:A]\nadded = 7\n",
  }
  local mod = support.write_tree {
    ["mod.ini"] = manifest "extra",
    ["init.lua"] = [[
      local held = keel.settings.get "game:A"
      local list = held.list
      keel.messages.listen("Show", function(label)
        print(label, held, #list, keel.settings.pages()[1].blocks[1].id)
      end)
      print "ready"]],
  }
  local game = start(folder, "--mod", mod, "--set", "A.gone=2")
  local options = folder .. "/options.lua"
  local function show(label, source)
    write(options, source .. ("keel.messages.send('Show', %q)"):format(label))
    game:wait_for(label .. "\t")
    return game:stdout():match(label .. "\t([^\n]*)")
  end
  local second = block '{ "added", 0 }, { "kept", 2 }, { "moved", 2 }, { "list", { 1 } }'
  local shown = show("second", second .. "block.list[2] = 2 ")
  lu.assertStrMatches(shown, ".*added = 7, kept = 5, moved = 2, list = [^g]*\t2\tgame:A")
  game:wait_for "moved: 1 to 2"

  write(options, block '{ "moved", 3 }' .. 'error "broken"')
  game:wait_for "broken"
  lu.assertEquals(show("after failing", ""), shown) -- and then the block is gone
  lu.assertEquals(show("defined anew", second), (shown:gsub("game:A$", "game:B")))
  local result = stop(game)
  lu.assertEquals(count(result.stdout, "moved:"), 1)
  lu.assertNotEquals(result.status, 2)
end

function test_the_block_of_a_failed_mod_refuses_writes()
  local folder = make_game {
    ["init.lua"] = [[
      local held
      keel.messages.listen("Defined", function() held = keel.settings.get "extra:A" end)
      keel.app.on_start(function()
        print(held.x, pcall(function() held.x = 2 end))
        print(pcall(function() held.list[1] = 2 end))
      end)]],
  }
  local mod = support.write_tree {
    ["mod.ini"] = manifest "extra",
    ["init.lua"] = block '{ "x", 1 }, { "list", {} }' .. 'keel.messages.send "Defined" error "no"',
  }
  local result = support.run { "run", folder, "--mod", mod }
  lu.assertStrContains(result.stdout, "1\tfalse")
  lu.assertEquals(count(result.stdout, "can no longer be changed"), 2)
end

support.main()
