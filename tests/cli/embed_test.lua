-- The libraries and keel.h as a compiler, a linker and a process see them. tests/library/ has the
-- tests of each function. `make test` sets the two variables.
local lu = require "luaunit"
local support = require "tests.cli.support"

local BUILD = support.keel:match "^(.*)/"
local SANITIZERS = os.getenv "KEEL_SANITIZERS" or ""
local SHARED = ("-L%s -lkeel -Wl,-rpath,%s"):format(
  support.quote { BUILD },
  support.quote { BUILD }
)
local STATIC = support.quote { BUILD .. "/libkeel.a" }
  .. " "
  .. assert(os.getenv "KEEL_LIBRARY_LIBS")
local STRICT = "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -Werror -Ihost/include"
local SILENT = { status = 0, stdout = "", stderr = "" }

local function shell(...)
  local result = support.run_program { "sh", "-c", table.concat({ ... }, " ") }
  lu.assertEquals({ result.status, result.stderr }, { 0, "" })
  return result.stdout
end

local function build(compiler, source, libraries)
  local program = support.temp_dir() .. "/engine"
  local lua = "$(pkg-config --cflags --libs lua5.4)"
  shell(compiler, STRICT, SANITIZERS, source, "-x none", libraries, lua, "-o", program)
  return program
end

local function sorted_matches(text, pattern)
  local matches = {}
  for match in text:gmatch(pattern) do
    table.insert(matches, match)
  end
  table.sort(matches)
  return matches
end

local function write_game(source)
  return support.write_tree { ["mod.ini"] = "name = game\nversion = 1\n", ["init.lua"] = source }
end

function test_the_libraries_export_the_functions_of_the_header_and_no_more()
  local declared =
    sorted_matches(support.read_file "host/include/keel.h", "\nKEEL_API [^(]-([%w_]+)%(")
  lu.assertTableContains(declared, "keel_step")
  for file, option in pairs { ["libkeel.a"] = "--extern-only", ["libkeel.so"] = "--dynamic" } do
    local symbols = shell("nm --defined-only", option, support.quote { BUILD .. "/" .. file })
    lu.assertEquals(sorted_matches(symbols, "%x+ %a (%S+)\n"), declared, file)
  end
end

function test_the_libraries_call_nothing_that_exits_or_prints()
  local forbidden = { "exit", "_exit", "_Exit", "quick_exit", "printf", "puts", "perror" }
  local symbols = shell("nm --undefined-only", support.quote { BUILD .. "/libkeel.a" })
  for _, name in ipairs(forbidden) do
    lu.assertNotStrContains(symbols, " U " .. name .. "\n")
  end
end

function test_the_header_compiles_alone_without_warnings()
  local source = support.write_tree { ["twice.c"] = ("#include <keel.h>\n"):rep(2) } .. "/twice.c"
  local strict_c = "-Wstrict-prototypes -Wmissing-prototypes"
  local strict_cpp = "-x c++ -Wold-style-cast -Wzero-as-null-pointer-constant"
  shell("cc -std=c99", strict_c, STRICT, "-fsyntax-only", source)
  shell("c++ -std=c++11", strict_cpp, STRICT, "-fsyntax-only", source)
  shell("c++ -std=c++20", strict_cpp, STRICT, "-fsyntax-only", source)
end

local EXAMPLE = "scripts/examples/embed/main.c"
local EXAMPLES_GAME = [[
  local engine = require "engine"
  keel.app.on_draw(function() keel.draw.rect(0, 0, 8, 8) end)
  keel.app.on_start(function()
    print(keel.loading.text())
    keel.loading.wait()
    print(keel.app.frame())
  end)
  keel.app.on_quit(function() print(keel.clock.now(), engine.triangles()) end)
]]

local function assert_plays_for_two_seconds(program)
  lu.assertEquals(
    support.run_program { program, write_game(EXAMPLES_GAME) },
    { status = 0, stdout = "Compiling shaders\n30\n2.0\t2\n", stderr = "" }
  )
end

function test_the_example_with_the_shared_library()
  local program = build("cc -std=c99", EXAMPLE, SHARED)
  assert_plays_for_two_seconds(program)
  local dungeon = support.run_program { program, "scripts/examples/dungeon" }
  lu.assertEquals({ dungeon.status, dungeon.stderr }, { 0, "" })
  local missing = support.run_program { program, "nowhere" }
  lu.assertEquals(missing.status, 1)
  lu.assertStrContains(missing.stderr, "error: nowhere did not load")
