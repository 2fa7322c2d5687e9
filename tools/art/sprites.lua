-- The example game's pictures, other than its tiles.
local png = require "tools.art.png"

local sprites = {}

---@type table<string, number[]>
local PALETTE = {
  k = { 0.09, 0.07, 0.11 },
  s = { 0.96, 0.78, 0.62 },
  r = { 0.78, 0.24, 0.22 },
  R = { 0.52, 0.14, 0.18 },
  b = { 0.58, 0.36, 0.18 },
  B = { 0.36, 0.21, 0.12 },
  g = { 1, 0.8, 0.28 },
  i = { 0.72, 0.76, 0.82 },
  I = { 0.42, 0.45, 0.53 },
  o = { 1, 0.52, 0.14 },
  l = { 0.46, 0.8, 0.42 },
  L = { 0.24, 0.52, 0.3 },
}

local DRAWINGS = {
  hero = [[
    ....kkkk....
    ...krrrrk...
    ..krrrrrrk..
    ..krssssrk..
    ..krskskRk..
    ..kRssssRk.i
    .krrRRRRrrki
    .ksrrrrrrski
    ..kBBggBBkgg
    ..krrrrrRk.B
    ..kBkkkkBk..
    ..kk....kk..]],
  chest = [[
    ............
    ............
    ..kkkkkkkk..
    .kbgbbbbgbk.
    kbbgbbbbgbbk
    kBBgBBBBgBBk
    kkkkkggkkkkk
    kbbgbggbgbbk
    kbbgbbbbgbbk
    kBBgBBBBgBBk
    kkkkkkkkkkkk
    ............]],
  slime = [[
    ............
    ............
    ............
    ....kkkk....
    ..kkllllkk..
    .kllllllllk.
    .klkllllklk.
    kllkllllkllk
    kllllllllllk
    kLllllllllLk
    .kLLLLLLLLk.
    ..kkkkkkkk..]],
  heart = [[
    ............
    ..kkk..kkk..
    .krrrkkrrrk.
    krsrrrrrrrRk
    krsrrrrrrrRk
    krrrrrrrrrRk
    .krrrrrrrRk.
    ..krrrrrRk..
    ...krrrRk...
    ....krRk....
    .....kk.....
    ............]],
  grave = [[
    ............
    ....kkkk....
    ...kiiiIk...
    ..kiiiiiIk..
    ..kiikkiIk..
    ..kikkkkIk..
    ..kiikkiIk..
    ..kiikkiIk..
    ..kiiiiiIk..
    ..kiiiiiIk..
    .kLLlLLLlLk.
    .kkkkkkkkkk.]],
  stairs = [[
    kkkkkkkkkkkk
    kiiiiiiiiiik
    kikkkkkkkkik
    kiiikkkkkkik
    kiiIkkkkkkik
    kiiIiIkkkkik
    kiiIiIkkkkik
    kiiIiIIIkkik
    kiiIiIIIkkik
    kiiIiIIIIkik
    kiiiiiiiiiik
    kkkkkkkkkkkk]],
  crown = [[
    ............
    ............
    .k...kk...k.
    kgk.kggk.kgk
    kggkkggkkggk
    kgggggggggok
    kgggggggggok
    kgrggrrggrok
    kgggggggggok
    kooooooooook
    .kkkkkkkkkk.
    ............]],
  torch = [[
    ......o.....
    .....oo.....
    ....oogo....
    ....oggo....
    ....oggo....
    ....kiik....
    ....kbBk....
    .....bB.....
    .....bB.....
    .....kk.....
    ............
    ............]],
}

---@param drawing string a square of letters from the palette
---@return string
local function from_drawing(drawing)
  local rows = {}
  for row in drawing:gmatch "%S+" do
    table.insert(rows, row)
  end
  return png.encode(#rows, #rows, function(x, y)
    local color = PALETTE[rows[y + 1]:sub(x + 1, x + 1)] or { 0, 0, 0, 0 }
    return color[1], color[2], color[3], color[4]
  end)
end

--- White, with an opacity that depends on the distance from the middle, which is 1 at the sides.
---@param opacity fun(distance: number): number
---@return string
local function radial(opacity)
  local size = 128
  return png.encode(size, size, function(x, y)
    return 1,
      1,
      1,
      opacity(math.sqrt((2 * (x + 0.5) / size - 1) ^ 2 + (2 * (y + 0.5) / size - 1) ^ 2))
  end)
end

local GATE = { width = 320, height = 180, floor = 132, spring = 92, radius = 36 }

--- How far a point lies outside an archway that is `scale` times the gate's size.
---@param x number from the middle
---@param y number
---@param scale number
---@return number
local function beyond_arch(x, y, scale)
  local spring = GATE.spring + (1 - scale) * 14
  return math.sqrt(x * x + math.min(y - spring, 0) ^ 2) - GATE.radius * scale
end

--- How light the stone is, before the torches.
---@param x integer from the middle
---@param y integer
---@return number
local function gate_stone(x, y)
  local outside = beyond_arch(x, y, 1)
  if y >= GATE.floor then
    local depth = 900 / (y - 100)
    local is_joint = depth % 3 < depth * depth / 900 or (x * depth / 400 + 0.5) % 1 < depth / 400
    return is_joint and 0.3 or 0.55
  elseif outside < 0 then
    local arches = math.ceil(-outside / 7)
    return 0.5 / (arches * arches + 1)
  elseif outside < 9 then
    local along = y < GATE.spring and math.atan(GATE.spring - y, x) / math.pi * 110 or y - 2
    return (along % 10 < 1 or outside > 8) and 0.45 or 1.15
  end
  local row = y // 9
  local shifted = x + row % 2 * 10
  local is_mortar = y % 9 == 0 or shifted % 20 == 0
  return is_mortar and 0.42 or 0.75 + (row * 7 + shifted // 20 * 13) % 5 * 0.06
end

--- The loading screen's picture: a gate between two torches.
---@return string
local function gate()
  return png.encode(GATE.width, GATE.height, function(column, y)
    local x = column - GATE.width // 2
    local torchlight = 1.1 / (1 + ((math.abs(x) - 68) ^ 2 + (y - 86) ^ 2) / 1100)
    local stone = gate_stone(x, y) * (0.94 + math.random() * 0.12)
    return stone * (0.07 + torchlight * 0.85),
      stone * (0.07 + torchlight * 0.5),
      stone * (0.13 + torchlight * 0.22)
  end)
end

---@return table<string, string> files by name
function sprites.paint()
  local files = {
    gate = gate(),
    glow = radial(function(distance)
      return math.max(1 - distance, 0) ^ 2
    end),
    shade = radial(function(distance)
      return math.min(distance / 1.3, 1) ^ 2.2
    end),
  }
  for name, drawing in pairs(DRAWINGS) do
    files[name] = from_drawing(drawing)
  end
  return files
end

return sprites
