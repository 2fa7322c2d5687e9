-- keel new, check and pack.
local lu = require "luaunit"
local support = require "tests.cli.support"
local system = require "tools.system"

local function succeed(arguments, options)
  local result = support.run(arguments, options)
  lu.assertEquals(result.status, 0, result.stdout .. result.stderr)
  return result
end

local function fail(arguments, ...)
  local result = support.run(arguments, { cwd = support.temp_dir() })
  lu.assertEquals(result.status, 1, result.stdout .. result.stderr)
  for _, text in ipairs { ... } do
    lu.assertStrContains(result.stderr, text)
  end
  return result
end

local function make_package(name, files)
  local basics = { ["mod.ini"] = ("name = %s\nversion = 1.2\n"):format(name), ["init.lua"] = "" }
  return support.write_tree(files or {}, support.write_tree(basics))
end

local function packed_names(folder, zip)
  zip = zip or support.temp_dir() .. "/out.zip"
  succeed { "pack", folder, "-o", zip }
  local names = {}
  local bytes = support.read_file(zip)
  for header in bytes:gmatch "()PK\1\2" do
    local size = string.unpack("<I2", bytes, header + 28)
    table.insert(names, bytes:sub(header + 46, header + 45 + size))
  end
  return table.concat(names, " ")
end

function test_a_new_game_runs_and_passes_its_test()
  local folder = support.temp_dir() .. "/My Game!/"
  succeed { "new", "game", folder }
  lu.assertStrContains(succeed({ "test", folder }).stdout, "1 passed")
  local played = succeed { "run", folder, "--headless", "--fast", "--frames", "70" }
  lu.assertEquals(played.stdout, "Hello from My_Game\n")
  lu.assertStrContains(support.read_file(folder .. ".keel/stubs/keel/grid.lua"), "grid.cell")
end

function test_a_new_mod_needs_no_game_and_may_be_made_in_place()
  local folder = support.write_tree { raid = { ["notes.txt"] = "mine" } } .. "/raid"
  succeed({ "new", "mod", "." }, { cwd = folder })
  lu.assertStrContains(succeed({ "test", folder }).stdout, "1 passed")
  lu.assertEquals(
    succeed { "check", folder },
    { status = 0, stdout = "raid 0.1.0: no problems\n", stderr = "" }
  )
  lu.assertEquals(packed_names(folder), "init.lua mod.ini notes.txt")
end

function test_new_writes_nothing_when_it_refuses()
  local folder = support.write_tree { ["mod.ini"] = "mine" }
  fail({ "new", "game", folder }, "mod.ini exists already")
  fail({ "new", "mod", folder .. "/keel" }, "no package can be named after")
  fail({ "new", "mod", folder .. "/base", "--game", make_package "base" }, "named 'base' too")
  fail({ "new", "mod", folder .. "/raid", "--game", "nowhere" }, "nowhere")
  lu.assertEquals(system.run { "ls", "-A", folder }, "mod.ini")
  lu.assertEquals(support.read_file(folder .. "/mod.ini"), "mine")
end

function test_the_language_server_finds_the_stubs()
  local _, status = system.shell "command -v lua-language-server"
  lu.skipIf(status ~= 0, "lua-language-server is not on the PATH")
  local folder, logs = support.temp_dir() .. "/game", support.temp_dir()
  succeed { "new", "game", folder }
  support.write_file(folder .. "/wrong.lua", 'keel.task.wait "soon"\n')
  local report = support.run_program({
    "lua-language-server",
    "--check=" .. folder,
    "--checklevel=Information",
    "--logpath=" .. logs,
    "--metapath=" .. logs,
  }).stdout
  lu.assertStrContains(report, "param-type-mismatch")
  lu.assertStrContains(report, "1 problems found")
end

function test_wrong_command_lines()
  for _, arguments in ipairs {
    { "new", "thing", "a" },
    { "new", "mod", "" },
    { "new", "game", "a", "--game", "b" },
    { "check" },
    { "check", "a", "--mod", "b" },
    { "pack", "a", "-o", "init.lua" },
  } do
    lu.assertEquals(support.run(arguments, { cwd = support.temp_dir() }).status, 2)
  end
end

function test_check_reports_every_file_and_runs_none()
  local long = ("deep/"):rep(20) .. "b.LUA"
  local folder = make_package("raid", {
    ["mod.ini"] = "name = raid\nversion = one\n",
    ["init.lua"] = "\xEF\xBB\xBF#!/bin/keel\r\nprint 'ran'\r\n",
    ["tests/a_test.lua"] = "\nlocal = 1",
    [long] = "\n\nend",
    ["wide.lua"] = "\xFF\xFEa\0",
  })
  local places = { "mod.ini:2:", "a_test.lua:2:", long .. ":3:", "wide.lua is saved as UTF-16" }
  for _, path in ipairs { folder, support.zip(folder) } do
    lu.assertEquals(fail({ "check", path }, table.unpack(places)).stdout, "4 problems\n")
  end
