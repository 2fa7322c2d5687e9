local lu = require "luaunit"
local support = require "tests.cli.support"

local GAME = [[
local world, prefab = keel.world, keel.prefab
world.component {
  name = "Loot",
  fields = { { "gold", 1 }, { "target", type = "actor" }, { "items", {} }, FIELDS },
}
prefab.define("room", { components = { Loot = { gold = GOLD } }, children = { CHILDREN } })
local scenes = require "scenes"
keel.app.on_start(function()
  if keel.app.args[1] ~= "new" then
    assert(keel.save.read("slot"):wait())
  end
  scenes[keel.app.args[1] ](world.find "hall")
  assert(keel.save.write("slot"):wait())
  keel.app.quit()
end)
]]

-- Returns a function that runs one of the scenes, between a read and a write of the same save.
local function game_with(scenes)
  local user = support.temp_dir()
  return function(scene, version, ...)
    local game = support.write_tree {
      ["mod.ini"] = "name = base\nversion = 1.0.0\n",
      ["init.lua"] = GAME:gsub("%u%u%u+", version),
      ["scenes.lua"] = "local world = keel.world\nreturn {" .. scenes .. "}",
    }
    local arguments = { "run", game, "--headless", "--fast", "--user-dir", user, ... }
    table.move({ "--", scene }, 1, 2, #arguments + 1, arguments)
    local result = support.run(arguments)
    lu.assertEquals(result.status, 0, result.stderr)
    return result
  end
end

local CHEST = "chest = { components = { Loot = {} } },"
local FIRST = { FIELDS = '{ "luck", 0 }', GOLD = "10", CHILDREN = CHEST }

function test_a_save_opens_with_the_new_base_and_the_old_overrides()
  local run = game_with [[
    new = function()
      local hall = world.spawn("room", { name = "hall" })
      hall:get("Loot").luck = 3
      hall:get("Loot").items = { "key" }
      hall:child("chest"):get("Loot").gold = 7
    end,
    changed = function(hall)
      local loot = hall:get "Loot"
      print(loot.gold, loot.items[1], hall:child "chest", #hall:children(), hall:child("lamp").name)
    end,
    back = function(hall)
      print(hall:get("Loot").luck, hall:child("chest"):get("Loot").gold, hall:child "lamp")
    end,
  ]]
  run("new", FIRST)
  local changed = run("changed", { FIELDS = "", GOLD = "99", CHILDREN = "lamp = {}" })
  lu.assertEquals(changed.stdout, "99\tkey\tnil\t1\tlamp\n")
  lu.assertStrContains(changed.stderr, "luck")
  lu.assertStrContains(changed.stderr, "chest")
  lu.assertEquals(run("back", FIRST).stdout, "3\t7\tnil\n")
end

function test_a_save_opens_without_its_mod_and_again_with_it()
  local mod = support.write_tree {
    ["mod.ini"] = "name = magic\nversion = 1.0.0\n",
    ["init.lua"] = [[
      keel.world.component {
        name = "Rune",
        fields = { { "power", 1 }, { "bound", type = "actor" } },
      }
      keel.prefab.define("tower", { children = { top = { components = { Rune = {} } } } })
      keel.prefab.patch("base:room", {
        components = { Rune = { power = 2 } },
        children = { altar = { components = { Rune = {} } } },
      })
    ]],
  }
  local run = game_with [[
    new = function()
      local hall = world.spawn("room", { name = "hall" })
      local tower = world.spawn("magic:tower", { name = "tower", position = { 9, 9 } })
      local altar, top = hall:child "altar", tower:child "top"
      hall:get("magic:Rune").power = 5
      hall:child("chest"):add("magic:Rune").bound = top
      top:get("magic:Rune").bound = altar
      altar:get("magic:Rune").bound = hall
      hall:get("Loot").target = tower
      hall:get("Loot").items = { [altar] = top }
    end,
    without = function(hall)
      print(world.count(), #hall:children(), hall:child "altar", world.find "tower")
      hall:get("Loot").gold = hall:get("Loot").gold + 1
      world.spawn {}
    end,
    with = function(hall)
      local tower, altar, loot = world.find "tower", hall:child "altar", hall:get "Loot"
      local top = tower:child "top"
      assert(hall:child("chest"):get("magic:Rune").bound == top)
      assert(top:get("magic:Rune").bound == altar)
      assert(altar:get("magic:Rune").bound == hall)
      assert(loot.target == tower and loot.items[altar] == top)
      print(world.count(), hall:get("magic:Rune").power, loot.gold, (top:position()))
    end,
  ]]
  run("new", FIRST, "--mod", mod)
  local without = run("without", FIRST)
  lu.assertEquals(without.stdout, "2\t1\tnil\tnil\n")
  lu.assertStrContains(without.stderr, "magic:tower")
  lu.assertEquals(run("without", FIRST).stdout, "3\t1\tnil\tnil\n")
  lu.assertEquals(run("with", FIRST, "--mod", mod).stdout, "7\t5\t12\t9.0\n")
end

function test_a_stored_snapshot_is_restored_in_another_run()
  local run = game_with [[
    new = function()
      local outsider = world.spawn { name = "hall" }
      local room = world.spawn "room"
      room:get("Loot").target = outsider
      room:get("Loot").items = { room:child "chest" }
      keel.storage.chunk = world.snapshot { room }
      room:destroy()
    end,
    later = function()
      local room = world.restore(keel.storage.chunk)[1]
      print(room:get("Loot").target, room:get("Loot").items[1] == room:child "chest")
    end,
  ]]
  run("new", FIRST)
  lu.assertEquals(run("later", FIRST).stdout, "nil\ttrue\n")
end

support.main()
