local lu = require "luaunit"
local support = require "tests.cli.support"

-- A package that prints its name and version. `lines` may replace the version.
local function package_tree(name, lines, script)
  local version = (lines or ""):match "version = (%S+)"
  return {
    ["mod.ini"] = ("name = %s\n%s%s\n"):format(
      name,
      version and "" or "version = 1\n",
      lines or ""
    ),
    ["init.lua"] = script or ("print %q"):format(name .. (version or "")),
  }
end

local function game_with(mods, lines)
  local tree = package_tree("base", lines)
  tree.mods = {}
  for name, mod in pairs(mods) do
    tree.mods[name] = type(mod) == "string" and package_tree(name, mod) or mod
  end
  return support.write_tree(tree)
end

-- Gives the names that were printed, and the log.
local function run(game, ...)
  local result = support.run { "run", game, ... }
  lu.assertEquals(result.status, 0, result.stderr)
  return result.stdout:gsub("\n$", ""):gsub("\n", " "), result.stderr
end

function test_mods_load_by_dependency_and_then_by_name_from_a_folder_or_a_zip()
  local game = game_with {
    a = "depends = base >= 1.0 < 2, c, ? absent, ! gone",
    b = "side = Client\nkeel = >= 0.1",
    c = "",
    d = "depends = ? e",
    e = "",
    [".hidden"] = package_tree "hidden",
  }
  support.write_file(game .. "/mods/README.txt", "no mod")
  lu.assertEquals({ run(game) }, { "base b c a e d", "" })
  lu.assertEquals({ run(support.zip(game)) }, { "base b c a e d", "" })
end

function test_a_mod_is_skipped_with_its_dependants_and_the_chain_is_told()
  local loaded, log = run(game_with {
    a = "depends = b",
    b = "depends = c",
    c = "depends = bsae",
    fan = "depends = raises",
    future = "keel = >= 99",
    old = "depends = base >= 2",
    raises = package_tree("raises", "", "error 'boom'"),
    tolerant = "depends = ? raises, ? a, ? x",
    typo = "depends = base 1.0",
    user = "depends = typo",
    x = "depends = y",
    y = "depends = x",
  })
  lu.assertEquals(loaded, "base tolerant")
  for _, words in ipairs {
    "a was skipped: it needs b, which was skipped: it needs c, which was skipped: it needs bsae, "
      .. "which is not installed; did you mean 'base'?",
    "fan was skipped: it needs raises, which was skipped: its init.lua failed: "
      .. "raises:init.lua:1: boom\n",
    "future was skipped: it needs Keel >= 99, and this is Keel",
    "old was skipped: it needs base >= 2, but base is 1",
    "typo/mod.ini:3: 'base 1.0' is not a dependency",
    "user was skipped: it needs typo, which was skipped: ",
    "x was skipped: its dependencies go round in a circle: x -> y -> x",
  } do
    lu.assertStrContains(log, words)
  end
end

function test_conflicts_leave_one_of_the_two()
  local mods = { a = "depends = ! b", b = "", c = "depends = ! d", d = "depends = ! c" }
  mods.e, mods.f = "depends = ! b >= 2", ""
  local loaded, log = run(game_with(mods, "depends = ! f"))
  lu.assertEquals(loaded, "base b e c")
  lu.assertStrContains(log, "a was skipped: it conflicts with b 1")
  lu.assertStrContains(log, "f was skipped: base 1 conflicts with it")
end

function test_an_optional_cycle_is_broken_with_a_warning()
  local loaded, log =
    run(game_with { a = "depends = ? x", x = "depends = ? y", y = "depends = ? x" })
  lu.assertEquals(loaded, "base x a y")
  lu.assertStrMatches(log, "[^\n]*x loads before its optional dependency y[^\n]*\n")
end

function test_the_later_source_wins_and_then_the_higher_version()
  local game = game_with { a = "version = 9", b = "version = 9", off = "", fan = "depends = off" }
  local user = support.write_tree {
    ["mods.ini"] = "off = off\nb = off\n",
    mods = { new = package_tree("a", "version = 1.10"), old = package_tree("a", "version = 1.9") },
  }
  local named = support.zip(support.write_tree(package_tree("b", "version = 2")))
  local loaded, log = run(game, "--user-dir", user, "--mod", named)
  lu.assertEquals(loaded, "base a1.10 b2")
  lu.assertStrContains(
    log,
    ("%s/mods/new (1.10) is used, not %s/mods/old (1.9)"):format(user, user)
  )
  lu.assertStrContains(log, ("%s (2) is used, not %s/mods/b (9)"):format(named, game))
  lu.assertStrContains(log, "fan was skipped: it needs off, which is disabled")
end

function test_a_game_for_another_keel_does_not_run()
  local result = support.run { "run", game_with({}, "keel = < 0.1") }
  lu.assertEquals({ result.status, result.stdout }, { 1, "" })
  lu.assertStrContains(result.stderr, "it needs Keel < 0.1")
end

function test_a_mods_tests_run_in_its_own_state()
  local tree = package_tree("raid", "depends = base, needed", "secret = 42")
  tree["tests/raid_test.lua"] = [[
    local lu = require "luaunit"
    function test_state()
      keel.task.wait(0.05)
      lu.assertEquals(secret, 42)
      lu.assertTrue(keel.files.exists "needed:init.lua")
    end
    function test_failure() lu.assertEquals({ secret }, { 41 }) end
  ]]
  local mod = support.write_tree(tree)
  local game = game_with { needed = "", unrelated = package_tree("unrelated", "", "error 'no'") }
  local result = support.run { "test", mod, "--game", game }
  lu.assertEquals(result.status, 1)
  lu.assertStrContains(result.stdout, "1 success, 1 failure")
  lu.assertStrContains(result.stdout, "expected: {41}")

  result = support.run { "test", mod }
  lu.assertEquals(result.status, 1)
  lu.assertStrContains(result.stderr, "--game GAME")
end

support.main()
