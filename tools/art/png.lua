-- Writes PNG files with nothing but plain Lua. They are not compressed; a zip of them is.
local png = {}

local STORED_BLOCK_LIMIT = 65535

---@type integer[]
local crc_table = {}
for byte = 0, 255 do
  local crc = byte
  for _ = 1, 8 do
    crc = (crc >> 1) ~ (crc & 1) * 0xedb88320
  end
  crc_table[byte] = crc
end

---@param name string
---@param data string
---@return string
local function chunk(name, data)
  local body = name .. data
  local crc = 0xffffffff
  for index = 1, #body do
    crc = crc_table[(crc ~ body:byte(index)) & 0xff] ~ (crc >> 8)
  end
  return (">I4"):pack(#data) .. body .. (">I4"):pack(crc ~ 0xffffffff)
end

---@param data string
---@return string
local function zlib_stream(data)
  local parts = { "\x78\x01" }
  for first = 1, #data, STORED_BLOCK_LIMIT do
    local block = data:sub(first, first + STORED_BLOCK_LIMIT - 1)
    local is_last = first + STORED_BLOCK_LIMIT > #data
    table.insert(parts, ("<BI2I2"):pack(is_last and 1 or 0, #block, ~#block & 0xffff) .. block)
  end
  local low, high = 1, 0
  for index = 1, #data do
    low = (low + data:byte(index)) % 65521
    high = (high + low) % 65521
  end
  return table.concat(parts) .. (">I2I2"):pack(high, low)
end

---@param channel number
---@return integer
local function to_byte(channel)
  return math.floor(math.max(0, math.min(1, channel)) * 255 + 0.5)
end

---@param width integer
---@param height integer
---@param paint fun(x: integer, y: integer): number, number, number, number? colour from 0 to 1
---@return string
function png.encode(width, height, paint)
  local bytes = {}
  for y = 0, height - 1 do
    table.insert(bytes, "\0")
    for x = 0, width - 1 do
      local red, green, blue, alpha = paint(x, y)
      local pixel = string.char(to_byte(red), to_byte(green), to_byte(blue), to_byte(alpha or 1))
      table.insert(bytes, pixel)
    end
  end
  return "\x89PNG\r\n\x1a\n"
    .. chunk("IHDR", (">I4I4BBBBB"):pack(width, height, 8, 6, 0, 0, 0))
    .. chunk("IDAT", zlib_stream(table.concat(bytes)))
    .. chunk("IEND", "")
end

return png
