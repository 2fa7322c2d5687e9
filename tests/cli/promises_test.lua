-- The first promise: programs keep working. stored_files_test.lua holds the second.
local header_names = require "tools.promised.header_names"
local list = require "tools.promised.list"
local lu = require "luaunit"
local lua_names = require "tools.promised.lua_names"
local parse = require "tools.api.parse"
local support = require "tests.cli.support"

local promised = list.parse(support.read_file(list.PATH))
local current = list.current(support.keel)

function test_nothing_that_is_promised_has_gone()
  local gone = table.concat(list.without(promised, current), "\n")
  lu.assertEquals(gone, "", "programs rely on these, so bring them back")
end

function test_all_that_is_public_is_listed()
  local new = table.concat(list.without(current, promised), "\n")
  lu.assertEquals(new, "", "run `make promise` to promise these")
end

function test_extending_the_list_never_drops_a_line()
  local text = list.extend("# note\r\nlua b\r\nlua old\r\n", { ["lua a"] = true, ["lua b"] = true })
  lu.assertEquals(list.without(list.parse(text), {}), { "lua a", "lua b", "lua old" })
end

-- Each change is { old, new }, and is made to the source alone.
local function assert_breaks(breaks, source, list_names, changes)
  local function entries(text)
    local found = {}
    list_names(text, function(format, ...)
      found[format:format(...)] = true
    end)
    return found
  end
  for _, change in ipairs(changes) do
    local first, last = assert(source:find(change[1], 1, true))
    local changed = source:sub(1, first - 1) .. change[2] .. source:sub(last + 1)
    lu.assertEquals(#list.without(entries(source), entries(changed)) > 0, breaks, change[2])
  end
end

function test_only_a_breaking_change_to_lua_removes_an_entry()
  local source = [[
/// @module shop
/// @class keel.Order
/// @field size? "small"|"large"
/// @function shop.buy
/// @param item string
/// @param order? keel.Order
/// @return integer price
]]
  local function names(text, add)
    lua_names(parse { { path = "shop.c", source = text } }, add)
  end
  assert_breaks(false, source, names, {
    { '"large"', '"large"|"huge"\n/// @field gift? boolean' },
    { "item string", "item? string|integer" },
    {
      "/// @return integer price",
      "/// @param note? string\n/// @return integer cost, string till",
    },
  })
  assert_breaks(true, source, names, {
    { "shop.buy", "shop.get" },
    { '|"large"', "" },
    { "size?", "size" },
    { "order?", "order" },
    { "/// @return", "/// @param note string\n/// @return" },
    { "integer price", "string till, integer price" },
  })
end

function test_only_a_breaking_change_to_the_header_removes_an_entry()
  local source = [[
typedef enum Size { SMALL = 0, LARGE = 1 } Size;
typedef struct Order { int count; Size size; } Order;
// It will not grow.
typedef struct Point { float x, y; } Point;
KEEL_API int buy(const Order *order);
]]
  assert_breaks(false, source, header_names, {
    { "LARGE = 1", "LARGE = 1, HUGE = 2," },
    { "Size size;", "Size size; // of each\n bool is_gift;" },
    { "KEEL_API int buy(", "KEEL_API void sell(void);\nKEEL_API int\nbuy(\n  " },
  })
  assert_breaks(true, source, header_names, {
    { "LARGE = 1", "LARGE = 2" },
    { "int count;", "bool is_gift; int count;" },
    { "float x, y;", "float x, y; float z;" },
    { "const Order", "Order" },
  })
end

support.main()
