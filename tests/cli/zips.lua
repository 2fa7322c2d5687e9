-- Writes zips byte by byte, in forms and with faults that no tool would give on request.
local zips = {}

local CRC_TABLE = {}
for byte = 0, 255 do
  local crc = byte
  for _ = 1, 8 do
    crc = (crc >> 1) ~ (0xedb88320 * (crc & 1))
  end
  CRC_TABLE[byte] = crc
end

local function crc32(bytes)
  local crc = 0xffffffff
  for index = 1, #bytes do
    crc = CRC_TABLE[(crc ~ bytes:byte(index)) & 0xff] ~ (crc >> 8)
  end
  return crc ~ 0xffffffff
end

local UNIX, IN_ZIP64 = 3, 0xffffffff
local HAS_DESCRIPTOR = 8

zips.ENCRYPTED, zips.UTF8 = 1, 0x800
zips.LINK = tonumber("120777", 8)

-- A Deflate stream of one block that holds its bytes as they are.
function zips.deflate(bytes)
  return string.pack("<BI2I2", 1, #bytes, ~#bytes & 0xffff) .. bytes
end

-- Packs a text of 0s and 1s into bytes, lowest bit first.
local function pack_bits(bits)
  return (
    bits:gsub("........", function(byte)
      return string.char(tonumber(byte:reverse(), 2))
    end)
  )
end

-- A Deflate stream that gives at least `size` spaces: one, and then copies of 258 at a time.
function zips.bomb(size)
  local last_fixed_block, space, copy = "110", "01010000", "1100010100000"
  local eight_copies = pack_bits(copy:rep(8))
  return pack_bits(last_fixed_block .. space .. copy) .. eight_copies:rep(size // (8 * 258)) .. "\0"
end

-- Returns the entry with its data, and its record for the directory.
local function write_entry(entry, offset, options)
  local name, bytes = entry[1], entry[2] or ""
  local method = entry.method or 8
  local packed = entry.packed or (method == 8 and zips.deflate(bytes) or bytes)
  local crc, packed_size, size = entry.crc or crc32(bytes), #packed, entry.size or #bytes
  packed_size = entry.packed_size or packed_size
  local flags = (entry.flags or 0) | (options.descriptors and HAS_DESCRIPTOR or 0)
  local start = string.pack("<I2I2I2I2I2", options.zip64 and 45 or 20, flags, method, 0, 0x21)
  local sums, extra = string.pack("<I4I4I4", crc, packed_size, size), ""
  if options.zip64 then
    sums = string.pack("<I4I4I4", crc, IN_ZIP64, IN_ZIP64)
    extra = string.pack("<I2s2", 1, string.pack("<I8I8", size, packed_size))
  end
  local sizes = string.pack("<I2I2", #name, #extra)
  local header = "PK\3\4" .. start .. (options.descriptors and ("\0"):rep(12) or sums) .. sizes
  local descriptor = options.descriptors and "PK\7\8" .. sums or ""
  local made_by = string.pack("BB", 45, entry.mode and UNIX or 0)
  local rest = string.pack("<I2I2I2I4I4", 0, 0, 0, (entry.mode or 0) << 16, offset)
  return header .. name .. extra .. packed .. descriptor,
    "PK\1\2" .. made_by .. start .. sums .. sizes .. rest .. name .. extra
end

local function write_end(count, size, offset, options)
  local zip64 = ""
  if options.zip64 then
    zip64 = string.pack(
      "<c4I8I2I2I4I4I8I8I8I8",
      "PK\6\6",
      44,
      45,
      45,
      0,
      0,
      count,
      count,
      size,
      offset
    ) .. string.pack("<c4I4I8I4", "PK\6\7", 0, offset + size, 1)
    count, size, offset = 0xffff, IN_ZIP64, IN_ZIP64
  end
  local comment = options.comment or ""
  return zip64
    .. string.pack("<c4I2I2I2I2I4I4s2", "PK\5\6", 0, 0, count, count, size, offset, comment)
end

-- An entry is { name, bytes }, and may set method, flags, mode, crc, size, packed and packed_size.
-- The options are zip64, descriptors, comment and a false count.
function zips.build(entries, options)
  options = options or {}
  local bodies, records, offset = {}, {}, 0
  for index, entry in ipairs(entries) do
    bodies[index], records[index] = write_entry(entry, offset, options)
    offset = offset + #bodies[index]
  end
  local directory = table.concat(records)
  return table.concat(bodies)
    .. directory
    .. write_end(options.count or #entries, #directory, offset, options)
end

return zips
