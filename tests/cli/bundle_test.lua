local images = require "tests.cli.images"
local lu = require "luaunit"
local support = require "tests.cli.support"

local MANIFEST = "name = game\nversion = 1.0\n"

local REPORT = [[
  keel.bundle.load("data/*", {
    on_complete = function(assets, errors)
      for _, asset in ipairs(assets) do
        print(asset.path, asset.width or asset.size, asset.height or "bytes")
      end
      for _, failure in ipairs(errors) do
        print("failed", failure.path, failure.message)
      end
    end,
  })
]]

local function run(source, data)
  local result = support.run_script(source, { files = { data = data } })
  lu.assertEquals({ result.status, result.stderr }, { 0, "" })
  return result.stdout
end

-- Enough work that the workers are still at it when a script moves on.
local heavy_zip
local function heavy_game()
  if not heavy_zip then
    local data = {}
    for index = 1, 48 do
      data[index .. ".dat"] = ("line " .. index):rep(20000)
    end
    data["big.jpg"] = images.jpeg(1024, 1024)
    local init = "assert(load(keel.app.args[1]))()"
    heavy_zip =
      support.zip(support.write_tree { ["mod.ini"] = MANIFEST, ["init.lua"] = init, data = data })
  end
  return heavy_zip
end

local function heavy_arguments(source)
  local script = "local bundle, task = keel.bundle, keel.task keel.app.on_start(function() %s end)"
  return { "run", heavy_game(), "--", script:format(source) }
end

