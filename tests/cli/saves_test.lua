local lu = require "luaunit"
local support = require "tests.cli.support"

local user

local function start(source, options)
  options = options or {}
  options.args = { "--user-dir", user, table.unpack(options.args or {}) }
  local names = "local save, storage, world = keel.save, keel.storage, keel.world\n"
  return support.start_script(names .. source, options)
end

local function run(source, options)
  local result = start(source, options):wait()
  lu.assertEquals(result.status, 0, result.stderr)
  return result.stdout, result.stderr
end

local function files()
  return support.run_program({ "ls", "-A", user .. "/saves" }).stdout
end

local WRITE_TWO = "for n = 1, 2 do storage.n = n; save.write 'a' end"
local READ = "assert(save.read('a'):wait()); print(storage.n)"
local NOISE = [[
  storage.noise = ("."):rep(20000):gsub(".", function() return string.char(math.random(255)) end)
]]

TestSaves = {}

function TestSaves.setUp()
  user = support.temp_dir()
end

function TestSaves.test_the_version_1_fixture_opens_whole()
  local fixture = "tests/fixtures/save_v1"
  local result = support.run { "run", fixture, "--user-dir", fixture }
  lu.assertEquals(result, { status = 0, stdout = "whole\n", stderr = "" })
end

function TestSaves.test_a_kill_at_any_moment_leaves_a_whole_save()
  for _ = 1, 4 do
    local process = start(NOISE .. [[
      storage.n = 1
      assert(save.write("a"):wait())
      assert(save.write("a"):wait())
      print "saving"
      while true do
        for _ = 1, 20 do save.write "a" end
        save.write("a"):wait()
      end
    ]])
    process:wait_for "saving"
    process:signal "KILL"
    lu.assertEquals(process:wait().status, 137)
    support.write_tree({ [(".keel-%d-0.tmp"):format(process.pid)] = "" }, user .. "/saves")
    lu.assertEquals(run("assert(save.read('a', { previous = true }):wait());" .. READ), "1\n")
  end
  run(WRITE_TWO)
  lu.assertEquals(files(), "a.sav\na.sav.bak\n")
end

function TestSaves.test_a_bad_file_changes_nothing_and_points_to_the_one_before()
  run(WRITE_TWO)
  local good = support.read_file(user .. "/saves/a.sav")
  local cases = {
    { good:sub(1, -5), "cut short" },
    { good:sub(1, -9) .. "12345678", "damaged" },
    { "", "cut short" },
  }
  for _, case in ipairs(cases) do
    support.write_file(user .. "/saves/a.sav", case[1])
    local said = run [[
      storage.n = 7
      local actor = world.spawn {}
      local ok, message = save.read("a"):wait()
      assert(not ok and storage.n == 7 and actor:is_valid() and not keel.loading.has_holds())
      print(message)
      assert(save.write("a"):wait())
      assert(save.read("a", { previous = true }):wait())
      assert(storage.n == 1)
    ]]
    lu.assertStrContains(said, case[2])
    lu.assertStrContains(said, "rename a.sav.bak to a.sav")
  end
end

function TestSaves.test_a_newer_file_is_refused()
  run(WRITE_TWO)
  local good = support.read_file(user .. "/saves/a.sav")
  support.write_file(user .. "/saves/a.sav", good:sub(1, 8) .. "\2" .. good:sub(10))
  local said = run "print(select(2, save.read('a'):wait()), storage.n)"
  lu.assertStrMatches(said, ".*a.sav is of a newer format.*\tnil\n")
end

local function crc32(bytes)
  local crc = 0xffffffff
  for index = 1, #bytes do
    crc = crc ~ bytes:byte(index)
    for _ = 1, 8 do
      crc = (crc >> 1) ~ (0xedb88320 & -(crc & 1))
    end
  end
  return crc ~ 0xffffffff
end

local function adler32(bytes)
  local low, high = 1, 0
  for index = 1, #bytes do
    low = (low + bytes:byte(index)) % 65521
    high = (high + low) % 65521
  end
  return high << 16 | low
