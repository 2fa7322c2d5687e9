local lu = require "luaunit"
local support = require "tests.cli.support"
local wire = require "tests.cli.wire"

local Game = {}
Game.__index = Game

-- Starts the package `harbour` with a console. `files` go beside its init.lua.
local function start(source, files, ...)
  local folder = support.write_tree(files or {})
  support.write_tree(
    { ["mod.ini"] = "name = harbour\nversion = 1\n", ["init.lua"] = source },
    folder
  )
  local socket = support.temp_dir() .. "/s"
  local process = support.start { "run", folder, "--console=" .. socket, ... }
  process:wait_for(socket)
  return setmetatable({ folder = folder, socket = socket, process = process }, Game)
end

function Game:attach(input, ...)
  return support.start({ "attach", self.socket, ... }, { stdin = input })
end

-- Pipes lines that all succeed, and gives what they show.
function Game:say(input, ...)
  local result = self:attach(input, ...):wait()
  lu.assertEquals({ result.status, result.stderr }, { 0, "" })
  return result.stdout
end

function Game:refuse(code)
  local result = self:attach("", "-e", code):wait()
  lu.assertEquals(result.status, 1, result.stdout)
  return result.stderr
end

-- Each pair is a statement and what it shows, if anything. One connection runs them all.
function Game:check(pairs_of_lines, ...)
  local input, expected = {}, {}
  for _, pair in ipairs(pairs_of_lines) do
    table.insert(input, pair[1] .. "\n")
    table.insert(expected, pair[2] and pair[2] .. "\n" or "")
  end
  lu.assertEquals(self:say(table.concat(input), ...), table.concat(expected))
end

-- The game must still be running, and must not have failed.
function Game:finish()
  self:attach("app.quit()"):wait()
  local result = self.process:wait()
  lu.assertEquals(result.status, 0, result.stderr)
  return result
end

function test_locals_last_for_the_connection()
  local game = start "hp = 7"
  game:check {
    { "hp + 1, nil, 'x'", '8, nil, "x"' },
    { "_ * 2", "16" },
    { "_ = 4 return _, rawget(_G, '_')", "4, nil" },
    { "1 +\n2", "3" },
    { "local a, b = 1, 2 -- local c" },
    { "local function bump()\n  local inner = 5\n  a = a + 1\nend" },
    { "bump()" },
    { "a, b, inner", "2, 2, nil" },
    { "a = 10 bump() return a", "11" },
    { "local a = a + 1" },
    { "bump() return a", "12" },
    { "local k <const>, s = 5, [[ local t ]] return 'local \\' end'", '"local \' end"' },
    { "k, s", '5, " local t "' },
    { "local h <close> = loading.add_hold 'x'" },
    { "h:is_valid()", "false" },
    { "made = task.wait(0.05) > 0" },
  }
  game:check { { "a, made, rawget(_G, 'grid'), grid == keel.grid", "nil, true, nil, true" } }
  lu.assertStrContains(game:refuse "local k <const> = 1; k = 2", "const variable 'k'")
  game:finish()
end

function test_a_game_may_do_anything_to_its_globals()
  local game = start [[
    grid = "mine"
    for name in pairs(string) do string[name] = nil end
    debug, io, table, load, pcall, type, print = nil
    setmetatable(_G, { __index = function(_, name) error("no global " .. name, 2) end })
    keel = nil
  ]]
  game:check {
    { "local t = { grid, tags.matches('A.B', 'A') }" },
    { "t", '{ "mine", true }' },
    { "print(('').find)", "nil" },
  }
  lu.assertStrContains(game:refuse "missing", "no global missing")
  game:finish()
end

function test_print_reaches_the_client_that_ran_it()
  local game = start 'function greet() print "hello" end'
  game:check {
    { "greet()", "hello" },
    { "task.delay(0, print, 'later') task.wait(0.05)", "later" },
    { "local _ = messages.listen('Ping', function() print 'orphan' end)" },
  }
  game:check { { "task.defer(messages.send, 'Ping'):wait()" } }
  lu.assertEquals(game:finish().stdout, "orphan\n")
