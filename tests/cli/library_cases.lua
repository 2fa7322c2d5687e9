-- Calls the library with seeded random arguments, and prints each call with its results or error.
-- Any correct Lua 5.4 prints the same.
local pack, unpack = table.pack, table.unpack
local random = math.random
math.randomseed(6)

local function pick(list)
  return list[random(#list)]
end

local function show(...)
  local line = ""
  for index = 1, select("#", ...) do
    local value = select(index, ...)
    local kind = type(value)
    local is_object = kind == "table" or kind == "function" or kind == "thread"
    line = line .. " " .. (is_object and kind or ("%q"):format(value))
  end
  return line
end

local function try(name, action, ...)
  print(name .. show(...) .. " ->" .. show(pcall(action, ...)))
end

local function join(parts, most)
  local text = ""
  for _ = 1, random(0, most) do
    text = text .. pick(parts)
  end
  return text
end

-- stylua: ignore
local PARTS = {
  "a", "a", "b", ".", ".", "*", "+", "-", "?", "(", ")", "()", "(a*)", "(.-)", "(.)", "^", "$", "%",
  "[", "]", "[^", "[ab]", "[^a]", "[a-c]", "[]a]", "[%]-]", "[a-%d]", "%a", "%A", "%c", "%d", "%g",
  "%l", "%p", "%s", "%S", "%u", "%w", "%x", "%z", "%Z", "%.", "%\xc1", "%b", "%b()", "%baa", "%f",
  "%f[%w]", "%f[^a]", "%0", "%1", "%2", "\0", "\xe9", "a?", ".*", "%w+", "b-",
}
local LETTERS =
  { "a", "a", "a", "b", "b", "c", "A", "1", " ", "(", ")", "]", "-", "^", "\0", "\xe9" }
local NUMBERS = { -20, -2, -1, 0, 1, 1, 2, 2, 3, 4, 5, 6, 20, 2.0, "2" }
local ODD = { 1.5, "x", true, {}, 7, math.mininteger, math.maxinteger }
local REPLACEMENTS =
  { "", "x", "%0%1", "<%2>", "%%", "%", "%x", 7, show, { a = 1, b = false, c = {} } }

local function position()
  return random(3) > 1 and pick(random(10) > 1 and NUMBERS or ODD) or nil
end

local function all_matches(...)
  local found = ""
  for first, second in string.gmatch(...) do
    found = found .. show(first, second)
  end
  return found
end

for _ = 1, 3000 do
  local subject = random(50) > 1 and join(LETTERS, 10) or pick(ODD)
  local pattern = random(50) > 1 and join(PARTS, 4) or pick(ODD)
  try("find", string.find, subject, pattern, position(), random(8) == 1)
  try("match", string.match, subject, pattern, position())
  try("gmatch", all_matches, subject, pattern, position())
  try(
    "gsub",
    string.gsub,
    subject,
    pattern,
    pick(random(20) > 1 and REPLACEMENTS or ODD),
    position()
  )
end
for _, item in ipairs { "a?", "a-", "a+b", "(a)", "()", "a?a" } do
  for _, count in ipairs { 32, 33, 199, 200 } do
    local subject = item == "a+b" and "ab" or "aa"
    try("deep", string.find, subject:rep(count), item:rep(count))
  end
end
try("deep", string.find, ("ab"):rep(300), ("a?ab"):rep(300))
for _ = 1, 200 do
  try(
    "rep",
    string.rep,
    "a" .. join(LETTERS, 2),
    position(),
    random(2) == 1 and join(LETTERS, 2) or nil
  )
end
print(("abc"):rep(100000, "-") == ("abc-"):rep(99999) .. "abc", (""):rep(3, "x"), (""):rep(3))

-- A list that notes every read and write, so that their order is compared too.
local function watched(length)
  local items, notes = {}, ""
  for index = 1, length do
    items[index] = random(40) > 1 and random(9) or pick { "s", true, 2.5 }
  end
  local list = setmetatable({}, {
    __len = function()
      return length
    end,
    __index = function(_, key)
      notes = notes .. " r" .. key
      assert(#notes < 4000, "enough")
      return items[key]
    end,
    __newindex = function(_, key, value)
      notes = notes .. " w" .. key .. show(value)
      items[key] = value
    end,
  })
  return list, function()
    return notes
  end
end

local ORDERS = {
  function(a, b)
    return a > b
  end,
  function(a, b)
    return a // 3 < b // 3
  end,
  function(a, b)
    return a <= b
  end,
  function()
    return random(2) == 1
  end,
  rawequal,
  "x",
}

for _ = 1, 300 do
  for _, name in ipairs { "insert", "remove", "move", "concat", "unpack", "sort" } do
    local list, notes = watched(random(0, name == "sort" and 24 or 5))
    local arguments = { position(), position(), position(), random(2) == 1 and list or {} }
    if name == "sort" then
      arguments[1] = ORDERS[random(#ORDERS + 2)]
    end
    try(name, table[name], random(20) > 1 and list or pick(ODD), unpack(arguments, 1, random(0, 4)))
    print(notes())
  end
end

local records = {}
for index = 1, 2000 do
  records[index] = index
end
table.sort(records, function(a, b)
  return a * 7919 % 13 < b * 7919 % 13
end)
print(table.concat(records, " "))

for _, code in ipairs { "return 1", "", "x = = 1", "return x", (" "):rep(1022) .. "return 2" } do
  local function run(...)
    return assert(load(...))()
  end
  try("load", run, code)
  try("load", run, code, "=name", "t", { x = 5 })
  try("load", run, code, nil, "bt", nil)
  try("load", run, code:gmatch ".")
end
try("load", load, pack)
try("load", load, true)

local function random_body(threads)
  return function(...)
    local _ <close> = setmetatable({}, {
      __close = function(_, failure)
        print("closed" .. show(failure))
        assert(random(4) > 1, "in close")
      end,
    })
    for _ = 1, random(0, 3) do
      try("inner", coroutine[pick { "yield", "yield", "resume", "close", "status" }], pick(threads))
    end
    return pick { error, show, coroutine.yield }(pick { "text", {}, 3 }, select("#", ...))
  end
end

for _ = 1, 150 do
  local threads = {}
  for index = 1, 3 do
    threads[index] = coroutine.create(random_body(threads))
  end
  local wrapped = coroutine.wrap(random_body(threads))
  for _ = 1, 6 do
    local name = pick { "resume", "resume", "resume", "close", "status" }
    try(name, coroutine[name], pick(random(20) > 1 and threads or ODD), position())
    try("wrapped", wrapped, position())
  end
end
