-- 2,000 files of 4 to 124 KB of made-up words, 128 MB in all, from a zip into memory.
local measure = require "measure"

local FILES, WORDS = 2000, 4096
local ASSETS = "build/bench/w5/assets.zip"

local function make_words(random)
  local words = {}
  for index = 1, WORDS do
    local letters = {}
    for position = 1, 3 + random() % 10 do
      letters[position] = string.char(97 + random() % 26)
    end
    words[index] = table.concat(letters) .. " "
  end
  return words
end

-- Some words are far more common than others, so that the text compresses as prose does.
local function make_text(random, words)
  local size, parts, length = 4000 + random() % 120001, {}, 0
  while length < size do
    local word = words[1 + math.floor((random() / 2147483647) ^ 4 * WORDS)]
    parts[#parts + 1] = word
    length = length + #word
  end
  return table.concat(parts):sub(1, size)
end

local function prepare(system)
  if system.exists(ASSETS) then
    return
  end
  local random, folder = measure.random_source(), ASSETS .. ".files"
  local words = make_words(random)
  for index = 1, FILES do
    system.write(("%s/%04d.dat"):format(folder, index), make_text(random, words))
  end
  system.run { "zip", "-q", "-X", "-6", "-j", ASSETS, table.unpack(system.find(folder, "*.dat")) }
  system.run { "rm", "-r", folder }
end

local function checksum(files, bytes_of)
  local sum = 0
  for _, file in ipairs(files) do
    local bytes = bytes_of(file)
    sum = sum + #bytes + bytes:byte(-1)
  end
  return sum
end

-- The real clock starts with the runtime, before the game's zip is opened.
local function run_keel()
  local now = keel.clock.now
  local last_frame, longest_frame = now "real", 0
  local function end_frame()
    longest_frame = math.max(longest_frame, now "real" - last_frame)
    last_frame = now "real"
  end
  keel.app.on_tick(end_frame)
  local bundle = keel.bundle.load { "*.dat" }
  assert(bundle:wait())
  end_frame()
  local seconds = now "real"
  keel.app.quit()
  local sum = checksum(bundle:assets(), function(asset)
    return asset:bytes()
  end)
  return seconds, sum, longest_frame
end

local function run_love()
  local started, files = love.timer.getTime(), {}
  assert(love.filesystem.mount("assets.zip", "assets"))
  for index = 1, FILES do
    files[index] = assert(love.filesystem.read("data", ("assets/%04d.dat"):format(index)))
  end
  local seconds = love.timer.getTime() - started
  return seconds, checksum(files, files[1].getString)
end

return {
  title = "Load 128 MB from a zip",
  must_reach = 3,
  aim = 3.8,
  prepare = prepare,
  keel = { host = "keel", assets = ASSETS, run = run_keel },
  peer = { host = "love", name = "LÖVE, one thread", assets = ASSETS, run = run_love },
}