end

function test_errors_go_to_the_client_and_spare_the_game()
  local game = start 'function fail()\n  error "boom"\nend'
  local report = game:refuse "fail()"
  lu.assertStrContains(report, "harbour:init.lua:2: boom")
  lu.assertStrContains(report, "prompt:1: in the statement")
  lu.assertNotStrContains(report, "keel:console")
  lu.assertStrContains(game:refuse "error { code = 5 }", "{ code = 5 }")
  lu.assertStrContains(game:refuse "x = = 1", "prompt:1: unexpected symbol")
  lu.assertStrContains(game:refuse "local function f() return f() + 1 end f()", "stack overflow")
  game:say "task.spawn(fail)\ntask.delay(0, function() error 'late' end):wait()"
  lu.assertStrContains(game:finish().stderr, "prompt:1: late")
end

function test_the_games_own_error_still_fails_it()
  local game = start "keel.task.spawn(function() keel.task.wait() error 'mine' end)"
  game.process:wait_for "mine"
  game:attach("app.quit()"):wait()
  lu.assertEquals(game.process:wait().status, 1)
end

function test_leaving_ends_the_statement()
  local game = start ""
  for _, endless in ipairs {
    "while true do pcall(function() while true do end end) end",
    "task.wait(1e6)",
  } do
    local client =
      game:attach("", "-e", "local h <close> = loading.add_hold 'x' print 'go' " .. endless)
    client:wait_for "go"
    client:signal "KILL"
    client:wait()
    game:check { { "loading.wait()" }, { ":tasks", "no tasks" } }
  end
  lu.assertNotStrContains(game:finish().stderr, "error")
end

function test_interrupt_stops_running_and_waiting_code()
  local game = start "function spin(say)\n  say 'go' while true do end\nend"
  local client = wire.join(game.socket)
  client:evaluate "local kept = 1"
  local reports = {
    ["spin(print)"] = "harbour:init.lua:2: interrupted.*prompt:1[^\n]*",
    ["print 'go' task.wait(1e6)"] = ".*interrupted.*",
    ["task.wait() task.spawn(spin, print)"] = ".*interrupted.*",
  }
  for code, report in pairs(reports) do
    client:send("evaluate", code)
    lu.assertEquals(client:receive().text, "go\n")
    client:send "interrupt"
    lu.assertStrMatches(client:answer().text, report)
  end
  for _, command in ipairs { ":profile 100", ":profile 100", ":step 100000" } do
    client:send("evaluate", command)
    client:send "interrupt"
    lu.assertEquals(client:answer().text, "interrupted")
  end
  lu.assertEquals(client:evaluate("kept").text, "1")
  lu.assertEquals(client:evaluate("if kept then").kind, "incomplete")
  lu.assertEquals(client:evaluate("kept +").kind, "incomplete")
  lu.assertEquals(client:evaluate(":quit").kind, "goodbye")
  client:close()
  game:finish()
end

function test_only_interactive_clients_hear_the_log()
  local game = start ""
  for wishes, heard in pairs { [0] = "", [wire.INTERACTIVE] = "warning: [harbour] low\n" } do
    local client = wire.join(game.socket, wishes)
    lu.assertEquals(select(2, client:evaluate "log.warn 'low'"), heard)
    client:close()
  end
  game:finish()
end

