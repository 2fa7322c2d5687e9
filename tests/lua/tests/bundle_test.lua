local assert_refused = require "refusal"
local lu = require "luaunit"
local bundle, loading, task, testing = keel.bundle, keel.loading, keel.task, keel.testing

local A, B = "bundle/a.txt", "bundle/b.txt"

local function paths_of(list)
  local paths = {}
  for index, item in ipairs(list) do
    paths[index] = item.path
  end
  return paths
end

local function loaded(paths)
  local result = bundle.load(paths)
  lu.assertEquals({ result:wait() }, { true })
  return result
end

function test_assets_come_in_request_order_and_once_each()
  local files = loaded { "bundle/level.json", "bundle/*.txt", A }
  lu.assertEquals(paths_of(files:assets()), { "bundle/level.json", A, B, "bundle/empty.txt" })
  lu.assertEquals(files:get(A):bytes(), "alpha\n")
  lu.assertEquals(files:get("bundle/empty.txt"):bytes(), "")
  lu.assertEquals(files:get(B).size, 12)
  lu.assertNil(files:get(B).width)
  lu.assertEquals(files:get("bundle/level.json"):json(), { name = "forest", trees = { 1, 2.5 } })
  lu.assertEquals(tostring(files:get(A)), "asset " .. A)
  lu.assertTrue(files:get(A) == files:assets()[2] and files:get(A) ~= files:get(B))
end

function test_a_path_may_name_its_package()
  local hold <close> = loading.add_hold "to learn the package's name"
  local name = loading.holds()[1].package .. ":" .. A
  local files = loaded(name)
  lu.assertEquals(files:get(A).path, name)
  lu.assertTrue(files:get(name) == loaded(A):get(A))
  lu.assertTrue(hold:is_valid())
end

function test_text_that_is_not_json_names_the_file_and_line()
  local value, message = loaded(A):get(A):json()
  lu.assertNil(value)
  lu.assertStrContains(message, A .. ": line 1")
end

function test_what_is_missing_is_listed_and_the_rest_loads()
  local completed
  local files = bundle.load({ "bundle/gone.txt", A, "bundle/*.ogg", "nobody:x.txt" }, {
    on_complete = function(...)
      completed = { ... }
    end,
  })
  local ok, summary, errors = files:wait()
  lu.assertNil(ok)
  lu.assertStrMatches(summary, "3 of 4 did not load.*bundle/gone.txt.*")
  lu.assertEquals(paths_of(errors), { "bundle/gone.txt", "bundle/*.ogg", "nobody:x.txt" })
  lu.assertEquals(errors[2].message, "no file matches 'bundle/*.ogg'")
  lu.assertEquals({ paths_of(completed[1]), completed[2] }, { { A }, errors })
  lu.assertEquals({ files:get "bundle/gone.txt" }, { nil, errors[1].message })
  lu.assertEquals(files:progress(), 1)
end

