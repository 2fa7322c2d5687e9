local lu = require "luaunit"
local support = require "tests.cli.support"

local PRELUDE = "local app, draw = keel.app, keel.draw\n"
local WHITE, BLACK, RED, BLUE = "ffffff", "000000", "ff0000", "0000ff"

-- Keel's rows are RGB and unfiltered. gzip inflates them, and only then misses its own checksum.
local function read_png(path)
  local bytes, packed, position = support.read_file(path), {}, 9
  while position < #bytes do
    local size, kind, start = string.unpack(">I4c4", bytes, position)
    packed[#packed + 1] = kind == "IDAT" and bytes:sub(start, start + size - 1) or nil
    position = start + size + 4
  end
  local stdin = "\31\139\8\0\0\0\0\0\0\3" .. table.concat(packed):sub(3) .. "\0\0\0\0"
  local rows = support.run_program({ "gzip", "-dc" }, { stdin = stdin }).stdout
  local width, height = string.unpack(">I4I4", bytes, 17)
  lu.assertEquals(#rows, (width * 3 + 1) * height)
  local function at(x, y)
    return ("%06x"):format((string.unpack(">I3", rows, y * (width * 3 + 1) + x * 3 + 2)))
  end
  return { width = width, height = height, at = at, rows = rows }
end

local function shoot(source, files)
  local path = support.temp_dir() .. "/shot.png"
  local args = { "--headless", "--screenshot", path }
  local result = support.run_script(PRELUDE .. source, { args = args, files = files })
  lu.assertEquals(result.status, 0, result.stderr)
  lu.assertNotStrContains(result.stderr, "warning")
  return read_png(path), path
end

local function paint(body)
  return shoot(
    "app.window { width = 200, height = 200 } app.on_draw(function() " .. body .. " end)"
  )
end

local function count_colors(picture, left, top, size)
  local counts, kinds = {}, 0
  for y = top, top + size - 1 do
    for x = left, left + size - 1 do
      local color = picture.at(x, y)
      kinds = kinds + (counts[color] and 0 or 1)
      counts[color] = (counts[color] or 0) + 1
    end
  end
  return counts, kinds
end

function test_the_last_frame_is_written_at_the_default_size()
  local picture = shoot [[
    app.on_draw(function() draw.clear(app.frame() > 1 and 1 or 0, 0, 0) end)
    keel.task.wait(0.05)
  ]]
  lu.assertEquals({ picture.width, picture.height, picture.at(1279, 719) }, { 1280, 720, RED })
end

function test_a_clipped_rectangle_covers_exactly_its_pixels()
  local picture = paint "draw.clip(0, 0, 30, 200) draw.rect(10, 20, 100, 5)"
  lu.assertEquals(count_colors(picture, 0, 0, 200)[WHITE], 100)
  lu.assertEquals({ picture.at(10, 20), picture.at(29, 24) }, { WHITE, WHITE })
end

function test_translucent_shapes_have_no_seams()
  for _, shape in ipairs {
    "draw.rect(10.5, 10.5, 180, 180, { radius = 40 })",
    "draw.circle(100, 100, 95)",
    "draw.translate(100, 100) draw.rotate(0.4) draw.rect(-90, -90, 180, 180)",
  } do
    local picture = paint("draw.color(1, 1, 1, 0.5) " .. shape)
    local _, kinds = count_colors(picture, 40, 40, 120)
    lu.assertEquals(kinds, 1, shape)
    lu.assertAlmostEquals(tonumber(picture.at(100, 100):sub(1, 2), 16), 128, 1)
  end
end

function test_images_keep_their_colors_and_turn()
  local _, path = paint "draw.clear(1, 0, 0) draw.color(0, 0, 1) draw.rect(100, 0, 100, 200)"
  local picture = shoot(
    [[
    app.window { width = 200, height = 200 }
    keel.bundle.load({ "a.png" }):wait()
    app.on_draw(function()
      for quarter = 0, 3 do
        local options = { width = 40, height = 40, rotation = quarter * math.pi / 2 }
        draw.image("a.png", quarter * 50, 0, options)
      end
    end)
  ]],
    { ["a.png"] = support.read_file(path) }
  )
  local corners = {}
  for left = 0, 150, 50 do
    table.insert(corners, { picture.at(left + 5, 5), picture.at(left + 35, 5) })
  end
  lu.assertEquals(corners, { { RED, BLUE }, { RED, RED }, { BLUE, RED }, { BLUE, BLUE } })
end

function test_a_glyph_that_a_font_lacks_comes_from_the_default()
  local mono = paint 'draw.text("ℵ", 10, 10, { size = 60, font = "mono" })'
  local default = paint 'draw.text("ℵ", 10, 10, { size = 60 })'
  local counts = count_colors(default, 0, 0, 100)
  lu.assertTrue(counts[WHITE] > 100 and counts[BLACK] > 5000)
  lu.assertTrue(mono.rows == default.rows)
end

function test_a_damaged_font_is_refused()
  local source = [[
    keel.bundle.load({ "bad.ttf" }):wait()
    print(select(2, pcall(draw.measure, "a", { font = "bad.ttf" })))
  ]]
  local files = { ["bad.ttf"] = "\0\1\0\0" .. ("\255"):rep(500) }
  local result = support.run_script(PRELUDE .. source, { files = files })
  lu.assertStrContains(result.stdout, "bad.ttf")
  lu.assertStrContains(result.stdout, "damaged")
end

function test_the_console_takes_a_screenshot()
  local folder = support.temp_dir()
  local result = support.run({
    "repl",
    "--eval=keel.app.on_draw(function() keel.draw.clear(0, 0, 1) end)",
    "--eval=:screenshot my shot.png",
    "--eval=:screenshot main.lua",
  }, { cwd = folder })
  lu.assertEquals(read_png(folder .. "/my shot.png").at(5, 5), BLUE)
  lu.assertStrContains(result.stderr, "does not end in .png")
end

function test_a_screenshot_never_replaces_a_script()
  local result = support.run { "run", "--screenshot", "main.lua" }
  lu.assertEquals(result.status, 2)
  lu.assertStrContains(result.stderr, "ends in .png")
end

function test_the_module_is_needed_only_to_draw_and_is_found_when_installed()
  local root = support.write_tree { bin = {}, lib = { keel = {} }, ["main.lua"] = "" }
  support.run_program { "cp", support.keel, root .. "/bin" }
  local function run(...)
    return support.run_program({ "bin/keel", "run", "main.lua", ... }, { cwd = root })
  end
  lu.assertEquals(run(), { status = 0, stdout = "", stderr = "" })
  local missing = run "--screenshot=a.png"
  lu.assertEquals(missing.status, 1)
  lu.assertStrContains(missing.stderr, "the screen module is missing")

  local module = root .. "/lib/keel/libkeel_screen.so"
  support.write_file(module, "damaged")
  lu.assertStrContains(run("--screenshot=a.png").stderr, "the screen module does not load")
  support.run_program { "cp", (support.keel:gsub("keel$", "libkeel_screen.so")), module }
  lu.assertEquals(run("--screenshot=a.png").status, 0)
end

support.main()