function test_completion_calls_nothing()
  local game = start [[
    local Ship = { speed = 1, sail = print, sink = print }
    ships = { setmetatable({ sails = 2 }, { __index = Ship }) }
    trap = setmetatable({}, { __index = function() called = true end })
    local fields = { { "items", { rope = 1 }, type = "table" } }
    Bag = keel.structs.define { name = "Bag", fields = fields }
  ]]
  local client = wire.join(game.socket)
  client:evaluate "local shore, hold, bag = 'x', loading.add_hold 'x', Bag {}"
  local expected = {
    ["x = sh"] = "x = |ships shore",
    ["gri"] = "|grid",
    ["whi"] = "|while",
    ["f(grid.cell_c"] = "f(grid.|cell_center",
    ["keel.loa"] = "keel.|loading",
    ["keel.task.real.w"] = "keel.task.real.|wait",
    ["ships[1].s"] = "ships[1].|sail sails sink speed",
    ["ships[1]:s"] = "ships[1]:|sail sink",
    ["'a' ..sho"] = "'a' ..|shore",
    ["shore:up"] = "shore:|upper",
    ["hold:set_"] = "hold:|set_progress set_text",
    ["hold.i"] = "hold.|id invalidate is_valid",
    ["bag.items.r"] = "bag.items.|rope",
    ["trap.a.b"] = "trap.a.|",
    ["f().b"] = "f().|",
    [":re"] = ":|release relevancy reload resume",
    [":in h"] = ":in |harbour",
    [":help Hold:set_p"] = ":help |Hold:set_progress",
    [":watch ships[1].sp"] = ":watch ships[1].|speed",
  }
  for text, offer in pairs(expected) do
    client:send("complete", text)
    local frame = client:answer()
    local names = frame.text:gsub("\n$", ""):gsub("\n", " ")
    lu.assertEquals(text:sub(1, frame.number) .. "|" .. names, offer)
  end
  lu.assertEquals(client:evaluate("called").text, "nil")
  client:close()
  game:finish()
end

function test_a_coroutine_outlives_the_limit_on_the_watch_that_made_it()
  local game = start [[
    function make()
      long = long or coroutine.wrap(function() for _ = 1, 3e6 do end return "done" end)
    end
  ]]
  game:check { { ":watch make()", "[watch 1] make() = " }, { "long()", '"done"' } }
  game:finish()
end

function test_values_are_readable()
  local game = start "\nfunction f() end"
  game:check {
    {
      "{ 1, 2.5, b = {}, a = 'x', ['end'] = 0, [9] = true }",
      '{ 1, 2.5, [9] = true, a = "x", b = {}, ["end"] = 0 }',
    },
    { [["a\n\"\27\255é"]], [["a\n\"\x1B\xFFé"]] },
    { "0.1 + 0.2, 1 / 0, 0 / 0, 3.0", "0.30000000000000004, inf, nan, 3.0" },
    { "f, next", "<function harbour:init.lua:2>, <function>" },
    { "local t, s = {}, {} t.t, t.a, t.b = t, s, s return t", "{ a = {}, b = {}, t = <cycle> }" },
    { "{ a = { ('x'):rep(70) }, b = 1 }", '{\n  a = { "' .. ("x"):rep(70) .. '" },\n  b = 1,\n}' },
    {
      "local Bag = structs.define { name = 'Bag', "
        .. "fields = { { 'z', 1 }, { 'a', {}, type = 'table' } } }",
    },
    { "Bag { a = { 1, k = 2 } }", "harbour:Bag { z = 1, a = { 1, k = 2 } }" },
    { "handle.invalid", "<handle 0 (invalid)>" },
    {
      "setmetatable({}, { __show = function() return 'Door', { open = true } end })",
      "Door { open = true }",
    },
    { "setmetatable({}, { __tostring = function() return '(1, 2)' end })", "(1, 2)" },
  }
  for _, body in ipairs {
    "error 'no'",
    "while true do pcall(error) end",
    "task.wait()",
    "coroutine.yield()",
    "return 5",
  } do
    local code = "local function f() %s end return setmetatable({ 1 }, "
      .. "{ __tostring = f, __show = f, __index = f, __pairs = f, __len = f, __eq = f })"
    game:check { { code:format(body), "{ 1 }" } }
  end
  game:finish()
end

