local lu = require "luaunit"
local files = require "keel.files"

function test_read_gives_the_bytes()
  lu.assertStrContains(files.read "mod.ini", "name = api")
  lu.assertEquals(files.read "api:./mod.ini", files.read "mod.ini")
end

function test_read_explains_what_it_cannot_find()
  local cases = {
    ["mod.in"] = "did you mean 'mod.ini'?",
    ["tests"] = "that is a folder",
    ["../run.lua"] = "has '..' in it",
    ["/mod.ini"] = "is absolute",
    ["nobody:mod.ini"] = "nobody",
    [("a"):rep(2000)] = "longer than 1024 bytes",
  }
  for path, words in pairs(cases) do
    local bytes, message = files.read(path)
    lu.assertNil(bytes)
    lu.assertStrContains(message, words)
    lu.assertFalse(files.exists(path))
  end
end

function test_exists()
  lu.assertTrue(files.exists "tests/files_test.lua")
  lu.assertTrue(files.exists "api:tests\\files_test.lua")
end

function test_list_names_the_package_if_the_glob_does()
  lu.assertEquals(files.list "{mod,init}.*", { "init.lua", "mod.ini" })
  lu.assertEquals(files.list "api:**/FILES_*.lua", { "api:tests/files_test.lua" })
  lu.assertEquals(files.list "*.none", {})
  local paths, message = files.list "nobody:*"
  lu.assertNil(paths)
  lu.assertStrContains(message, "nobody")
end

function test_misuse_raises_at_the_callers_line()
  local function assert_raises(words, call, argument)
    local _, message = pcall(function()
      call(argument)
    end)
    lu.assertStrMatches(message, ".*files_test%.lua:%d+: bad argument #1 .*")
    lu.assertStrContains(message, words)
  end
  for _, call in ipairs { files.read, files.exists, files.list } do
    assert_raises("string", call, nil)
    assert_raises("string", call, 0 / 0)
    assert_raises("string", call, {})
    assert_raises("zero byte", call, "mod.ini\0.png")
  end
  assert_raises("has a '{' with no '}'", files.list, "{a,b")
  assert_raises("has '..' in it", files.list, "../*")
  assert_raises("longer than 1024 bytes", files.list, ("*"):rep(2000))
end
