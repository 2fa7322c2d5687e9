local lu = require "luaunit"
local support = require "tests.cli.support"
local zips = require "tests.cli.zips"

local MANIFEST = "name = game\nversion = 1.0\n"
local SHOW_FILES = [[
for _, path in ipairs(keel.files.list "**.txt") do
  local bytes, message = keel.files.read(path)
  print(path .. "=" .. (bytes or message:gsub(".*game%.zip/", "")))
end
]]

local CAP_MIB = 256

-- No package, however bad, may take long or need much memory. A sanitizer reserves far more
-- address space than it uses, and so enforces the cap itself.
local function run_capped(path)
  local options = { timeout = 10 }
  if support.keel:find "/release/" then
    options.prefix = { "sh", "-c", ('ulimit -v %d; exec "$@"'):format(CAP_MIB * 1024), "-" }
  else
    local limits = ":hard_rss_limit_mb=%d:max_allocation_size_mb=%d"
    options.env = {
      ASAN_OPTIONS = (os.getenv "ASAN_OPTIONS" or "") .. limits:format(CAP_MIB, CAP_MIB),
    }
  end
  return support.run({ "run", path }, options)
end

local function run_zip(bytes)
  return run_capped(support.write_tree { ["game.zip"] = bytes } .. "/game.zip")
end

-- A manifest and a script that shows every text file, under `prefix`, and then the entries.
local function game(entries, prefix)
  prefix = prefix or ""
  return {
    { prefix .. "mod.ini", MANIFEST },
    { prefix .. "init.lua", SHOW_FILES },
    table.unpack(entries),
  }
end

local function run_entries(entries)
  return run_zip(zips.build(game(entries)))
end

local function game_folder(tree)
  return support.write_tree(
    tree,
    support.write_tree { ["mod.ini"] = MANIFEST, ["init.lua"] = SHOW_FILES }
  )
end

local function shell(folder, command)
  local result = support.run_program({ "sh", "-ec", command }, { cwd = folder })
  lu.assertEquals(result.status, 0, result.stderr)
end

local function assert_prints(result, stdout)
  lu.assertEquals(result, { status = 0, stdout = stdout, stderr = "" })
end

local function assert_refused(result, words)
  lu.assertStrContains(result.stderr, words)
  lu.assertEquals({ result.status, result.stdout }, { 1, "" })
end

function test_a_folder_and_its_zips_behave_the_same()
  local long = ("long "):rep(2000)
  local folder = game_folder { ["a/b.txt"] = long, ["é.txt"] = "", [".hidden.txt"] = "no" }
  shell(folder, "ln -s a c; ln -s ../c/b.txt a/d.txt")
  local expected = ("a/b.txt=?\na/d.txt=?\nc/b.txt=?\nc/d.txt=?\né.txt=\n"):gsub("?", long)
  assert_prints(support.run { "run", folder }, expected)
  assert_prints(support.run { "run", folder .. "/" }, expected)
  for _, flags in ipairs { {}, { "-0" }, { "-D" }, { "-y" }, { "-fz" }, { "-fd" } } do
    assert_prints(support.run { "run", support.zip(folder, flags) }, expected)
  end
  local piped = support.temp_dir() .. "/piped.zip"
  shell(folder, "zip -qr - . | cat >" .. piped)
  assert_prints(support.run { "run", piped }, expected)
end

function test_wrapping_folders_and_either_slash()
  for _, prefix in ipairs { "thing-main/", "My Mod 1.0\\", "./", ".\\x\\", "./x//", ".dotted/" } do
    local entries = game({ { prefix }, { prefix .. "a\\" }, { prefix .. "a\\b.txt", "B" } }, prefix)
    assert_prints(run_zip(zips.build(entries)), "a/b.txt=B\n")
  end
end

function test_macos_litter_is_left_out()
  local litter = {
    { "__MACOSX/x/._a.txt", "no" },
    { ".DS_Store", "no" },
    { "x/._a.txt", "no" },
    { "x/Icon\r" },
    { "x/a.txt", "A" },
  }
  assert_prints(run_zip(zips.build(game(litter, "x/"))), "a.txt=A\n")
end

function test_zip64_descriptors_and_comments()
  local entries = game { { "a.txt", "A", method = 0 }, { "b.txt", "B" }, { "c.txt", packed = "" } }
  for _, options in ipairs { { zip64 = true }, { descriptors = true }, { comment = "Enjoy!" } } do
    assert_prints(run_zip(zips.build(entries, options)), "a.txt=A\nb.txt=B\nc.txt=\n")
  end
end

function test_names_in_any_encoding_read_as_composed_utf8()
  local entries = {
    { "cp437 \x82.txt", "1" },
    { "decomposed e\u{301}.txt", "2", flags = zips.UTF8 },
    { "unflagged é.txt", "3" },
  }
  assert_prints(run_entries(entries), "cp437 é.txt=1\ndecomposed é.txt=2\nunflagged é.txt=3\n")
end

