-- Makes the example game's pictures and rooms, always the same: lua tools/art/dungeon.lua FOLDER
local png = require "tools.art.png"
local sprites = require "tools.art.sprites"
local system = require "tools.system"

local TILE_SIZE = 16
local TILE_VARIANTS = 24

---@class Theme
---@field name string
---@field stone number[] red, green and blue
---@field moods string[]

---@type Theme[]
local THEMES = {
  { name = "crypt", stone = { 0.46, 0.44, 0.54 }, moods = { "Silent", "Pale", "Sealed", "Old" } },
  { name = "moss", stone = { 0.34, 0.5, 0.36 }, moods = { "Damp", "Green", "Sunken", "Wild" } },
  { name = "ember", stone = { 0.62, 0.38, 0.28 }, moods = { "Ashen", "Warm", "Smoky", "Red" } },
  { name = "frost", stone = { 0.42, 0.56, 0.68 }, moods = { "Icy", "Still", "Glassy", "Blue" } },
}
local PLACES = { "Hall", "Vault", "Cellar", "Gallery", "Chapel", "Armoury", "Library", "Cistern" }

-- How light each pixel of a tile is, before the grain.
---@type table<string, fun(x: integer, y: integer): number>
local PATTERNS = {
  floor = function(x, y)
    return (x == 0 or y == 0) and 0.3 or 0.4
  end,
  wall = function(x, y)
    local is_mortar = y % 4 == 3 or (x + y // 4 * 4) % 8 == 7
    return is_mortar and 0.62 or y % 4 == 0 and 1.15 or 1
  end,
}

---@param theme Theme
---@param pattern fun(x: integer, y: integer): number
---@return string
local function paint_tile(theme, pattern)
  local tone = 0.94 + math.random() * 0.12
  return png.encode(TILE_SIZE, TILE_SIZE, function(x, y)
    local light = pattern(x, y) * tone * (0.95 + math.random() * 0.1)
    return theme.stone[1] * light, theme.stone[2] * light, theme.stone[3] * light
  end)
end

---@param folder string
---@param theme Theme
local function write_theme(folder, theme)
  for _, kind in ipairs { "floor", "wall" } do
    for variant = 1, TILE_VARIANTS do
      local path = ("%s/tiles/%s/%s_%02d.png"):format(folder, theme.name, kind, variant)
      system.write(path, paint_tile(theme, PATTERNS[kind]))
    end
  end
  for _, mood in ipairs(theme.moods) do
    for _, place in ipairs(PLACES) do
      local path = ("%s/rooms/%s_%s.json"):format(folder, mood:lower(), place:lower())
      local room = '{ "name": "%s %s", "theme": "%s", "gold": %d }\n'
      system.write(path, room:format(mood, place, theme.name, math.random(4, 18)))
    end
  end
end

local folder = assert(arg[1], "name the folder to write to")
math.randomseed(1)
for _, theme in ipairs(THEMES) do
  write_theme(folder, theme)
end
for name, bytes in pairs(sprites.paint()) do
  system.write(("%s/sprites/%s.png"):format(folder, name), bytes)
end