function test_huge_results_are_cut()
  local game = start [[
    list, map, wide = {}, {}, {}
    for i = 1, 1e6 do list[i], map[-i] = i, i end
    for _ = 1, 60 do wide = { wide, wide, wide } end
  ]]
  local shown = game:say "list\nmap\nwide\n('x'):rep(1e7)"
  lu.assertEquals(select(2, shown:gsub("%.%.%. 999900 more", "")), 2)
  lu.assertStrContains(shown, '"... (10000000 bytes)')
  lu.assertTrue(#shown < 50000)
  lu.assertStrContains(game:say("list", "--json"), ',99999,"... 900001 more"]')
  game:finish()
end

function test_json_holds_any_result()
  local game = start ""
  game:check({
    { "local t = { 1, 'a' }", "null" },
    { "t, nil", '[[1,"a"],null]' },
    { "t.t = t return t", '{"1":1,"2":"a","t":"<cycle>"}' },
    { "{ 0 / 0, -1 / 0, 1e100, next, false }", '["nan","-inf",1e+100,"<function>",false]' },
    { "'\\255\\0'", '"\\ufffd\\u0000"' },
    { ":holds", "[]" },
    { ":watch", '"no watches"' },
  }, "--json")
  game:finish()
end

function test_help_comes_from_the_annotations()
  local game = start ""
  lu.assertStrContains(game:say ":help", ":release ID")
  lu.assertStrContains(game:say ":help grid", "  grid.cell_center  ")
  lu.assertStrContains(game:say ":help keel.grid.cell", "grid.cell(x, y, size) -> cx: integer")
  lu.assertStrContains(game:say ":help Hold:set_progress", "Hold:set_progress(")
  lu.assertStrContains(game:say ":help Hold:release", "Harmless when repeated")
  lu.assertStrContains(game:refuse ":help grid.cel", "did you mean 'grid.cell'?")
  lu.assertStrContains(game:refuse ":hlods", "did you mean ':holds'?")
  lu.assertStrContains(game:refuse ":release", "write :release ID")
  lu.assertStrContains(game:refuse ":release 999999", "nothing has the id 999999")
  game:finish()
end

function test_step_runs_exact_frames()
  local game =
    start "steps = 0 keel.app.on_tick(function(dt) steps = steps + (dt > 0 and 1 or 0) end)"
  local shown = game:say ":pause\nsteps = 0\n:step 3\n:step\ntask.real.wait(0.05) return steps"
  lu.assertStrMatches(shown, "paused at frame .*\n4\n")
  game:check { { ":resume" }, { "task.wait(0.05) return steps", "7" } }
  game:finish()
end

function test_watches_print_changes()
  local game = start "hp = 1"
  local wait = " task.wait(0.1)"
  game:check {
    { ":watch hp", "[watch 1] hp = 1" },
    { "hp = { 2 }" .. wait, "[watch 1] hp = { 2 }" },
    { "hp[1] = 3" .. wait, "[watch 1] hp = { 3 }" },
    { ":unwatch 1" },
    { "hp = 4" .. wait },
    {
      ":watch (function() while true do end end)()",
      "[watch 1] (function() while true do end end)() = error: it takes too long",
    },
  }
  game:finish()
end

function test_in_picks_a_package()
  local mod =
    support.write_tree { ["mod.ini"] = "name = raid\nversion = 1", ["init.lua"] = "who = 'mod'" }
  local game = start("who = 'game'", {}, "--mod", mod)
  game:check { { ":in raid" }, { "who", '"mod"' }, { ":in" }, { "who", '"game"' } }
  lu.assertStrContains(game:refuse ":in riad", "did you mean 'raid'?")
  game:finish()
end

function test_listings()
  local game = start(
    [[
    keel.settings.define { name = "Sound", fields = { { "volume", 3 } } }
    keel.bundle.load { "a.txt", "b.txt" }
    keel.task.spawn(keel.task.wait, 500)
    keel.task.every(900, print)
  ]],
    { ["a.txt"] = "a" }
  )
  lu.assertStrMatches(
    game:say "task.wait(0.1)\n:bundles",
    ".*100%% +2 +1 +harbour:init.lua:2 +a.txt\n"
  )
  lu.assertStrMatches(game:say ":tasks", ".*time, 49%d%.%d%d s left\n.*its next call, 89.*")
  lu.assertStrContains(game:say ":settings", "volume")
  lu.assertStrContains(game:refuse ":settings Nowhere", "Nowhere")
  game:finish()
end

function test_reload_reports_its_outcome()
  local game = start "function answer() return 1 end"
  support.write_file(game.folder .. "/init.lua", "function answer() return 2 end")
  game:check { { ":reload", "reloaded 1 script" }, { "answer()", "2" } }
  support.write_file(game.folder .. "/init.lua", "function answer(")
  lu.assertStrContains(game:refuse ":reload harbour", "harbour:init.lua:1:")
  game:check { { "answer()", "2" } }
  game:finish()
end

function test_profile_finds_the_hot_line()
  local game = start "keel.app.on_tick(function()\n  for _ = 1, 2e6 do end\nend)"
  lu.assertStrMatches(game:say ":profile 0.3", ".*LINE\n[^\n]*harbour:init.lua:2\n.*")
  game:finish()
end

function test_the_manuals_transcript()
  local source, transcript = support
    .read_file("docs/console.md")
    :match "screen stuck%?.-```text\n(.-)```.-```console\n(.-)```"
  local input = {}
  local expected = transcript:gsub("harbour> ([^\n]*\n)", function(line)
    table.insert(input, line)
    return ""
  end)
  local function without_ages(text)
    return (text:gsub("%d+%.%d s", "AGE"):gsub(" +", " "))
  end
  local game = start(source)
  lu.assertEquals(without_ages(game:say(table.concat(input))), without_ages(expected))
  game:finish()
end

function test_relevancy_is_explained_for_each_player()
  local server = start(
    [[
      keel.world.spawn { name = "near", net = {} }
      keel.world.spawn { name = "far", position = { 900, 0 }, net = {} }
      keel.world.spawn { name = "plain" }
    ]],
    {},
    "--headless",
    "--listen=0"
  )
  lu.assertEquals(server:say ":relevancy", "no clients\n")
  local port = server.process:stderr():match "127%.0%.0%.1:(%d+)"
  local client = start("", {}, "--headless", "--connect=" .. port, "--player-name=ann")
  client:say "while not players.me() or loading.has_holds() do task.wait(0.01) end"
  lu.assertStrMatches(server:say ":relevancy near", ".*\nann +yes +distance +current +.* s ago\n")
  lu.assertStrMatches(server:say ":relevancy far", ".*\nann +no +distance +absent +%-\n")
  lu.assertStrContains(server:say(":relevancy far", "--json"), '"relevant":false')
  lu.assertStrMatches(server:say ":relevancy", ".*\nann +%d+ of %d+ .*")
  lu.assertStrMatches(
    server:say ":relevancy ann",
    "ACTOR [^\n]*\n%d+ near +yes +distance +current [^\n]*\n%d+ far +no +distance +absent +%-\n"
  )
  lu.assertStrContains(server:refuse ":relevancy plain", "is not replicated")
  lu.assertStrContains(client:refuse ":relevancy", "the server decides")
  client:finish()
  server:finish()
end

function test_actors_are_listed_and_inspected()
  local game = start [[
    keel.world.component { name = "Loot", fields = { { "gold", 1 } } }
    keel.prefab.define("room", { children = { chest = { components = { Loot = {} } }, door = {} } })
    room = keel.world.spawn("room", {
      name = "hall", position = { 3, 4 }, tags = { "Lit" },
      active = { "chest" }, overrides = { ["chest/Loot.gold"] = 7 },
    })]]
  lu.assertEquals(
    game:say ":actors hall/*",
    "ID  NAME                  PREFAB  POSITION  COMPONENTS    TAGS\n"
      .. "2   hall/chest            -       3, 4      harbour:Loot  -\n"
      .. "3   hall/door (inactive)  -       3, 4      -             -\n"
  )
  local hall = game:say ":inspect hall"
  for _, part in ipairs { 'actor 1 "hall"', "harbour:room", "Lit", "chest (door)", "= 7" } do
    lu.assertStrContains(hall, part)
  end
  lu.assertEquals(game:say ":inspect room", hall)
  lu.assertStrContains(game:say ":inspect 2", "harbour:Loot { gold = 7 }")
  lu.assertStrContains(game:say(":inspect hall/chest", "--json"), '"fields":{"gold":7}')
  lu.assertStrContains(game:refuse ":inspect nobody", ":actors lists them")
  game:finish()
end

support.main()