function test_images_are_known_by_their_contents()
  local data = {
    ["a.png"] = images.png(17, 5),
    ["b.JPG"] = images.jpeg(33, 9),
    ["c.png"] = images.jpeg(8, 8),
    ["d.dat"] = images.png(1, 1),
    ["e.jpeg"] = images.jpeg(16384, 1),
  }
  lu.assertEquals(
    run(REPORT, data),
    "data/a.png\t17\t5\ndata/b.JPG\t33\t9\ndata/c.png\t8\t8\n"
      .. ("data/d.dat\t%d\tbytes\ndata/e.jpeg\t16384\t1\n"):format(#data["d.dat"])
  )
end

function test_a_bad_image_is_named_and_the_rest_loads()
  local png, jpeg = images.png(64, 64), images.jpeg(256, 256)
  local cases = {
    ["empty.png"] = { "", "neither a PNG nor a JPEG" },
    ["page.jpg"] = { "<html>", "neither a PNG nor a JPEG" },
    ["flipped.png"] = { png:sub(1, 99) .. "\1" .. png:sub(101), "PNG image is damaged" },
    ["short.png"] = { images.png(64, 64, 3), "PNG image is damaged" },
    ["wide.png"] = { images.png(16385, 1), "16385 by 1 pixels" },
    ["vast.png"] = { images.png(16384, 16384, 1), "16384 by 16384 pixels" },
    ["tall.jpg"] = { images.jpeg(1, 16385), "1 by 16385 pixels" },
  }
  for size = 4, 300, 37 do
    cases[size .. ".png"] = { png:sub(1, size), "PNG image is damaged" }
    cases[size .. ".jpg"] = { jpeg:sub(1, size), "JPEG image is damaged" }
  end
  local data = { ["good.png"] = png }
  for name, case in pairs(cases) do
    data[name] = case[1]
  end
  local output = run(REPORT, data)
  lu.assertStrContains(output, "data/good.png\t64\t64\nfailed")
  for name, case in pairs(cases) do
    local message = output:match("failed\tdata/" .. name .. "\t([^\n]*)")
    lu.assertStrContains(message or "", "data/" .. name)
    lu.assertStrContains(message, case[2])
  end
end

function test_a_damaged_zip_entry_is_named_and_the_rest_loads()
  local data = { ["bad.txt"] = ("precious "):rep(500), ["good.txt"] = "fine" }
  local folder = support.write_tree { ["mod.ini"] = MANIFEST, ["init.lua"] = REPORT, data = data }
  for _, method in ipairs { "-0", "-9" } do
    local zip = support.zip(folder, { "-X", method })
    local bytes = support.read_file(zip)
    local _, name_end = bytes:find("data/bad.txt", 1, true)
    support.write_file(zip, bytes:sub(1, name_end + 5) .. "????" .. bytes:sub(name_end + 10))
    local result = support.run { "run", zip }
    lu.assertEquals({ result.status, result.stderr }, { 0, "" })
    lu.assertStrMatches(result.stdout, "data/good.txt\t4\tbytes\nfailed\t[^\t]*\t.*data/bad.txt.*")
  end
end

function test_a_failed_file_is_tried_again()
  local source = [[
    print(keel.bundle.load("a.png"):wait() == nil)
    assert(os.rename(keel.app.args[1] .. "/mended", keel.app.args[1] .. "/a.png"))
    print(keel.bundle.load("a.png"):wait())
  ]]
  local folder =
    support.write_tree { ["main.lua"] = source, ["a.png"] = "", mended = images.png(1, 1) }
  local result = support.run { "run", folder .. "/main.lua", "--", folder }
  lu.assertEquals(result, { status = 0, stdout = "true\ntrue\n", stderr = "" })
end

function test_packages_share_one_copy_of_a_file()
  local game = support.write_tree {
    ["mod.ini"] = MANIFEST,
    ["init.lua"] = 'keel.bundle.load "a.txt"',
    ["a.txt"] = "alpha",
  }
  local mod = support.write_tree {
    ["mod.ini"] = "name = extra\nversion = 1.0\ndepends = game\n",
    ["init.lua"] = [[
      keel.bundle.load({ "game:a.txt", "a.txt" }, {
        on_complete = function(assets)
          print(assets[1].path, assets[1]:bytes(), assets[2]:bytes(), keel.bundle.stats().count)
        end,
      })
    ]],
    ["a.txt"] = "other",
  }
  local result = support.run { "run", game, "--mod", mod }
  lu.assertEquals(result, { status = 0, stdout = "game:a.txt\talpha\tother\t2\n", stderr = "" })
end

function test_progress_rises_to_exactly_one()
  local result = support.run(heavy_arguments [[
    local last = 0
    local function on_progress(fraction)
      assert(fraction > last)
      last = fraction
    end
    assert(bundle.load("data/*", { hold = "All", on_progress = on_progress }):wait())
    print(last == 1, bundle.stats().count)
  ]])
  lu.assertEquals(result, { status = 0, stdout = "true\t49\n", stderr = "" })
end

function test_frames_that_outrun_the_workers_do_not_make_a_hold_stale()
  local arguments = heavy_arguments 'print(bundle.load("data/*.jpg", { hold = "All" }):wait())'
  table.insert(arguments, 3, "--fast")
  lu.assertEquals(support.run(arguments), { status = 0, stdout = "true\n", stderr = "" })
end

function test_cancelling_in_mid_load_leaves_nothing()
  local result = support.run(heavy_arguments [[
    for round = 1, 20 do
      local first = bundle.load("data/*", { hold = "All" })
      local second = bundle.load("data/1*", { priority = round })
      if round % 4 == 0 then
        task.wait()
      end
      first:release()
      second:release()
      assert(bundle.stats().count == 0 and not keel.loading.has_holds())
    end
    local last = bundle.load "data/*"
    print(last:wait(), last:get("data/7.dat"):bytes() == ("line 7"):rep(20000))
  ]])
  lu.assertEquals(result, { status = 0, stdout = "true\ttrue\n", stderr = "" })
end

function test_quitting_in_mid_load_is_clean()
  local result = support.run(heavy_arguments [[
    local first = bundle.load "data/1.dat"
    first:wait()
    kept = first:get "data/1.dat"
    bundle.load("data/*", { hold = "All", on_complete = print })
    keel.app.quit(3)
  ]])
  lu.assertEquals(result, { status = 3, stdout = "", stderr = "" })
end

function test_dropped_asset_objects_go_though_the_script_makes_no_garbage()
  local result = support.run(heavy_arguments [[
    local files = bundle.load "data/*"
    files:wait()
    local kept = files:get "data/big.jpg"
    files:assets()
    files:release()
    print(bundle.stats().count > 1)
    task.wait(0.5)
    print(bundle.stats().count, kept.width)
  ]])
  lu.assertEquals(result, { status = 0, stdout = "true\n1\t1024\n", stderr = "" })
end

function test_a_callback_that_raises_spares_the_rest()
  local result = support.run_script [[
    local function fail() error "on purpose" end
    keel.loading.on_changed(fail)
    keel.loading.on_changed(function(event) print(event.change) end)
    local first = keel.bundle.load({}, { hold = "First", on_progress = fail, on_complete = fail })
    keel.bundle.load({}, { on_complete = function() print "second" end })
    print(first:wait())
  ]]
  lu.assertEquals(result.stdout, "added\nprogress\nprogress\nremoved\nsecond\ntrue\n")
  lu.assertStrContains(result.stderr, "main.lua:1: on purpose")
  lu.assertEquals(result.status, 1)
end

support.main()