end

-- The summary and the body of a save. gzip expands the stream before it misses its own ending.
local function unpack_save(path)
  local file = support.read_file(path)
  local size = string.unpack("<I4", file, 13)
  local stream = "\x1f\x8b\8\0\0\0\0\0\0\0" .. file:sub(36 + size + 3) .. "\0\0\0\0"
  return file:sub(37, 36 + size), support.run_program({ "gzip", "-d" }, { stdin = stream }).stdout
end

local function pack_save(summary, body)
  local packed = string.pack("<c3I2I2", "\x78\1\1", #body, #body ~ 0xffff)
  packed = packed .. body .. string.pack(">I4", adler32(body))
  local numbers = { 1, #summary, #body, #packed, crc32(summary), crc32(packed) }
  local head = "KEELSAV\x1a" .. string.pack("<I4I4I4I4I4I4", table.unpack(numbers))
  return head .. string.pack("<I4", crc32(head)) .. summary .. packed
end

function TestSaves.test_an_unknown_section_is_carried_to_the_next_save()
  run(WRITE_TWO)
  local path = user .. "/saves/a.sav"
  local summary, body = unpack_save(path)
  local later = body:gsub("storage", "weather")
  support.write_file(path, pack_save(summary, later))
  lu.assertEquals(run(READ .. "; save.write 'a'"), "nil\n")
  lu.assertStrContains(select(2, unpack_save(path)), later:match "weather.*")
end

local MAP = "local map = keel.tilemap.new { name = 'm', size = 1 }\n"
local WRITE_TILES = MAP .. "map:fill(-70, 0, 70, 1, 300); save.write 'a'"
local READ_TILES = MAP
  .. [[
    map:set(500, 0, 9)
    local is_read = save.read("a"):wait()
    print(is_read, map:get(-70, 0), map:get(70, 1), map:get(500, 0))
  ]]

function TestSaves.test_tiles_are_replaced_by_a_read_and_kept_for_a_map_that_is_not_defined()
  run(WRITE_TILES)
  lu.assertEquals(run(READ_TILES), "true\t300\t300\t0\n")
  lu.assertEquals(run(READ .. "; print(keel.tilemap.find 'm'); save.write 'a'"), "nil\nnil\n")
  lu.assertEquals(run(READ .. ";" .. MAP .. "print(map:get(70, 1))"), "nil\n300\n")
  run "save.write 'a'"
  lu.assertEquals(run(READ_TILES), "true\t0\t0\t0\n")
end

function TestSaves.test_tiles_stay_if_their_section_is_missing_or_damaged()
  run(WRITE_TILES)
  local path = user .. "/saves/a.sav"
  local summary, body = unpack_save(path)
  support.write_file(path, pack_save(summary, (body:gsub("tilemaps", "whatever"))))
  lu.assertEquals(run(READ_TILES), "true\t0\t0\t9\n")
  local last_chunk_twice = body:gsub("(:m\1)\x11(\1\x10)", "%1\x10%2")
  support.write_file(path, pack_save(summary, last_chunk_twice))
  lu.assertEquals(run(READ_TILES), "nil\t0\t0\t9\n")
end

function TestSaves.test_any_byte_changed_under_good_checksums_is_read_or_changes_nothing()
  run [[
    storage.hero = world.spawn { name = "hero" }
    storage.hero:attach(world.state())
    keel.players.me():possess(storage.hero)
    save.write "a"
  ]]
  local summary, body = unpack_save(user .. "/saves/a.sav")
  for index = 1, #body do
    local changed = body:sub(1, index - 1) .. string.char(body:byte(index) ~ 1 << index % 3)
    local file <close> = assert(io.open(("%s/saves/%d.sav"):format(user, index), "wb"))
    file:write(pack_save(summary, changed .. body:sub(index + 1)))
  end
  local said = run(
    [[
      local refused = 0
      for _, info in ipairs(save.list()) do
        local mark = world.spawn {}
        storage.mark = mark
        local count = world.count()
        if not save.read(info.slot):wait() then
          assert(storage.mark == mark and mark:is_valid() and world.count() == count)
          refused = refused + 1
        end
      end
      print(refused)
    ]],
    { args = { "--fast" } }
  )
  lu.assertTrue(tonumber(said) > 20)
end

function TestSaves.test_a_full_disk_changes_nothing()
  run(WRITE_TWO)
  local said, logged = run(NOISE .. "print(save.write('a'):wait())", {
    prefix = { "sh", "-c", 'ulimit -f 8; exec "$@"', "-" },
  })
  lu.assertStrMatches(said, "nil\tcannot save: cannot write .*a.sav: file too large\n")
  lu.assertStrContains(logged, "cannot save")
  lu.assertEquals(files(), "a.sav\na.sav.bak\n")
  local previous = "save.read('a', { previous = true }):wait(); print(storage.n);"
  lu.assertEquals(run(previous .. READ), "1\n2\n")
end

local GAME = {
  ["mod.ini"] = "name = game\nversion = 2.0.0\n",
  ["init.lua"] = [[
    keel.app.on_start(function()
      keel.save.read("a"):wait()
      keel.messages.send("Play", keel.app.args[1])
      assert(keel.save.write("a"):wait())
    end)
  ]],
}

local MOD = {
  ["mod.ini"] = "name = pets\nversion = 1.5.0\n",
  ["init.lua"] = [[
    local storage = keel.storage
    for _, name in ipairs { "write", "read", "list", "remove" } do
      assert(select(2, pcall(keel.save[name], "a")):find "a mod cannot")
    end
    keel.save.on_read(function(version)
      print(version, storage.visits, storage.cat and storage.cat.name)
    end)
    keel.messages.listen("Play", function(how)
      storage.cat = storage.cat or keel.world.spawn { name = "Tom" }
      storage.visits = (storage.visits or 0) + 1
      storage.trick = how == "badly" and print or nil
    end)
  ]],
}

function TestSaves.test_a_mods_storage_outlives_its_absence_and_its_mistakes()
  local game, mod = support.write_tree(GAME), support.write_tree(MOD)
  local function play(...)
    local result = support.run { "run", game, "--user-dir", user, ... }
    lu.assertEquals(result.status, 0, result.stderr)
    return result.stdout, result.stderr
  end
  play()
  lu.assertEquals(play("--mod", mod), "nil\tnil\tnil\n")
  play()
  local said, logged = play("--mod", mod, "--", "badly")
  lu.assertEquals(said, "1.5.0\t1\tTom\n")
  lu.assertStrMatches(logged, ".*'trick' of keel.storage.*last good storage.*")
  lu.assertEquals(play("--mod", mod), "1.5.0\t1\tTom\n")
end

function TestSaves.test_a_level_and_storage_survive_a_hot_reload()
  local game = support.write_tree {
    ["mod.ini"] = GAME["mod.ini"],
    ["init.lua"] = [[
      keel.prefab.define("cave", {})
      keel.world.level("cave", { prefab = "cave", assets = { "mod.ini" } })
      keel.storage.runs = (keel.storage.runs or 0) + 1
      keel.task.spawn(function()
        if keel.storage.runs == 1 then
          assert(keel.world.travel("cave"):wait())
          print "arrived"
          return
        end
        keel.task.wait()
        print(keel.world.current_level(), keel.world.count(), keel.bundle.stats().count)
        print(keel.world.travel("cave"):wait())
        keel.app.quit()
      end)
    ]],
  }
  local process = support.start { "run", game, "--watch" }
  process:wait_for "arrived"
  support.write_file(game .. "/init.lua", support.read_file(game .. "/init.lua") .. "\n")
  lu.assertEquals(process:wait().stdout, "arrived\ngame:cave\t1\t1\ntrue\n")
end

support.main()
