-- Plays the example game with its mods, reloads, travel, saves and a client that comes and goes,
-- and checks that memory stays flat. `make soak` sets SOAK_MINUTES, for a long run with a table.
local lu = require "luaunit"
local support = require "tests.cli.support"

local MINUTES = tonumber(os.getenv "SOAK_MINUTES" or "")
-- The short run hurries away from the start, where fewer rooms are in sight, and fills its storage.
local PLAN = MINUTES and { laps = math.max(math.ceil(MINUTES * 2), 9), lap_seconds = 30 }
  or { laps = 9, lap_seconds = 1, speed = 28, rooms_remembered = 4 }
local SLACK = 1.02

local COLLECTOR = '\nkeel.messages.listen("Soak.Collect", function() collectgarbage() end)\n'
local VISITOR = [[
  keel.world.component { name = "Moss", fields = { { "age", 0 } } }
  keel.prefab.patch("dungeon:torch", { components = { Moss = {} } })
  keel.task.every(1, function() end)]]

local function copy(from, to)
  lu.assertEquals(support.run_program({ "cp", "-r", from, to }).status, 0)
end

local function plan_source(folder)
  local source = ("return { folder = %q, has_true_size = %s"):format(folder, MINUTES ~= nil)
  for key, value in pairs(PLAN) do
    source = ("%s, %s = %s"):format(source, key, value)
  end
  return source .. " }"
end

local function play()
  local folder = support.temp_dir()
  copy("scripts/examples/dungeon", folder .. "/game")
  for _, mod in ipairs { "bats", "night" } do
    copy("scripts/examples/mods/" .. mod, folder)
    local path = ("%s/%s/init.lua"):format(folder, mod)
    support.write_file(path, support.read_file(path) .. COLLECTOR)
  end
  support.write_tree({
    ["game/soak_plan.lua"] = plan_source(folder),
    ["game/tests/soak_test.lua"] = support.read_file "tests/fixtures/soak_play_test.lua",
    ["visitor/mod.ini"] = "name = visitor\nversion = 1\nside = server\n",
    ["visitor/init.lua"] = VISITOR .. COLLECTOR,
  }, folder)
  local words = { "test", "game/tests/soak_test.lua" }
  for _, mod in ipairs { "bats", "night", "visitor" } do
    table.move({ "--mod", mod }, 1, 2, #words + 1, words)
  end
  local result = support.run(words, { cwd = folder, timeout = 60 + 10 * PLAN.laps })
  local complaints = result.stderr:gsub("info: [^\n]*\n", "")
  lu.assertEquals(result.status, 0, result.stdout:sub(-1000) .. complaints)
  return result.stdout
end

local function read_series(output)
  local names, series = {}, {}
  for name, bytes in output:gmatch "memory (%S+) (%d+)" do
    if not series[name] then
      series[name] = {}
      table.insert(names, name)
    end
    table.insert(series[name], tonumber(bytes))
  end
  table.sort(names)
  return names, series
end

-- The least and the most in the first, second or third part of the laps.
local function range(samples, third)
  local first, last = #samples * (third - 1) // 3 + 1, #samples * third // 3
  return math.min(table.unpack(samples, first, last)), math.max(table.unpack(samples, first, last))
end

local function print_row(name, samples)
  local cells = {}
  for third = 1, 3 do
    local least, most = range(samples, third)
    cells[third] = ("%9.1f to %9.1f"):format(least / 1024, most / 1024)
  end
  print(("%-22s %s"):format(name, table.concat(cells, " | ")))
end

-- The first third warms up. Memory goes up and down with the rooms in sight, so it has grown if it
-- never comes back to the middle third's range.
function test_memory_stays_flat()
  local output = play()
  local names, series = read_series(output)
  local walked = tonumber(output:match "walked (%d+)")
  if MINUTES then
    print(("KiB in each third of %d laps, over %d tiles"):format(PLAN.laps, walked))
  end
  local growing = {}
  for _, name in ipairs(names) do
    lu.assertEquals(#series[name], PLAN.laps, name)
    local _, most_before = range(series[name], 2)
    local least_after = range(series[name], 3)
    if least_after > most_before * SLACK then
      table.insert(growing, ("%s: %d, then %d bytes"):format(name, most_before, least_after))
    end
    if MINUTES then
      print_row(name, series[name])
    end
  end
  lu.assertTableContains(names, "server.shared")
  lu.assertTableContains(names, "client.bats.lua")
  lu.assertTrue(walked > PLAN.laps * PLAN.lap_seconds, "the hero is stuck")
  lu.assertEquals(growing, {})
end

support.main()
