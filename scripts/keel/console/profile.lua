-- `:profile`: where the scripts spend their time.
local clock = require "keel.clock"
local natives = require "console.natives"
local text = require "console.text"

local LONGEST_SECONDS = 3600
local ROWS = 10

---@class console.Share
---@field name string
---@field samples integer
---@field seconds number

---@param seconds number
---@return console.SampledLine[] lines, integer total, number seconds_passed
local function sample(seconds)
  local started, message = natives.start_sampling()
  if not started then
    text.fail("%s", message)
  end
  local start = clock.now "real"
  local lines, total
  local _ <close> = setmetatable({}, {
    __close = function()
      return lines or natives.stop_sampling() -- it was interrupted
    end,
  })
  repeat
    natives.wait_frame()
  until clock.now "real" - start >= seconds
  lines, total = natives.stop_sampling()
  return lines, total, clock.now "real" - start
end

---@param lines console.SampledLine[]
---@param seconds_each number
---@param name_of fun(line: console.SampledLine): string
---@return console.Share[] shares the largest first
local function add_up(lines, seconds_each, name_of)
  local shares, by_name = {}, {}
  for _, line in ipairs(lines) do
    local name = name_of(line)
    if not by_name[name] then
      by_name[name] = { name = name, samples = 0 }
      table.insert(shares, by_name[name])
    end
    by_name[name].samples = by_name[name].samples + line.samples
    by_name[name].seconds = by_name[name].samples * seconds_each
  end
  table.sort(shares, function(a, b)
    return a.samples > b.samples or a.samples == b.samples and a.name < b.name
  end)
  return shares
end

---@param shares console.Share[]
---@param heading string
---@param total integer
---@return string
local function list(shares, heading, total)
  local rows = { { "    TIME", " SHARE", heading } }
  for index, share in ipairs(table.move(shares, 1, ROWS, 1, {})) do
    local time = ("%5.0f ms"):format(share.seconds * 1000)
    rows[index + 1] = { time, ("%5.1f%%"):format(100 * share.samples / total), share.name }
  end
  return text.align(rows)
end

---@param word string
---@return string listing, table data
return function(_, word)
  local seconds = tonumber(word) or 0
  if seconds <= 0 or seconds > LONGEST_SECONDS then
    text.fail("write :profile SECONDS, with a number above 0 and at most %d", LONGEST_SECONDS)
  end
  local lines, total, passed = sample(seconds)
  local each = passed / math.max(total, 1)
  local data = {
    seconds = passed,
    samples = total,
    packages = add_up(lines, each, function(line)
      return line.package
    end),
    files = add_up(lines, each, function(line)
      return line.file
    end),
    lines = add_up(lines, each, function(line)
      return line.file .. ":" .. line.line
    end),
  }
  local summary = ("%s in %.2f s"):format(text.count(total, "sample"), passed)
  if #lines == 0 then
    return summary .. ", and none met a script", data
  end
  local sections = {
    summary,
    list(data.packages, "PACKAGE", total),
    list(data.files, "FILE", total),
    list(data.lines, "LINE", total),
  }
  return table.concat(sections, "\n\n"), data
end
