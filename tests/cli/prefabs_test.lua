local lu = require "luaunit"
local support = require "tests.cli.support"

local INIT = [[keel.world.component { name = "Loot", fields = { { "gold", 0 }, { "gems", 0 } } }
require "room"
room = keel.world.spawn("room", { overrides = { ["chest/Loot.gold"] = 7 } })
function show()
  local chest = room:child "chest"
  local loot = chest and chest:get "Loot"
  print("=> " .. (loot and loot.gold .. " " .. loot.gems or "no chest"))
end]]

local function room_with(gems)
  local chest = gems
    and ("chest = { components = { Loot = { gold = 1, gems = %s } } }"):format(gems)
  return ("keel.prefab.define('room', { children = { %s } }) "):format(chest or "")
end

-- Reloads each version of the prefab's file in turn, and gives what the instance held after each.
local function reload_each(versions)
  local folder = support.write_tree {
    ["mod.ini"] = "name = base\nversion = 1\n",
    ["init.lua"] = INIT,
    ["room.lua"] = room_with(1),
  }
  local typed = ""
  for _, version in ipairs(versions) do
    local step = "do local f <close> = io.open(%q, 'w'); f:write(%q) end\n:reload\nshow()\n"
    typed = typed .. step:format(folder .. "/room.lua", version)
  end
  local result, shown = support.run({ "repl", folder }, { stdin = typed }), {}
  for line in result.stdout:gmatch "=> ([^\n]*)" do
    table.insert(shown, line)
  end
  return shown, result.stderr
end

function test_a_reload_reaches_instances_only_if_it_succeeds()
  local shown, log = reload_each { room_with(2), room_with(3) .. "error 'oops'", room_with "'x'" }
  lu.assertEquals(shown, { "7 2", "7 2", "7 2" }, log)
  lu.assertStrContains(log, "its instances stay as they are")
end

function test_an_override_without_a_target_is_kept_and_reported_once()
  local shown, log = reload_each { room_with(), room_with() .. " ", room_with(4) }
  lu.assertEquals(shown, { "no chest", "no chest", "7 4" }, log)
  lu.assertEquals(select(2, log:gsub("has lost its target", "")), 1, log)
end

function test_a_reload_gives_changes_and_takes_net()
  local function version(net)
    local source = [[keel.prefab.define("room", { net = %s })
      function show() print("=> " .. select(2, keel.net.relevancy(room, keel.players.me()))) end]]
    return source:format(net)
  end
  local shown, log = reload_each {
    version "true",
    version "{ always_relevant = true }",
    version "{}",
    version "nil",
  }
  lu.assertEquals(shown, { "distance", "always_relevant", "distance", "not_replicated" }, log)
end

function test_a_reload_changes_shapes_and_solidity()
  local function version(keys)
    local source = [[keel.prefab.define("room", { %s })
      function show() print("=> " .. tostring((keel.world.raycast(-9, 0, 9, 0)))) end]]
    return source:format(keys)
  end
  local shown, log = reload_each {
    version "shape = { circle = 1 }, solid = true",
    version "shape = { box = { 8, 1 } }, solid = true",
    version "shape = { box = { 8, 1 } }",
  }
  lu.assertEquals(shown, { "-1.0", "-4.0", "nil" }, log)
end

function test_a_bad_patch_is_reported_and_spares_the_prefab()
  local result = support.run_script [[keel.prefab.define("a", { name = "good" })
    keel.prefab.patch("a", { name = "bad", children = { x = { prefab = "a" } } })
    print(keel.world.spawn("a").name)]]
  lu.assertEquals({ result.status, result.stdout }, { 1, "good\n" })
  lu.assertStrContains(result.stderr, "main.lua:2: a patch of main:a is left out")
  lu.assertStrContains(result.stderr, "main:a > main:a")
end

function test_good_patches_count_once_each_among_bad_ones()
  local result = support.run_script [[
    keel.world.component { name = "Loot", fields = { { "items", {}, type = "table" } } }
    keel.prefab.define("a", { components = { Loot = {} } })
    for index = 1, 9 do
      local is_bad = index == 1 or index == 4 or index == 5 or index == 9
      keel.prefab.patch("a", {
        append = { ["Loot.items"] = { index } },
        tags = { "Patch" .. index },
        children = { ["x" .. index] = { prefab = is_bad and "a" or nil } },
      })
    end
    local actor = keel.world.spawn "a"
    print(table.concat(actor:get("Loot").items), #actor:tags(), #actor:children())]]
  lu.assertEquals({ result.status, result.stdout }, { 1, "23678\t5\t5\n" })
end

support.main()
