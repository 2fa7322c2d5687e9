local lu = require "luaunit"
local support = require "tests.cli.support"
local zips = require "tests.cli.zips"

local function mod(name, version, depends)
  return {
    ["mod.ini"] = ("name = %s\nversion = %s\ndepends = %s\n"):format(name, version, depends or ""),
    ["init.lua"] = ("print '%s %s'"):format(name, version),
  }
end

local function zip_of(tree, extra_entry)
  local entries = { extra_entry }
  for name, text in pairs(tree) do
    table.insert(entries, { name, text })
  end
  return zips.build(entries)
end

-- A folder with the game `base` in game/, and the user folder user/.
local function home(tree)
  local folder = support.write_tree { game = mod("base", "1") }
  return support.write_tree(tree or {}, folder)
end

local function mods(folder, ...)
  return support.run({ "mods", "game", "--user-dir", "user", ... }, { cwd = folder })
end

local function install(folder, bytes)
  support.write_file(folder .. "/new.zip", bytes)
  return mods(folder, "install", "new.zip")
end

local function what_loads(folder)
  return support.run({ "run", "game", "--user-dir", "user" }, { cwd = folder }).stdout
end

local function user_files(folder)
  local command = "find user | sort; find user -type f -exec cksum {} + | sort"
  return support.run_program({ "sh", "-c", command }, { cwd = folder }).stdout
end

local function assert_says(result, stdout)
  lu.assertEquals(result, { status = 0, stdout = stdout, stderr = "" })
end

local function assert_fails(result, words, status)
  lu.assertStrContains(result.stderr, words)
  lu.assertEquals({ result.status, result.stdout }, { status or 1, "" })
end

function test_list_gives_order_sources_states_and_clashes_and_runs_nothing()
  local folder = home {
    ["game/mods/weather"] = mod("weather", "1.10"),
    ["game/mods/weather/overrides/base/logo.png"] = "",
    ["user/mods/a.zip"] = zip_of(mod("raid", "2", "weather"), { "overrides/base/logo.png" }),
    ["user/mods/x"] = mod("xmas", "1"),
    ["user/mods/x/overrides/base/logo.png"] = "",
    ["user/mods.ini"] = "xmas = off",
    extra = mod("zoo", "1", "lions"),
  }
  local result = mods(folder, "--mod", "extra")
  lu.assertEquals({ result.status, result.stderr }, { 0, "" })
  lu.assertStrMatches(
    result.stdout,
    "weather  1.10  game   enabled   game/mods/weather\n"
      .. "raid     2     user   enabled   user/mods/a.zip\n"
      .. "xmas     1     user   disabled  user/mods/x\n"
      .. "zoo      1     %-%-mod  skipped   extra\n"
      .. "  it needs lions[^\n]*\n"
      .. "clash: base:logo.png comes from raid, not weather\n"
  )
  assert_says(mods(home(), "list"), "base has no mods\n")
end

function test_install_uses_the_user_folder_that_a_run_reads()
  local folder = home { ["new.zip"] = zip_of(mod("raid", "1")), ["lone.lua"] = "" }
  local options = { cwd = folder, env = { XDG_DATA_HOME = folder .. "/data" } }
  for game, loaded in pairs { game = "base 1\nraid 1\n", ["lone.lua"] = "raid 1\n" } do
    lu.assertEquals(support.run({ "mods", game, "install", "new.zip" }, options).status, 0)
    assert_says(support.run({ "run", game }, options), loaded)
  end
end

function test_install_replaces_zips_of_the_mod_and_nothing_else()
  local folder = home {
    ["user/mods/old.zip"] = zip_of(mod("raid", "3")),
    ["user/mods/raid.zip"] = zip_of(mod("other", "1")),
  }
  local installed = "installed raid %d as user/mods/raid-2.zip\nreplaced user/mods/%s.zip\n"
  assert_says(install(folder, zip_of(mod("raid", "1"))), installed:format(1, "old"))
  assert_says(install(folder, zip_of(mod("raid", "2"))), installed:format(2, "raid-2"))
  assert_says(mods(folder, "install", "user/mods/raid-2.zip"), installed:format(2, "raid-2"))
  lu.assertEquals(what_loads(folder), "base 1\nother 1\nraid 2\n")
end

function test_install_says_what_keeps_the_mod_from_loading()
  local folder = home()
  local result = install(folder, zip_of(mod("raid", "1", "base, sky >= 2, ? fog, sea")))
  lu.assertStrContains(result.stdout, "raid will be skipped: it needs sky")
  lu.assertStrMatches(result.stdout, "[^\n]*\n[^\n]*\nmissing: sky >= 2\nmissing: sea\n")

  support.write_tree(
    { ["mods/work"] = mod("raid", "2"), ["mods.ini"] = "raid=off" },
    folder .. "/user"
  )
  result = install(folder, zip_of(mod("raid", "1")))
  lu.assertStrContains(result.stdout, "user/mods/work is used instead\nit is disabled")
  lu.assertTrue(support.exists(folder .. "/user/mods/work/init.lua"))
end