function test_scripts_as_people_save_them_and_name_them()
  local folder = support.write_tree {
    ["Mod.INI"] = "\u{feff}Name = game\r\nVersion = 1.0\r\n",
    ["init.lua"] = '\u{feff}#!/usr/bin/env keel\r\nprint((require "lib.util"))\r\n'
      .. 'keel.files.read "lib/util.lua"\r\n',
    ["Lib/Util.lua"] = '\u{feff}return debug.getinfo(1, "l").currentline\r\n',
  }
  for _, path in ipairs { folder, support.zip(folder) } do
    local result = support.run { "run", path }
    lu.assertEquals({ result.status, result.stdout }, { 0, "1\n" }, result.stderr)
    lu.assertEquals(select(2, result.stderr:gsub("is spelt 'Lib/Util.lua'", "")), 1)
  end
end

function test_each_refusal_names_its_entry()
  local cases = {
    { "game.zip: the path 'a/../../b' has '..' in it", { "a/../../b" } },
    { "the path '..\\b' has '..' in it", { "..\\b" } },
    { "the path '/etc/b' is absolute", { "/etc/b" } },
    { "the path 'C:\\b' is absolute", { "C:\\b" } },
    { "is longer than 1024 bytes", { ("a/"):rep(600) } },
    { "game.zip/out is a link that leads out", { "out", "../game.zip/x", mode = zips.LINK } },
    { "game.zip/a/out is a link that leads out", { "a/out", "/b", mode = zips.LINK } },
    { "game.zip/a is a link that leads round in a circle", { "a", "a", mode = zips.LINK } },
    { "game.zip/a/up is a link that leads round", { "a/up", "..", mode = zips.LINK } },
    { "'A.txt' and 'a.txt' differ only in letter case", { "a.txt" }, { "A.txt" } },
    { "'Img' and 'img' differ only in letter case", { "img/a" }, { "Img/b" } },
    { "game.zip/a/b is there twice", { "a/b" }, { "a\\b" } },
    { "game.zip/a is there twice", { "a" }, { "a/b" } },
    { "game.zip/a.txt is encrypted", { "a.txt", flags = zips.ENCRYPTED } },
    { "a.txt is compressed with LZMA (14); zip the package again", { "a.txt", method = 14 } },
    { "game.zip/big is larger than the limit of 1 GiB", { "big", size = (1 << 30) + 1 } },
  }
  for _, case in ipairs(cases) do
    assert_refused(run_entries { table.unpack(case, 2) }, case[1])
  end
end

function test_what_the_zip_program_writes_on_request_is_refused()
  local folder = game_folder { ["init.lua"] = ("print(1)\n"):rep(100) }
  assert_refused(run_capped(support.zip(folder, { "-P", "secret" })), "is encrypted")
  local result = run_capped(support.zip(folder, { "-Z", "bzip2" }))
  assert_refused(result, "init.lua is compressed with")
  assert_refused(result, "zip the package again")
end

function test_a_damaged_or_lying_script_or_manifest_is_refused()
  local bomb = zips.bomb(1 << 30)
  local cases = {
    { "is damaged: its CRC does not match", crc = 1 },
    { "is damaged: its size is not what the zip says", packed = bomb, size = 1 << 20 },
    { "is larger than the limit of", packed = bomb, size = 1 << 30 },
  }
  for index = 1, 2 do
    for _, case in ipairs(cases) do
      local entries = game {}
      local entry = entries[index]
      entry.crc, entry.packed, entry.size = case.crc, case.packed, case.size
      assert_refused(run_zip(zips.build(entries)), ("game.zip/%s %s"):format(entry[1], case[1]))
    end
  end
end

function test_a_damaged_entry_is_named_and_the_rest_reads()
  local result = run_entries {
    { "1.txt", "text", crc = 1 },
    { "2.txt", "text", crc = 1, method = 0 },
    { "3.txt", "text", packed = "\xff\xff" },
    { "4.txt", ("more than it says"):rep(1000), size = 10 },
    { "5.txt", "less than it says", size = 100 },
    { "6.txt", "far less", size = 1 << 30 },
    { "7.txt", "text", method = 0, size = 2 },
    { "8.txt", "text", packed_size = 1 << 31 },
    { "9.txt", "fine" },
  }
  local size = "its size is not what the zip says"
  local crc = "its CRC does not match"
  local damages = { crc, crc, "its compressed data is not valid", size, size, size, size, size }
  local lines = {}
  for index, damage in ipairs(damages) do
    local line = "%d.txt=%d.txt is damaged: %s; get a new copy of the zip\n"
    lines[index] = line:format(index, index, damage)
  end
  assert_prints(result, table.concat(lines) .. "9.txt=fine\n")
end

