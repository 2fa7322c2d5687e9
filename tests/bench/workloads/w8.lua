-- Scripts that only compute, in a mod with its limits on. Each part takes a like share of the time.
local measure = require "measure"

local SCALE = measure.scale

local function calls()
  local function fibonacci(n)
    return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2)
  end
  local total = 0
  for _ = 1, SCALE do
    total = total + fibonacci(27)
  end
  return total
end

local function objects()
  local class, queue, total = { __index = { weight = 2 } }, {}, 0
  for index = 1, 80000 * SCALE do
    table.insert(queue, setmetatable({ size = index }, class))
    if #queue > 8 then
      local oldest = table.remove(queue, 1)
      total = total + oldest.size * oldest.weight
    end
  end
  return total
end

local function patterns()
  local random, lines, total = measure.random_source(), {}, 0
  for index = 1, 5000 * SCALE do
    lines[index] = ("  item_%d = { cost = %d, name = 'Iron Sword' }  "):format(index, random())
  end
  local text = table.concat(lines, "\n")
  for line in text:gmatch "[^\n]+" do
    local key, value = line:match("^%s*(.-)%s*$"):match "^([%w_]+)%s*=%s*(%b{})"
    total = total + #key + value:find "%d+" + value:find("name", 1, true)
  end
  return total + #text:gsub("(%a+) = ", "%1=") + #text:gsub("%u%l+", string.upper)
end

local function sorting()
  local random, numbers, records = measure.random_source(), {}, {}
  for index = 1, 30000 * SCALE do
    numbers[index] = random()
  end
  for index = 1, 10000 * SCALE do
    records[index] = { rank = random() }
  end
  table.sort(numbers)
  table.sort(records, function(a, b)
    return a.rank < b.rank
  end)
  return numbers[1000] + records[1000].rank
end

local function run()
  return measure.repeated(function()
    return calls() + objects() + patterns() + sorting()
  end)
end

return {
  title = "Computing in a mod",
  must_reach = 1 / 1.1,
  aim = 1,
  grows = "whole",
  keel = { host = "mod", flags = { "--cpu-limit", "10000" }, run = run },
  peer = { host = "lua", name = "Lua 5.4", run = run },
}