function test_a_path_cannot_leave_its_package()
  local _, _, errors = bundle.load({ "../lua/mod.ini", "../*", "/mod.ini" }):wait()
  lu.assertEquals(#errors, 3)
  lu.assertStrContains(errors[1].message, "'..'")
end

function test_even_an_empty_or_cached_bundle_ends_in_the_next_frame()
  loaded(A)
  for _, paths in ipairs { {}, { A } } do
    local calls = {}
    local files = bundle.load(paths, {
      on_progress = function(fraction)
        table.insert(calls, fraction)
      end,
      on_complete = function(assets, errors)
        table.insert(calls, { #assets, errors })
      end,
    })
    lu.assertEquals({ calls, files:is_done(), files:progress() }, { {}, false, 0 })
    testing.step()
    lu.assertTrue(files:is_done())
    testing.step(2)
    lu.assertEquals(calls, { 1, { #paths, {} } })
  end
end

function test_a_hold_follows_its_bundle()
  local calls = {}
  loading.on_changed(function(event)
    table.insert(calls, { event.change, event.progress })
  end)
  local function on_complete()
    table.insert(calls, "complete")
  end
  local line = debug.getinfo(1).currentline + 1
  local files = bundle.load(A, { hold = "Forest", on_complete = on_complete })
  lu.assertEquals(loading.text(), "Forest")
  lu.assertStrContains(loading.holds()[1].source, "bundle_test.lua:" .. line)
  lu.assertEquals({ files:get(A) }, { nil, "'bundle/a.txt' is still loading" })
  files:wait()
  local expected = { { "added" }, { "progress", 0 }, { "progress", 1 }, { "removed", 1 } }
  lu.assertEquals(table.remove(calls), "complete")
  lu.assertEquals(calls, expected)
end

function test_releasing_cancels()
  local files = bundle.load(A, { hold = "Forest", on_progress = error, on_complete = error })
  local waiter = task.spawn(files.wait, files)
  files:release()
  lu.assertFalse(loading.has_holds())
  lu.assertEquals({ waiter:wait() }, { nil, "cancelled" })
  lu.assertEquals({ files:wait() }, { nil, "cancelled" })
  testing.step()
  lu.assertEquals(bundle.stats(), { count = 0, bytes = 0 })
end

function test_an_asset_goes_with_its_last_bundle_and_object()
  local first, second = loaded { A, B }, loaded { A }
  local kept = { first:get(A) }
  lu.assertEquals(bundle.stats(), { count = 2, bytes = 18 })
  first:release()
  lu.assertEquals(bundle.stats(), { count = 1, bytes = 6 })
  second:release()
  collectgarbage()
  lu.assertEquals(table.remove(kept):bytes(), "alpha\n")
  collectgarbage()
  lu.assertEquals(bundle.stats(), { count = 0, bytes = 0 })
end

function test_a_dropped_bundle_keeps_its_assets()
  loaded(A)
  collectgarbage()
  lu.assertEquals(bundle.stats().count, 1)
end

for _, option in ipairs { "on_progress", "on_complete" } do
  _G["test_" .. option .. "_may_release_and_load_bundles"] = function()
    local calls, first, second = {}, nil, nil
    local function load(name, action)
      local function callback()
        table.insert(calls, name)
        return action and action()
      end
      return bundle.load(A, { hold = name, [option] = callback })
    end
    first = load("first", function()
      first:release()
      second:release()
      load "new"
    end)
    second = load "second"
    load "third"
    testing.step()
    lu.assertEquals(calls, { "first", "third" })
    testing.step()
    lu.assertEquals(calls, { "first", "third", "new" })
    lu.assertEquals({ second:wait() }, { nil, "cancelled" })
    lu.assertFalse(loading.has_holds())
  end
end

function test_a_hold_listener_may_release_the_bundle()
  for _, change in ipairs { "progress", "removed" } do
    local files = bundle.load(A, { hold = "Forest", on_complete = error })
    local listener = loading.on_changed(function(event)
      if event.change == change then
        files:release()
      end
    end)
    testing.step()
    lu.assertFalse(files:is_valid() or loading.has_holds())
    listener:release()
  end
end

function test_misuse_raises_at_the_callers_line_and_loads_nothing()
  local files, released = loaded(A), loaded(A)
  local asset = files:get(A)
  released:release()
  local calls = {
    { "list of paths expected", bundle.load, 0 / 0 },
    { "path 2: string expected", bundle.load, { B, 7 } },
    { "zero byte", bundle.load, { "a\0b" } },
    { "second table", bundle.load, { B, hold = "Forest" } },
    { "[", bundle.load, { B, "img/[a" } },
    { "did you mean 'on_complete'", bundle.load, B, { on_compete = print } },
    { "'on_progress'", bundle.load, B, { on_progress = 1 } },
    { "'priority'", bundle.load, B, { priority = 0 / 0 } },
    { "'hold'", bundle.load, B, { hold = true } },
    { "'hold' cannot be empty", bundle.load, B, { hold = "" } },
    { "a hold needs a reason", keel.loading.add_hold, "" },
    { "string expected", files.get, files, 0 / 0 },
    { "did you mean 'bundle/a.txt'", files.get, files, B },
    { "keel.Asset", asset.bytes, files },
    { "keel.Asset", asset.json, 0 / 0 },
  }
  for _, method in ipairs { "get", "assets", "progress", "is_done" } do
    table.insert(calls, { "released", files[method], released, A })
    table.insert(calls, { "keel.Bundle", files[method], asset, A })
  end
  for _, call in ipairs(calls) do
    assert_refused(call[1], function()
      call[2](table.unpack(call, 3))
    end)
  end
  testing.step()
  lu.assertEquals(bundle.stats().count, 1)
end