function test_a_truncated_zip_is_named()
  local whole = zips.build(game {})
  for _, size in ipairs { 0, 3, #whole // 2, #whole - 1 } do
    assert_refused(run_zip(whole:sub(1, size)), "game.zip is not a zip, or its end is missing")
  end
  assert_refused(run_zip(whole:sub(40)), "game.zip is damaged")
  assert_refused(run_zip(zips.build {}), "not a package: there is no file 'mod.ini'")
end

function test_a_changed_byte_never_gives_wrong_contents()
  local whole = zips.build(game { { "a.txt", "contents" } }, { zip64 = true })
  math.randomseed(5)
  for _ = 1, 40 do
    local at = math.random(#whole)
    local byte = string.char(whole:byte(at) ~ math.random(255))
    local result = run_zip(whole:sub(1, at - 1) .. byte .. whole:sub(at + 1))
    local contents = result.stdout:match "=(.*)\n"
    lu.assertTrue(result.status == 0 or result.stderr:find "game.zip" ~= nil, result.stderr)
    lu.assertTrue(not contents or contents == "contents" or contents:find "is damaged" ~= nil)
  end
end

function test_scripts_and_manifests_have_limits()
  local cases = { ["mod.ini"] = 1 << 20, ["init.lua"] = 16 << 20 }
  for name, limit in pairs(cases) do
    local text = name == "mod.ini" and MANIFEST or ""
    local folder = game_folder { [name] = text .. (" "):rep(limit - #text) }
    assert_prints(support.run { "run", folder }, "")
    shell(folder, "echo >>" .. name)
    for _, path in ipairs { folder, support.zip(folder, { "-1" }) } do
      assert_refused(run_capped(path), name .. " is larger than the limit of " .. limit)
    end
  end
end

function test_too_many_entries_are_refused_before_any_is_read()
  local bytes = zips.build(game {}, { zip64 = true, count = 200001 })
  assert_refused(run_zip(bytes), "game.zip has 200001 entries, and the limit is 200000")
end

function test_a_long_directory_is_read_whole()
  local entries, lines = {}, {}
  for index = 1, 1500 do
    local name = ("%04d%s.txt"):format(index, ("x"):rep(index % 97))
    entries[index], lines[index] = { name, tostring(index) }, name .. "=" .. index .. "\n"
  end
  assert_prints(run_entries(entries), table.concat(lines))
end

-- The stream is 5 bytes longer than its text.
function test_entries_that_pack_to_about_64_kib_are_read_whole()
  for size = 65530, 65532 do
    local text = ("0123456789"):rep(size // 10 + 1):sub(1, size)
    assert_prints(run_entries { { "a.txt", text } }, "a.txt=" .. text .. "\n")
  end
end

function test_a_large_entry_is_read_in_turns()
  local numbers = {}
  for index = 1, 200000 do
    numbers[index] = index * 7919 % 1000003
  end
  local text = table.concat(numbers)
  local folder = game_folder { ["a.txt"] = text }
  for _, level in ipairs { "-0", "-1" } do
    local result = support.run { "run", support.zip(folder, { level }) }
    lu.assertTrue(result.stdout == "a.txt=" .. text .. "\n", result.stderr)
  end
end

function test_pipes_and_links_on_the_disk()
  local folder = game_folder { ["a.txt"] = "A" }
  shell(folder, "mkfifo pipe.txt; ln -s gone broken.txt")
  local result = support.run { "run", folder }
  lu.assertEquals({ result.status, result.stdout }, { 0, "a.txt=A\n" })
  lu.assertStrContains(result.stderr, "pipe.txt is neither a file nor a folder")
  lu.assertStrContains(result.stderr, "broken.txt is a link that leads nowhere")
  assert_refused(support.run { "run", folder .. "/pipe.txt" }, "pipe.txt: it is not a regular file")
  assert_refused(support.run { "run", folder .. "/absent" }, "absent")

  shell(folder, "rm pipe.txt broken.txt; ln -s .. out")
  assert_refused(run_capped(folder), "out is a link that leads out of the package")
  shell(folder, "rm out; ln -s loop loop")
  assert_refused(run_capped(folder), "loop is a link that leads round in a circle")
end

function test_a_file_that_changes_while_the_game_runs()
  local script = [[
    local path = keel.app.args[1] .. "/a.txt"
    local file <close> = assert(io.open(path, "w"))
    file:write(("x"):rep(5000)):flush()
    print(#keel.files.read "a.txt")
    os.remove(path)
    print((keel.files.read "a.txt"))
  ]]
  local folder = game_folder { ["init.lua"] = script }
  assert_prints(support.run { "run", folder, "--", folder }, "5000\nnil\n")
end

function test_a_zip_that_is_replaced_while_the_game_runs_stays_readable()
  local script = 'os.remove(keel.app.args[1]) print((keel.files.read "a.txt"))'
  local path = support.zip(game_folder { ["init.lua"] = script, ["a.txt"] = "A" })
  assert_prints(support.run { "run", path, "--", path }, "A\n")
end

function test_a_lone_script_sees_its_folder()
  local files = { ["a.txt"] = "lower", ["A.txt"] = "upper", ["x:y.txt"] = "colon" }
  local expected = "A.txt=upper\na.txt=lower\nmain:x:y.txt=colon\n"
  assert_prints(support.run_script(SHOW_FILES, { files = files }), expected)
end

support.main()