end

function test_the_example_with_the_static_library()
  local program = build("cc -std=c99", EXAMPLE, STATIC)
  lu.assertNotStrContains(shell("readelf --dynamic", program), "libkeel")
  shell("cp", support.quote { BUILD .. "/libkeel_screen.so", program:match "^(.*)/" })
  assert_plays_for_two_seconds(program)
end

function test_the_first_program_of_the_manual()
  local source = support.read_file("docs/embedding.md"):match "```c\n(.-)```"
  local folder = support.write_tree {
    ["main.c"] = source,
    ["game/mod.ini"] = "name = game\nversion = 1\n",
    ["game/init.lua"] = "keel.task.delay(1, keel.app.quit, 5)",
  }
  local program = build("cc -std=c99", folder .. "/main.c", SHARED)
  lu.assertEquals(support.run_program({ program }, { cwd = folder }).status, 5)
end

local quiet_engine

-- The process has a `report`, the path of what the engine writes once Keel has returned.
local function start_quietly(source, options, socket)
  quiet_engine = quiet_engine
    or build("c++ -std=c++11 -x c++", "tests/library/quiet_engine.c", SHARED)
  local report = support.temp_dir() .. "/report"
  local process =
    support.start_program({ quiet_engine, write_game(source), report, socket }, options)
  process.report = report
  return process
end

local function assert_outlives(process, report)
  lu.assertEquals(process:wait(), SILENT)
  lu.assertEquals(support.read_file(process.report), report)
end

function test_the_engine_outlives_each_way_to_quit()
  assert_outlives(start_quietly "os.exit(3)", "3 0.5")
  assert_outlives(start_quietly "keel.app.on_tick(function() os.exit(4, true) end)", "4 0.5")
  assert_outlives(start_quietly "keel.app.on_draw(function() os.exit(false) end)", "1 0.5")
  assert_outlives(start_quietly "keel.app.on_start(function() keel.app.quit(5) end)", "5 0.5")
  assert_outlives(
    start_quietly "keel.app.on_quit(os.exit) keel.task.delay(0, keel.app.quit)",
    "0 0.5"
  )
  assert_outlives(start_quietly "this is no Lua", "1 0.5")
end

function test_nothing_is_printed()
  local process = start_quietly [[
    print "print"
    warn "@on"
    warn "warning"
    keel.log.error "log"
    keel.app.window()
    keel.loading.add_hold("hold", { text = "progress" })
    keel.bundle.load "missing.png"
    setmetatable({}, { __gc = function() error "finalizer" end })
    keel.app.on_tick(function() error "tick" end)
    keel.task.delay(0.2, keel.app.quit)
  ]]
  assert_outlives(process, "1 0.5")
end

function test_the_engine_keeps_its_locale_and_scripts_their_decimal_point()
  local locales = support.temp_dir()
  shell("localedef -i de_DE -f CP1252", locales .. "/de")
  local source = [[
    local function check() assert(tostring(1.5) == "1.5" and tonumber "2.5" == 2.5) end
    check()
    keel.app.on_draw(check)
    keel.app.on_quit(check)
    keel.task.delay(0.1, function() check() os.setlocale() keel.app.quit() end)
  ]]
  assert_outlives(start_quietly(source, { env = { LOCPATH = locales, LC_ALL = "de" } }), "0 0,5")
end

function test_keel_attach_reaches_an_engine_that_refuses_signals()
  local socket = support.temp_dir() .. "/socket"
  local process = start_quietly("secret = 42", nil, socket)
  shell("until [ -S", socket, "]; do sleep 0.02; done")
  lu.assertEquals(support.run({ "attach", socket, "-e", "secret" }).stdout, "42\n")
  local profile = support.run { "attach", socket, "-e", ":profile 0.1" }
  lu.assertEquals(profile.status, 1, profile.stdout)
  support.run { "attach", socket, "-e", "os.exit(6)" }
  assert_outlives(process, "6 0.5")
end

function test_an_engine_without_standard_streams_serves_the_console()
  local options = { prefix = { "sh", "-c", 'exec "$@" <&- >&- 2>&-', "-" } }
  assert_outlives(start_quietly("os.exit(7)", options, support.temp_dir() .. "/socket"), "7 0.5")
end

support.main()
