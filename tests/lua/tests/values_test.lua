local lu = require "luaunit"
local assert_refused = require "refusal"

local function new_bag(items)
  local Bag = keel.structs.define { name = "Bag", fields = { { "items", {} }, { "hp", 1 } } }
  return Bag { items = items }, Bag
end

local function nested(levels)
  local value = {}
  for _ = 2, levels do
    value = { inner = value }
  end
  return value
end

local function keys_of(view)
  local keys = {}
  for key in pairs(view) do
    keys[#keys + 1] = key
  end
  return keys
end

function test_a_copy_keeps_every_scalar_as_it_was()
  local original = { 1, 1.0, math.mininteger, -math.huge, "a\0b", false, [2.5] = { [true] = "" } }
  local copy = keel.copy(original)
  lu.assertEquals(copy, original)
  lu.assertNotIs(copy[2.5], original[2.5])
  lu.assertEquals({ math.type(copy[1]), math.type(copy[2]) }, { "integer", "float" })
  lu.assertNaN(keel.copy(0 / 0))
  lu.assertNil(keel.copy(nil))
end

function test_a_copy_ignores_metatables_and_unfolds_shared_tables()
  local shared = setmetatable({ 1 }, { __index = error, __pairs = error, __len = error })
  local copy = keel.copy { shared, shared }
  lu.assertEquals(copy, { { 1 }, { 1 } })
  lu.assertNotIs(copy[1], copy[2])
  lu.assertNil(getmetatable(copy[1]))
end

function test_what_is_no_value_is_refused_with_its_path()
  local cycle, doubling = { a = {} }, {}
  cycle.a[1] = cycle
  for _ = 1, 60 do
    doubling = { doubling, doubling }
  end
  local _, Bag = new_bag()
  local cases = {
    { "cannot copy a function;", print },
    { "a function at 'items[2].use'", { items = { 1, { use = print } } } },
    { "a thread at '[\"a b\"]'", { ["a b"] = coroutine.create(print) } },
    { "a keel.Handle at 'h'", { h = keel.handle.generate() } },
    { "a keel.StructType at '[1]'; pass its name", { Bag } },
    { "a key that is a table at 'set'", { set = { [{}] = true } } },
    { "a table that contains itself at 'a[1]'", cycle },
    { "more than 64 levels of tables at 'inner.inner", nested(65) },
    { "more than 64 levels", { { Bag { items = nested(62) } } } },
    { "more than 16 MiB at 'text'", { text = ("x"):rep(16 << 20) } },
    { "more than 16 MiB at '[1][1]", doubling },
  }
  for _, case in ipairs(cases) do
    assert_refused(case[1], keel.copy, case[2])
  end
  assert_refused("value expected", keel.copy)
  lu.assertEquals(keel.copy(nested(64)), nested(64))
end

function test_keys_come_sorted_and_then_as_they_are_added()
  local items = new_bag({ "x", "y", b = 1, ab = 1, a = 1, [10] = 1, [-0.5] = 1, [true] = 1 }).items
  items.A = 1
  lu.assertEquals(keys_of(items), { 1, 2, true, -0.5, 10, "a", "ab", "b", "A" })
end

function test_writes_through_views_are_real()
  local bag = new_bag { { count = 1 }, { count = 2 } }
  bag.items[2].count = 3
  table.insert(bag.items, { count = 4 })
  lu.assertEquals(keel.copy(bag.items), { { count = 1 }, { count = 3 }, { count = 4 } })
  lu.assertEquals(tostring(bag.items[1]), "{ count = 1 }")
  lu.assertIs(bag.items[1], bag.items[1.0])
  lu.assertNil(bag.items[print])
  lu.assertNil(bag.items[0 / 0])
end

function test_a_view_follows_its_element_and_outlives_its_place()
  local bag = new_bag { { id = 1 }, { id = 2 } }
  local items = bag.items
  local first = items[1]
  items[1], items[2] = items[2], items[1]
  first.id = 10
  lu.assertEquals(items[2].id, 10)
  lu.assertIs(table.remove(items), first)
  bag.items = {}
  collectgarbage()
  lu.assertEquals({ first.id, #items, #bag.items }, { 10, 1, 0 })
end

function test_any_other_assignment_copies()
  local plain = { id = 1 }
  local bag, Bag = new_bag {}
  local other = Bag()
  bag.items[1] = plain
  other.items[1] = bag.items[1]
  bag.items[1].self = bag.items
  plain.id, bag.items[1].id = 2, 3
  lu.assertEquals(keel.copy(other.items), { { id = 1 } })
  lu.assertEquals(keel.copy(bag.items), { { id = 3, self = { { id = 1 } } } })
end

local function by_rank(a, b)
  return a.rank < b.rank
end

-- Each gets a list of `{ rank }`, two positions in it, and a new element.
local OPERATIONS = {
  function(list, _, _, fresh)
    list[#list + 1] = fresh
  end,
  function(list, i, _, fresh)
    table.insert(list, i, fresh)
  end,
  function(list, i, j)
    list[i], list[j] = list[j], list[i]
  end,
  function(list, i, j)
    list[i] = list[j]
  end,
  function(list, i, j)
    table.insert(list, j, table.remove(list, i))
  end,
  function(list, i)
    return #list > 4 and table.remove(list, i).rank
  end,
  function(list, i, j)
    table.move(list, i, math.min(i + 2, #list), j)
  end,
  function(list)
    table.sort(list, by_rank)
  end,
  function(list, i, j)
    return select("#", table.unpack(list, i, j))
  end,
  function(list, i, j, fresh)
    list["key" .. j % 5] = i % 2 == 0 and fresh.rank or nil
  end,
}

function test_random_operations_agree_with_a_plain_table()
  local bag = new_bag()
  for seed = 1, 10 do
    math.randomseed(seed)
    local plain = { { rank = 1 }, { rank = 2 }, { rank = 3 } }
    bag.items = plain
    local view = bag.items
    local held_plain, held_view = plain[1], view[1]
    for step = 1, 150 do
      local operation = OPERATIONS[math.random(#OPERATIONS)]
      local i, j, rank = math.random(#plain), math.random(#plain), math.random(20)
      lu.assertEquals(
        operation(view, i, j, { rank = rank }),
        operation(plain, i, j, { rank = rank })
      )
      held_plain.step, held_view.step = step, step
      if step % 7 == 0 then
        held_plain, held_view = plain[#plain], view[#view]
      end
      lu.assertEquals(#view, #plain)
      lu.assertEquals(keel.copy(view), plain)
    end
  end
end

function test_the_library_works_on_views_of_scalars()
  local items = new_bag({ "c", "a", "b" }).items
  table.sort(items)
  lu.assertEquals(table.concat(items, ","), "a,b,c")
  lu.assertEquals(table.move(items, 1, 2, 1, {}), { "a", "b" })
  lu.assertEquals({ next(items) }, { 1, "a" })
  lu.assertNil(next(items, 3))
  local seen = {}
  for index, item in ipairs(items) do
    seen[index] = item
  end
  lu.assertEquals(seen, { "a", "b", "c" })
end

function test_keys_may_be_cleared_during_a_walk()
  local source = {}
  for i = 1, 50 do
    source[i], source["key" .. i] = i, { i }
  end
  local items, count = new_bag(source).items, 0
  for key in next, items do
    items[key] = nil
    count = count + 1
  end
  lu.assertEquals(count, 100)
  lu.assertNil(next(items))
end

function test_a_refused_write_changes_nothing()
  local original = { 3, 1, "x", { 2 } }
  local bag = new_bag(original)
  local items = bag.items
  assert_refused("a function at 'items[4].f.g' of ", function()
    items[4].f = { g = print }
  end)
  assert_refused("would nest more than 64 levels", function()
    items[4][1] = nested(62)
  end)
  assert_refused(
    "would make it larger than 16 MiB",
    table.insert,
    items,
    1,
    ("x"):rep((16 << 20) - 9)
  )
  assert_refused("a function at 'items[1]'", table.insert, items, 1, print)
  assert_refused("a function at 'items[5]'", table.insert, items, print)
  assert_refused("a function at 'items[2]'", table.move, { print }, 1, 1, 2, items)
  assert_refused("wrong number of arguments", table.insert, items)
  assert_refused("position out of bounds", table.insert, items, 9, 1)
  assert_refused("position out of bounds", table.remove, items, 9)
  assert_refused("no integer representation", table.remove, items, 0 / 0)
  assert_refused("function expected", table.sort, items, 1)
  assert_refused("invalid key to 'next'", next, items, "absent")
  for _, key in ipairs { 0 / 0, {}, items } do
    assert_refused("a key must be a string, a number, a boolean, an actor or a player", function()
      items[key] = 1
    end)
  end
  lu.assertErrorMsgContains("attempt to compare", table.sort, items)
  lu.assertEquals(keel.copy(items), original)
end

function test_a_list_that_changes_while_it_is_sorted_raises()
  local items = new_bag({ 3, 1, 2 }).items
  assert_refused("changed while it was being sorted", table.sort, items, function(a, b)
    items[3] = nil
    return a < b
  end)
end

function test_number_fields_make_no_garbage()
  local bag = new_bag()
  collectgarbage "stop"
  local before = collectgarbage "count"
  for _ = 1, 1000 do
    bag.hp = bag.hp + 0.5
  end
  lu.assertEquals(collectgarbage "count", before)
  lu.assertEquals(bag.hp, 501)
end

function test_large_values_that_only_views_hold_do_not_pile_up()
  local bag = new_bag()
  local large, views = { ("x"):rep(1 << 20) }, setmetatable({}, { __mode = "k" })
  for _ = 1, 100 do
    bag.items = large
    views[bag.items] = true
  end
  lu.assertTrue(#keys_of(views) < 10)
end

function test_a_view_that_a_finalizer_brings_back_is_safe()
  local _, Bag = new_bag()
  local saved, written
  do
    local holder = setmetatable({}, {
      __gc = function(self)
        saved = self.bag
      end,
    })
    holder.bag = Bag()
    local live = Bag()
    setmetatable({}, {
      __gc = function()
        written = { pcall(table.insert, live.items, 1) }
      end,
    })
    collectgarbage()
  end
  collectgarbage()
  lu.assertStrContains(written[2], "__gc")
  assert_refused("was collected", function()
    return saved.hp
  end)
  lu.assertErrorMsgContains("was collected", tostring, saved)
  assert_refused("cannot copy a keel.Struct", keel.copy, saved)
end
