-- Makes the smallest valid images of a given size, for tests.
local images = {}

local function crc32(bytes)
  local crc = 0xffffffff
  for index = 1, #bytes do
    crc = crc ~ bytes:byte(index)
    for _ = 1, 8 do
      crc = (crc >> 1) ~ (0xedb88320 * (crc & 1))
    end
  end
  return crc ~ 0xffffffff
end

local function chunk(kind, data)
  return string.pack(">I4", #data) .. kind .. data .. string.pack(">I4", crc32(kind .. data))
end

-- Black, at one bit a pixel. With `rows`, it holds that many, whatever its header says.
function images.png(width, height, rows)
  local size = (rows or height) * (1 + (width + 7) // 8)
  local stored_block = string.pack("<BI2I2", 1, size, size ~ 0xffff) .. ("\0"):rep(size)
  local adler = string.pack(">I2I2", size % 65521, 1)
  return "\x89PNG\r\n\x1a\n"
    .. chunk("IHDR", string.pack(">I4I4BBBBB", width, height, 1, 0, 0, 0, 0))
    .. chunk("IDAT", "\x78\x01" .. stored_block .. adler)
    .. chunk("IEND", "")
end

local function segment(marker, data)
  return string.pack(">BBI2", 0xff, marker, #data + 2) .. data
end

-- Grey. Each Huffman table has one code, of one bit, so a block of 8 by 8 is two zero bits.
function images.jpeg(width, height)
  local one_code = "\1" .. ("\0"):rep(16)
  local blocks = ((width + 7) // 8) * ((height + 7) // 8)
  return "\xff\xd8"
    .. segment(0xdb, "\0" .. ("\1"):rep(64))
    .. segment(0xc0, string.pack(">BI2I2B", 8, height, width, 1) .. "\1\x11\0")
    .. segment(0xc4, "\x00" .. one_code .. "\x10" .. one_code)
    .. segment(0xda, "\1\1\0\0\x3f\0")
    .. ("\0"):rep((blocks + 3) // 4)
    .. "\xff\xd9"
end

return images
