local lu = require "luaunit"
local assert_refused = require "refusal"
local structs = keel.structs

local function define_options()
  local Option = structs.define { name = "Option" }
  local Range = structs.define { name = "Range", extends = Option, fields = { { "metres", 5 } } }
  local Sight = structs.define { name = "Sight", extends = "Range", fields = { { "arc", 1.5 } } }
  return Option, Range, Sight
end

local function define_unit()
  local Option, Range = define_options()
  return structs.define {
    name = "Unit",
    fields = {
      { "hp", 100, min = 0, max = 500 },
      { "lives", 3.0, type = "integer" },
      { "mode", "easy", choices = { "easy", "hard" } },
      { "alive", true },
      { "items", {} },
      { "range", Range { metres = 2 } },
      { "options", type = "structs", base = Option, exclude_base = true },
      { "leader", type = "struct", base = "Unit" },
    },
  }
end

local function full(name)
  return structs.type(name).name
end

function test_a_struct_starts_with_its_own_copy_of_the_defaults()
  local Unit = define_unit()
  local first, second = Unit(), Unit { hp = 0.5 }
  table.insert(first.items, 1)
  first.range.metres = 3
  lu.assertEquals({ second.hp, #second.items, second.range.metres }, { 0.5, 0, 2 })
  lu.assertEquals(math.type(first.lives), "integer")
  lu.assertNil(first.leader)
end

function test_a_field_without_a_default_gets_the_plainest_value_that_it_allows()
  local Plain = structs.define {
    name = "Plain",
    fields = {
      { "a", type = "boolean" },
      { "b", type = "number" },
      { "c", type = "integer", min = 2 },
      { "d", type = "number", max = -1 },
      { "e", type = "string" },
      { "f", choices = { "x", "y" } },
      { "g", type = "table" },
      { "h", type = "structs" },
    },
  }
  local fields = ' { a = false, b = 0, c = 2, d = -1, e = "", f = "x", g = {}, h = set {} }'
  lu.assertEquals(tostring(Plain()), Plain.name .. fields)
end

function test_a_write_that_breaks_the_declaration_changes_nothing()
  local Unit = define_unit()
  local Option, Range = structs.type "Option", structs.type "Range"
  local unit = Unit()
  local cases = {
    { "hp", 501, "'hp' of " .. Unit.name .. " must be at most 500, got 501" },
    { "hp", -0.5, "must be at least 0, got -0.5" },
    { "hp", 0 / 0, "must be a number, got NaN" },
    { "hp", "5", 'must be a number, got "5"' },
    { "hp", nil, "must be a number, got nil" },
    { "hp", print, "cannot copy a function at 'hp'" },
    { "lives", 2.5, "must be an integer, got 2.5" },
    { "lives", 2 ^ 63, "must be an integer" },
    { "lives", 0 / 0, "must be an integer, got NaN" },
    { "mode", "hrad", 'must be one of "easy", "hard", got "hrad"; did you mean \'hard\'?' },
    { "mode", 1, "must be a string, got 1" },
    { "alive", 1, "must be true or false, got 1" },
    { "items", Range(), "must be a table, got a " .. Range.name },
    { "range", Option(), "must be a " .. Range.name .. ", got a " .. Option.name },
    { "range", nil, "must be a struct, got nil" },
    { "range", { meters = 1 }, "did you mean 'metres'?" },
    { "options", 1, "must be a struct set or a list of structs" },
    { "options", { Option() }, "item 1 must be a struct that extends " .. Option.name },
    { "options", { Range(), Range() }, "items 1 and 2 are both a " .. Range.name },
    { "options", { first = Range() }, "it is not a list" },
    { "itmes", {}, "has no field 'itmes'; did you mean 'items'?" },
    { 1, 1, "are named by strings, got a number" },
  }
  for _, case in ipairs(cases) do
    assert_refused(case[3], function()
      unit[case[1]] = case[2]
    end)
  end
  assert_refused("'range.metres' of " .. Unit.name .. " must be a number", function()
    unit.range.metres = false
  end)
  assert_refused("did you mean 'alive'?", function()
    return unit.alvie
  end)
  lu.assertTrue(unit == Unit())
end

function test_plain_tables_become_structs_and_sets()
  local Unit = define_unit()
  local unit = Unit { leader = { range = { metres = 7 } }, options = { structs.type "Sight"() } }
  lu.assertEquals(unit.leader.range.metres, 7)
  lu.assertEquals(unit.options:find("Range").arc, 1.5)
  unit.leader = nil
  lu.assertNil(unit.leader)
end

function test_one_field_assigned_to_another_is_a_copy()
  local pair = structs.define { name = "Pair", fields = { { "a", { 1 } }, { "b", {} } } }()
  local a = pair.a
  pair.b, pair.a = a, a
  a[1] = 2
  lu.assertEquals({ pair.a[1], pair.b[1] }, { 2, 1 })
end

function test_inherited_fields_come_first_and_may_get_a_new_default()
  local Base = structs.define { name = "Base", fields = { { "z", 1, max = 9 }, { "y", 2 } } }
  local Derived =
    structs.define { name = "Derived", extends = Base, fields = { { "x", 3 }, { "z", 4 } } }
  local seen = {}
  for name, value in pairs(Derived()) do
    seen[#seen + 1] = name .. value
  end
  lu.assertEquals(seen, { "z4", "y2", "x3" })
  lu.assertEquals(Base().z, 1)
  assert_refused("must be at most 9", Derived, { z = 10 })
  local changed = { name = "Other", extends = Base, fields = { { "z", type = "string" } } }
  assert_refused("inherited with the type 'number'", structs.define, changed)
end

function test_a_bad_declaration_is_refused_and_defines_nothing()
  local Option = define_options()
  local cases = {
    { { "hp", 1, mni = 0 }, "unknown option 'mni'; did you mean 'min'?" },
    { { "hp", 1, type = "interger" }, "did you mean 'integer'?" },
    { { "hp", default = 1 }, "write { name, default, option = value }" },
    { { "hp", 1, 2 }, "unexpected key 3" },
    { { "hp" }, "needs a default or a 'type'" },
    { { "hp", 0 / 0 }, "the default must be a number, got NaN" },
    { { "hp", 1, min = 0 / 0 }, "'min' must be a number, got NaN" },
    { { "hp", 1, min = 2, max = 0 }, "'min' (2) is above 'max' (0)" },
    { { "hp", 1, min = 2 }, "the default must be at least 2, got 1" },
    { { "hp", "", max = 2 }, "'max' does not go with the type 'string'" },
    { { "hp", 1, label = 1 }, "'label' must be a string" },
    { { "hp", 1, choices = {} }, "'choices' must be a list of one or more" },
    { { "hp", 1, choices = { 1, "a" } }, "each choice must be a number" },
    { { "hp", 1, choices = { 2 } }, "the default must be one of 2, got 1" },
    { { "hp", print }, "a function at '[1][2]' of the fields" },
    { { "hp", Option }, "pass its name, or a struct made with it" },
    { { "hp", type = "struct", base = "Optoin" }, "did you mean '" .. Option.name .. "'?" },
    { { "hp", type = "structs", exclude_base = true }, "'exclude_base' needs a 'base'" },
    { { "hp", {}, type = "struct", base = "Bad" }, "its base is the type itself" },
    { { "max hp", 1 }, "ASCII letters, digits and underscores" },
    { "hp", "must be a table that starts with its name" },
  }
  for _, case in ipairs(cases) do
    assert_refused(case[2], structs.define, { name = "Bad", fields = { case[1] } })
  end
  assert_refused(
    "declared twice",
    structs.define,
    { name = "Bad", fields = { { "a", 1 }, { "a", 1 } } }
  )
  assert_refused("'fields' must be a list", structs.define, { name = "Bad", fields = { hp = 1 } })
  assert_refused("no struct type is named", structs.type, "Bad")
end

function test_a_type_has_at_most_1024_fields()
  local fields = {}
  for i = 1, 1024 do
    fields[i] = { "field" .. i, i }
  end
  local Wide = structs.define { name = "Wide", fields = fields }
  lu.assertEquals(Wide().field1024, 1024)
  local wider = { name = "Wider", extends = Wide, fields = { { "more", 1 } } }
  assert_refused("more than 1024 fields", structs.define, wider)
end

function test_a_set_holds_one_of_each_exact_type()
  local Option, Range, Sight = define_options()
  local set = structs.set { base = Option, exclude_base = true }
  local range = Range { metres = 9 }
  set:set(Sight { metres = 1 })
  set:set(Range())
  set:set(range)
  range.metres = 0
  lu.assertEquals({ #set, set:find(Range).metres, set:find(Option).metres }, { 2, 9, 1 })
  set:find(full "Sight").arc = 3
  lu.assertEquals(set[1].arc, 3)
  lu.assertEquals({ structs.type(set[1]) == Sight, structs.type(set[2]) == Sight }, { true, false })
  assert_refused("must be a struct that extends " .. Option.name, set.set, set, Option())
  lu.assertEquals({ set:remove(Range), set:remove(Range), #set }, { 2, 0, 0 })
  lu.assertNil(set:find(Option))
end

function test_plain_lists_and_views_follow_the_same_rules()
  local Unit = define_unit()
  local Range, Sight = structs.type "Range", structs.type "Sight"
  local function items()
    return { Sight { metres = 1 }, "other", Range(), 7, Range() }
  end
  for _, list in ipairs { items(), Unit({ items = items() }).items } do
    structs.set_unique_by_type(list, Range { metres = 9 })
    structs.set_unique_by_type(list, Unit())
    lu.assertEquals({ #list, list[3].metres, list[4], list[5].hp }, { 5, 9, 7, 100 })
    lu.assertEquals(structs.find_by_type(list, Range).metres, 9)
    lu.assertEquals(structs.find_by_type(list, "Option").metres, 1)
    lu.assertEquals(structs.remove_by_type(list, Range), 2)
    lu.assertEquals({ #list, list[1], list[2] }, { 3, "other", 7 })
    lu.assertNil(structs.find_by_type(list, Sight))
  end
end

function test_structs_and_sets_travel_as_copies()
  local Option, Range = define_options()
  local set = structs.set { base = Option }
  set:set(Range { metres = 9 })
  keel.messages.listen("Test.Options", function(payload)
    payload.options:find(Range).metres = 1
  end)
  local heard = keel.testing.record "Test.Options"
  keel.messages.send("Test.Options", { options = set })
  lu.assertEquals(set:find(Range).metres, 9)
  lu.assertTrue(heard[1].options == set)
  lu.assertFalse(rawequal(keel.copy(set), set))
end

function test_misuse_raises_at_the_callers_line()
  local Option, Range = define_options()
  local set, nan = structs.set(), 0 / 0
  local cases = {
    { "table expected", structs.define, nan },
    { "'name'", structs.define, {} },
    { "'name'", structs.define, { name = nan } },
    { "no colon", structs.define, { name = "other:Name" } },
    { "already defined", structs.define, { name = "Range" } },
    { "did you mean 'extends'", structs.define, { name = "A", extend = Option } },
    {
      "option 'extends': a struct type or its name",
      structs.define,
      { name = "A", extends = nan },
    },
    { "'fields' must be a list", structs.define, { name = "A", fields = nan } },
    { "a struct type or its name expected, got number", structs.type, nan },
    { "a struct type or its name expected", structs.type, "Range\0" },
    { "table expected", structs.set, nan },
    { "option 'base'", structs.set, { base = nan } },
    { "'exclude_base' needs a 'base'", structs.set, { exclude_base = true } },
    { "takes a table of fields, got NaN", Range, nan },
    { "takes its fields by name", Range, { 9 } },
    { "must be a number, got NaN", Range, { metres = nan } },
    { "keel.Struct expected, got number", set.set, set, nan },
    { "got its type", set.set, set, Range },
    { "keel.StructSet expected", set.set, Range() },
    { "keel.StructSet expected", set.find, nan, Range },
    { "got a struct", set.find, set, Range() },
    { "did you mean '" .. Range.name, set.remove, set, "Rnage" },
    { "table expected", structs.set_unique_by_type, nan, Range() },
    { "keel.Struct expected", structs.set_unique_by_type, {}, {} },
    { "table expected", structs.find_by_type, Range(), Range },
    { "a struct type or its name expected", structs.find_by_type, {}, nan },
    { "table expected", structs.remove_by_type, nan, Range },
    { "a struct type or its name expected", structs.remove_by_type, set, nan },
  }
  for _, case in ipairs(cases) do
    assert_refused(table.unpack(case))
  end
  assert_refused("is changed with :set", function()
    set[1] = Range()
  end)
  assert_refused("did you mean 'remove'", function()
    set:remvoe(Range)
  end)
  lu.assertNil(set[nan])
end
