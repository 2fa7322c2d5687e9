local lu = require "luaunit"
local support = require "tests.cli.support"

local MANIFEST = "name = subject\nversion = 1.0\n"

local function run_mod(source, flags)
  local mod = support.write_tree { ["mod.ini"] = MANIFEST, ["init.lua"] = source }
  return support.run_script("", { args = { "--mod", mod, table.unpack(flags or {}) } })
end

local function assert_prints(source, expected)
  lu.assertEquals(run_mod(source), { status = 0, stdout = expected, stderr = "" })
end

function test_results_and_errors_are_those_of_plain_lua()
  local cases = support.read_file "tests/cli/library_cases.lua"
  local source = ("assert(load(%q, '=cases'))()"):format(cases)
  local expected = support.run_program({ "lua5.4", "-" }, { stdin = source })
  lu.assertEquals(expected.stderr, "")
  local actual = run_mod(source)
  lu.assertEquals(actual.stderr, "")
  local next_line = actual.stdout:gmatch "[^\n]+"
  for line in expected.stdout:gmatch "[^\n]+" do
    lu.assertEquals(next_line(), line)
  end
  lu.assertNil(next_line())
end

function test_a_mod_has_exactly_the_kept_names()
  assert_prints(
    [[
      for _, library in ipairs { _G, os, debug, package, debug.getinfo(1) } do
        local names = {}
        for name in pairs(library) do names[#names + 1] = name end
        table.sort(names)
        print(table.concat(names, " "))
      end
      print(("").dump, math.atan2(0, 1), require "os" == os, require "package" == package)
    ]],
    "_G _VERSION assert collectgarbage coroutine debug error getmetatable ipairs keel load math "
      .. "next os package pairs pcall print rawequal rawget rawlen rawset require select "
      .. "setmetatable string table tonumber tostring type utf8 warn xpcall\n"
      .. "clock date difftime time\ngetinfo traceback\nloaded preload\n"
      .. "currentline lastlinedefined linedefined short_src source what\nnil\t0.0\ttrue\ttrue\n"
  )
end

function test_require_reaches_preload_but_not_the_system()
  assert_prints(
    [[
      package.preload.own = function(name) return name end
      package.path, package.searchers = "/usr/share/lua/5.4/?.lua", { error }
      print((require "own"), (pcall(require, "luaunit")), (pcall(require, "io")))
    ]],
    "own\tfalse\tfalse\n"
  )
end

function test_bytecode_finalizers_and_retuning_are_refused()
  local result = run_mod(([[
    print(load(%q, "dumped", "bt"))
    print(pcall(setmetatable, {}, { __gc = false }))
    print(pcall(collectgarbage, "stop"))
  ]]):format(string.dump(load "")))
  lu.assertStrContains(result.stdout, "attempt to load a binary chunk")
  lu.assertStrContains(result.stdout, "a mod cannot use __gc")
  lu.assertStrContains(result.stdout, "a mod cannot stop or retune the collector")
end

function test_a_collection_in_steps_is_a_full_one()
  assert_prints(
    [[
      local weak, left = setmetatable({}, { __mode = "v" }), 0
      for steps = 1, 20 do
        local held = {}
        weak[1] = held
        for _ = 1, steps do collectgarbage "step" end
        held = nil
        collectgarbage()
        left = left + #weak
      end
      print(left, collectgarbage("step", 1 << 30), (""):rep(math.maxinteger))
    ]],
    "0\ttrue\t\n"
  )
end

function test_long_calls_are_cut_short_at_their_line()
  local prelude = "local function long(n) return setmetatable({}, { __index = rawlen, "
    .. "__newindex = rawequal, __len = function() return n end }) end\n"
  for _, call in ipairs {
    [[("x" .. (" "):rep(1e6) .. "x"):match "^%s*(.-)%s*$"]],
    [[("a"):rep(1e7):find(("a"):rep(1e6) .. "b", 1, true)]],
    [[("a"):rep(50):gsub(("a?"):rep(50) .. "b", "")]],
    [[("("):rep(1e6):gmatch "%b()"()]],
    [[table.move({}, 1, 1 << 60, 2)]],
    [[table.insert(long(1 << 60), 1, 1)]],
    [[table.remove(long(1 << 60), 1)]],
    [[table.sort(long(1 << 30))]],
    [[load(collectgarbage)]],
  } do
    local source = prelude .. "keel.task.delay(0, function() " .. call .. " print 'ended' end)"
    local result = run_mod(source, { "--cpu-limit", "50" })
    lu.assertStrContains(result.stderr, "init.lua:2:", false, call)
    lu.assertStrContains(result.stderr, "CPU", false, call)
    lu.assertEquals(result.stdout, "", call)
  end
end

support.main()