end

function test_check_compiles_a_lone_script_and_runs_nothing()
  local folder = support.write_tree { ["good.LUA"] = "print 'ran'", ["bad.lua"] = "\nx = = 1" }
  lu.assertEquals(
    support.run { "check", folder .. "/good.LUA" },
    { status = 0, stdout = "no problems\n", stderr = "" }
  )
  fail({ "check", folder .. "/bad.lua" }, "bad.lua:2: unexpected symbol")
  fail({ "check", folder .. "/absent.lua" }, "absent.lua")
end

function test_characters_from_a_web_page_are_named()
  local folder = support.write_tree {
    ["space.lua"] = "x =\u{a0}1",
    ["quote.lua"] = "x = \u{201c}a\u{201d}",
    ["name.lua"] = "caf\u{e9} = 1",
  }
  fail({ "check", folder .. "/space.lua" }, "look for a no-break space")
  fail({ "check", folder .. "/quote.lua" }, "look for a curly quote")
  fail({ "check", folder .. "/name.lua" }, "only printable ASCII")
end

function test_check_wants_a_whole_package()
  local folder = make_package "raid"
  fail({ "check", folder .. "/mod.ini" }, "name a package's folder or zip")
  os.remove(folder .. "/init.lua")
  fail({ "check", folder }, "no file 'init.lua'")
end

function test_check_with_a_game_loads_the_mod()
  local game = make_package "base"
  local needy = make_package("raid", { ["mod.ini"] = "name = raid\nversion = 1\ndepends = lib" })
  fail({ "check", needy, "--game", game }, "lib")
  succeed { "check", needy, "--game", game, "--mod", make_package "lib" }
  for _, source in ipairs { "error 'no'", "keel.task.spawn(function() error 'no' end)" } do
    local broken = make_package("raid", { ["init.lua"] = source })
    fail({ "check", broken, "--game", game }, "raid:init.lua:1: no")
  end
end

function test_pack_gives_the_same_bytes_at_any_time_and_place()
  local files = { ["b/é.txt"] = ("text "):rep(100), ["empty"] = "" }
  local first, second = make_package("raid", files), make_package("raid", files)
  system.run { "touch", "-d", "2001-02-03", second .. "/init.lua", second .. "/b/é.txt" }
  system.run { "chmod", "700", second .. "/init.lua" }
  succeed({ "pack", "." }, { cwd = first, env = { TZ = "AAA+11" } })
  for _ = 1, 2 do
    local result = succeed({ "pack", "." }, { cwd = second, env = { TZ = "BBB-13" } })
    lu.assertEquals(result.stdout, "raid_1.2.zip\n")
  end
  local zip = "/raid_1.2.zip"
  lu.assertEquals(support.read_file(first .. zip), support.read_file(second .. zip))
  succeed { "check", first .. zip }
end

function test_pack_leaves_out_what_it_should()
  local rules =
    "\xEF\xBB\xBF# art\r\n*.PSD \r\n!cover.psd\r\n/todo\r\ndrafts/\r\nart\\*.xcf\r\nt[1]"
  local files = { [".keelignore"] = rules, ["drafts/broken.lua"] = "(" }
  local names = "a/b.psd a/cover.psd a/drafts a/tests/x a/todo a/art/c.xcf art/c.xcf todo t[1] "
    .. "tests/x .git/x a/.x raid_1.1.zip out.zip"
  for name in names:gmatch "%S+" do
    files[name] = ""
  end
  local folder = make_package("raid", files)
  lu.assertEquals(
    packed_names(folder, folder .. "/a/../out.zip"),
    "a/art/c.xcf a/cover.psd a/drafts a/tests/x a/todo init.lua mod.ini"
  )
end

function test_a_failed_pack_keeps_the_old_zip()
  local zip = support.write_tree { ["old.zip"] = "old" } .. "/old.zip"
  for text, files in pairs {
    ["init.lua:1:"] = { ["init.lua"] = "(" },
    [".keelignore:2:"] = { [".keelignore"] = "a\r\n[b" },
    ["leaves out mod.ini or init.lua"] = { [".keelignore"] = "*.lua" },
  } do
    fail({ "pack", make_package("raid", files), "-o", zip }, text)
  end
  lu.assertEquals(support.read_file(zip), "old")
end

function test_a_mod_packed_by_the_first_release_loads()
  local mod = "tests/fixtures/packed_0.1.0.zip"
  local result = succeed { "run", make_package "base", "--mod", mod }
  lu.assertEquals(result, { status = 0, stdout = "Hello from packed\n", stderr = "" })
end

support.main()