function test_a_failed_install_changes_nothing()
  local folder = home { ["user/mods/raid.zip"] = zip_of(mod("raid", "1")) }
  local before = user_files(folder)
  local newer = mod("raid", "2")
  local cases = {
    ["new.zip/a.png is damaged: its CRC"] = zip_of(newer, { "a.png", "picture", crc = 1 }),
    ["new.zip/lib/a.lua:2:"] = zip_of(newer, { "lib/a.lua", "\nif" }),
    ["has '..' in it"] = zip_of(newer, { "../a" }),
    ["is not a valid version"] = zip_of(mod("raid", "two")),
    ["no file 'init.lua'"] = zip_of { ["mod.ini"] = newer["mod.ini"] },
    ["is not a zip"] = zip_of(newer):sub(1, -2),
    ["new.zip is base itself"] = zip_of(mod("base", "2")),
  }
  for words, bytes in pairs(cases) do
    assert_fails(install(folder, bytes), words)
  end
  assert_fails(mods(folder, "install", "game"), "game is a folder; zip it")

  support.write_file(folder .. "/new.zip", zip_of(newer, { "big.txt", ("x"):rep(9000) }))
  local disk_fills = { "sh", "-c", 'trap "" XFSZ; ulimit -f 4; exec "$@"', "-" }
  local words = { "mods", "game", "install", "new.zip", "--user-dir", "user" }
  assert_fails(support.run(words, { cwd = folder, prefix = disk_fills }), "user/mods/raid.zip")
  lu.assertEquals(user_files(folder), before)
end

function test_remove_deletes_only_the_users_zips_and_links()
  local folder = home {
    ["game/mods/own"] = mod("own", "1", "raid"),
    ["user/mods/a.zip"] = zip_of(mod("raid", "1")),
    ["user/mods/broken.zip"] = "no zip",
    ["user/mods/work"] = mod("draft", "1"),
    source = mod("linked", "1"),
  }
  support.run_program({ "ln", "-s", "../../source", "user/mods/link" }, { cwd = folder })
  local before = user_files(folder)
  assert_fails(mods(folder, "remove", "own"), "game/mods/own is not in the user folder")
  assert_fails(mods(folder, "remove", "draft"), "user/mods/work is a folder, which may hold")
  assert_fails(mods(folder, "remove", "riad"), "base has no mod 'riad'; did you mean 'raid'?")
  lu.assertEquals(user_files(folder), before)

  local result = mods(folder, "remove", "raid")
  lu.assertStrContains(result.stdout, "removed user/mods/a.zip\nown will be skipped")
  assert_says(mods(folder, "remove", "broken"), "removed user/mods/broken.zip\n")
  assert_says(mods(folder, "remove", "linked"), "removed the link user/mods/link\n")
  lu.assertTrue(support.exists(folder .. "/source/init.lua"))
  lu.assertEquals(what_loads(folder), "base 1\ndraft 1\n")
end

local function home_with_weather()
  return home { ["game/mods"] = { raid = mod("raid", "1"), weather = mod("weather", "1") } }
end

function test_enable_and_disable_keep_the_rest_of_the_file()
  local folder = home_with_weather()
  assert_says(mods(folder, "disable", "raid"), "disabled raid\n")
  lu.assertEquals(what_loads(folder), "base 1\nweather 1\n")

  local text = "\u{feff}; mine\r\n[Mods]\r\nRAID = %s ; too hard\r\n"
  support.write_file(folder .. "/user/mods.ini", text:format "No")
  lu.assertEquals(what_loads(folder), "base 1\nweather 1\n")
  assert_says(mods(folder, "enable", "raid"), "enabled raid\n")
  lu.assertEquals(support.read_file(folder .. "/user/mods.ini"), text:format "on")
  lu.assertEquals(what_loads(folder), "base 1\nraid 1\nweather 1\n")
  assert_fails(mods(folder, "disable", "wether"), "did you mean 'weather'?")
end

function test_a_new_list_starts_with_its_explanation()
  local folder = home_with_weather()
  assert_says(mods(folder, "disable", "raid"), "disabled raid\n")
  lu.assertStrMatches(support.read_file(folder .. "/user/mods.ini"), ";[^\n]*\nraid = off\n")
end

function test_the_stored_list_reads_and_a_senseless_line_is_named()
  local folder = home_with_weather()
  local text = support.read_file "tests/fixtures/mods.ini" .. "weather\nfog = maybe\n"
  support.write_file(folder .. "/user/mods.ini", text)
  lu.assertEquals(what_loads(folder), "base 1\nweather 1\n")
  local stderr = mods(folder).stderr
  lu.assertStrContains(stderr, "user/mods.ini:5: 'weather' is ignored; write `NAME = on`")
  lu.assertStrContains(stderr, "user/mods.ini:6: 'fog = maybe' is ignored")
end

function test_wrong_command_lines()
  local folder = home()
  assert_fails(support.run { "mods" }, "name the game", 2)
  assert_fails(mods(folder, "instal", "a.zip"), "did you mean 'install'?", 2)
  assert_fails(mods(folder, "remove"), "'remove' takes one NAME", 2)
  assert_fails(mods(folder, "list", "all"), "'list' takes no more words", 2)
  local homeless = { cwd = folder, env = { HOME = false, XDG_DATA_HOME = false } }
  assert_says(support.run({ "mods", "game" }, homeless), "base has no mods\n")
end

support.main()
