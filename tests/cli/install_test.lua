local lu = require "luaunit"
local manual = require "tests.cli.manual"
local packaging = require "tests.cli.packaging"
local support = require "tests.cli.support"

local make, shell, succeeds = packaging.make, packaging.shell, packaging.succeeds

local RECORD = "/lib/keel/installed_files.txt"

-- One installation serves the tests that only use it. Its umask would hide it from other users.
local home = support.temp_dir()
local prefix = home .. "/my games"
local SECRETIVE = { "sh", "-c", 'umask 077; exec "$@"', "-" }
succeeds(make({ "install", "PREFIX=~/my games/" }, { env = { HOME = home }, prefix = SECRETIVE }))

local function files_in(folder)
  return shell("find . ! -type d | LC_ALL=C sort", { cwd = folder })
end

function test_every_part_is_installed_for_every_user()
  for _, path in ipairs {
    "include/keel.h",
    "lib/libkeel.a",
    "lib/libkeel.so",
    "share/keel-stubs/keel.lua",
    "share/man/man1/keel.1",
    "share/bash-completion/completions/keel",
    "share/zsh/site-functions/_keel",
    "share/fish/vendor_completions.d/keel.fish",
    "share/doc/keel/docs/installing.md",
  } do
    lu.assertTrue(support.exists(prefix .. "/" .. path), path)
  end
  lu.assertEquals(
    shell("find . ! -type l '(' ! -perm -o=r -o -perm /go=w ')'", { cwd = prefix }),
    ""
  )
end

function test_nothing_is_put_among_the_saves()
  lu.assertFalse(support.exists(prefix .. "/share/keel"))
end

function test_the_program_finds_its_screen_module_through_a_link()
  local link = support.temp_dir() .. "/keel"
  succeeds(support.run_program { "ln", "-s", prefix .. "/bin/keel", link })
  packaging.assert_draws_text(link)
end

function test_the_example_game_runs()
  for _, name in ipairs { "dungeon.zip", "dungeon" } do
    local game = prefix .. "/share/doc/keel/examples/" .. name
    succeeds(
      support.run_program { prefix .. "/bin/keel", "run", game, "--headless", "--frames", "3" }
    )
  end
end

function test_each_link_of_the_manual_leads_somewhere()
  lu.assertEquals(manual.broken_links(prefix .. "/share/doc/keel"), {})
end

-- Measuring text shows that it finds the screen module. Returns the libraries that it needs.
local function build_and_run_engine(package)
  local folder = support.write_tree { ["game.lua"] = "print(keel.draw.measure('Keel') > 0)" }
  local script = [[
    eval "cc -o engine \"\$SOURCE\" $(pkg-config --cflags --libs "$PACKAGE")"
    test "$(./engine game.lua)" = true
    readelf --dynamic engine
  ]]
  local env = {
    PKG_CONFIG_PATH = prefix .. "/lib/pkgconfig",
    SOURCE = prefix .. "/share/doc/keel/examples/embed/main.c",
    PACKAGE = package,
  }
  return shell(script, { cwd = folder, env = env })
end

function test_an_engine_builds_with_the_shared_library()
  lu.assertStrContains(build_and_run_engine "keel", "[libkeel.so.")
end

function test_an_engine_builds_with_the_static_library()
  lu.assertNotStrContains(build_and_run_engine "keel-static", "libkeel.so")
end

function test_a_staged_upgrade_and_removal_touch_only_what_was_installed()
  local stage = support.write_tree {
    ["opt/games" .. RECORD] = "lib/libkeel.so.0.0.1\n",
    ["opt/games/lib/libkeel.so.0.0.1"] = "an older version",
    ["opt/games/lib/keel/fonts/mine.ttf"] = "",
    ["opt/games/share/keel/dungeon/saves/1"] = "",
  }
  succeeds(make { "install", "DESTDIR=" .. stage, "PREFIX=/opt/games", "LIBDIR=/opt/games/lib64" })
  local description = support.read_file(stage .. "/opt/games/lib64/pkgconfig/keel.pc")
  lu.assertStrContains(description, "prefix=/opt/games\nlibdir=${prefix}/lib64\n")
  lu.assertEquals(
    shell("grep -r -l -F " .. support.quote { stage } .. " . || true", { cwd = stage }),
    ""
  )
  lu.assertNotStrContains(files_in(stage), "0.0.1")

  succeeds(make { "uninstall", "DESTDIR=" .. stage, "PREFIX=/opt/games" })
  local kept = "./opt/games/lib/keel/fonts/mine.ttf\n./opt/games/share/keel/dungeon/saves/1\n"
  lu.assertEquals(files_in(stage), kept)
  lu.assertFalse(support.exists(stage .. "/opt/games/share/doc/keel"))
end

function test_mistakes_are_explained_and_change_nothing()
  local stage = support.write_tree { ["a" .. RECORD] = "kept\n../b\n", ["a/kept"] = "", b = "" }
  local before = files_in(stage)
  for message, arguments in pairs {
    ["has put nothing in"] = { "uninstall", "PREFIX=/c" },
    ["'../b', which is outside the prefix"] = { "uninstall", "PREFIX=/a" },
    ["LIBDIR is '/elsewhere', but must"] = { "install", "PREFIX=/c", "LIBDIR=/elsewhere" },
    ["LIBDIR is 'lib/a/b', but must"] = { "install", "PREFIX=/c", "LIBDIR=lib/a/b" },
    ["PREFIX is empty"] = { "install", "PREFIX=" },
    ["choose another PREFIX"] = { "install", "PREFIX=/b" },
  } do
    local result = make { "DESTDIR=" .. stage, table.unpack(arguments) }
    lu.assertEquals(result.status, 2)
    lu.assertStrContains(result.stderr, message)
  end
  lu.assertEquals(files_in(stage), before)
end

support.main()
