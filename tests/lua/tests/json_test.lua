local json = require "keel.json"
local lu = require "luaunit"

TestJson = {}

function TestJson:test_values_come_back_the_same()
  local value = { list = { 1, 2.0, "é\0\n", false }, nested = { a = {} }, low = math.mininteger }
  for _, options in ipairs { {}, { pretty = true } } do
    local again = json.decode(json.encode(value, options))
    lu.assertEquals(again, value)
    lu.assertEquals({ math.type(again.list[1]), math.type(again.list[2]) }, { "integer", "float" })
  end
end

function TestJson:test_text_is_sorted_and_short()
  lu.assertEquals(json.encode { b = 0.1, a = { 1, 1.0 }, c = {} }, '{"a":[1,1.0],"b":0.1,"c":[]}')
  lu.assertEquals(json.encode({ a = { 1 } }, { pretty = true }), '{\n  "a": [\n    1\n  ]\n}')
  lu.assertEquals(json.encode(nil), "null")
end

function TestJson:test_a_list_may_be_built_in_any_order()
  local list = {}
  for i = 5, 1, -1 do
    list[i] = i
  end
  lu.assertEquals(json.encode(list), "[1,2,3,4,5]")
end

function TestJson:test_structs_sets_and_views()
  local Range = keel.structs.define { name = "Range", fields = { { "metres", 5 }, { "at", {} } } }
  local range, set = Range { at = { 1, 2 } }, keel.structs.set {}
  set:set(Range { metres = 9 })
  lu.assertEquals(json.encode { range }, '[{"at":[1,2],"metres":5}]')
  lu.assertEquals(json.encode(range.at), "[1,2]")
  lu.assertStrMatches(json.encode(set), '{"[%w_]+:Range":{"at":%[%],"metres":9}}')
end

function TestJson:test_null_is_nil()
  lu.assertEquals(json.decode '{"a":null,"b":[1,null,3]}', { b = { [1] = 1, [3] = 3 } })
  lu.assertEquals(table.pack(json.decode "null"), { n = 1 })
  lu.assertEquals(table.pack(json.decode "false"), { false, n = 1 })
end

function TestJson:test_files_from_windows_read_alike()
  lu.assertEquals(json.decode "\xef\xbb\xbf[1]\r\n", { 1 })
  lu.assertEquals(json.decode "\xff\xfe[\0001\0]\0", { 1 })
end

function TestJson:test_bad_text_gives_nil_and_the_place()
  local value, message = json.decode '{\n  "a": tru\n}'
  lu.assertNil(value)
  lu.assertStrContains(message, "line 2, column 10: ")
  lu.assertStrContains(select(2, json.decode(("["):rep(100000))), "64 levels")
  lu.assertStrContains(select(2, json.decode "[1,\n 2]\0"), "line 2, column 4: a NUL byte")
  lu.assertStrContains(select(2, json.decode('"' .. ("a"):rep(16 << 20) .. '"')), "16 MiB")
end

function TestJson:test_misuse_raises_at_the_line_with_the_path()
  local cycle = {}
  cycle.again = cycle
  local cases = {
    { "at units[1].hp: JSON cannot hold NaN", json.encode, { units = { { hp = 0 / 0 } } } },
    { "(JSON cannot hold infinity)", json.encode, math.huge },
    { "at name: JSON cannot hold a string that is not UTF-8", json.encode, { name = "\xff" } },
    { "use UTF-8", json.encode, { ["\xff"] = 1 } },
    { "without NULs", json.encode, { ["a\0"] = 1 } },
    { "the key 4 but no 3", json.encode, { { 1, 2, [4] = 4 } } },
    { "the key 7 but no 1", json.encode, { [7] = 1 } },
    { 'mixes the keys 1 and "n"', json.encode, { 1, n = 1 } },
    { "the key 0", json.encode, { [0] = 1, 2 } },
    { "the key true", json.encode, { [true] = 1 } },
    { "on_hit", json.encode, { on_hit = print } },
    { "again", json.encode, cycle },
    { "did you mean 'pretty'", json.encode, 1, { prety = true } },
    { "pretty", json.encode, 1, { pretty = 2 } },
    { "bad argument #1", json.decode, 3 },
  }
  for _, case in ipairs(cases) do
    local line
    local _, message = pcall(function()
      line = debug.getinfo(1, "l").currentline + 1
      case[2](case[3], case[4])
    end)
    lu.assertStrContains(message, "json_test.lua:" .. line .. ":")
    lu.assertStrContains(message, case[1])
  end
end

function test_a_view_with_a_hole_and_a_name_is_not_taken_for_a_list()
  local Box = keel.structs.define { name = "Box", fields = { { "items", { 1, 2, 3 } } } }
  local items = Box({}).items
  items[2], items.x = nil, 1
  lu.assertError(keel.json.encode, items)
end
