#include "core/base/array.h"
#include "core/value/describe.h"
#include "tests/core/support/values.h"

#include <math.h>
#include <stdio.h>

static KeelValue at(KeelValue table, int64_t position)
{
    return keel_table_get(table.node, keel_integer(position));
}

static void put(KeelValue table, int64_t position, KeelValue value)
{
    assert_int_equal(keel_table_set(table.node, keel_integer(position), value, NULL), KEEL_OK);
}

// The size, worked out from the stated rule alone.
static size_t count_size(KeelValue value)
{
    if (value.type != KEEL_TABLE) {
        return 8 + (value.type == KEEL_STRING ? value.string->size : 0);
    }
    size_t size = 32;
    KeelPair pair;
    for (size_t cursor = 0; keel_table_next(value.node, &cursor, &pair);) {
        size += count_size(pair.value) + (pair.key.type == KEEL_STRING ? count_size(pair.key) : 0);
    }
    return size;
}

// The model is an array with 0 for nil. Its first half stands for integer keys, from 0.
enum { KEY_COUNT = 400, INTEGER_KEYS = KEY_COUNT / 2 };

typedef struct Model {
    KeelValue table;
    KeelValue keys[KEY_COUNT];
    int64_t values[KEY_COUNT];
} Model;

static void check_model(const Model *model)
{
    size_t count = 0;
    for (size_t i = 0; i < KEY_COUNT; i++) {
        KeelValue value = keel_table_get(model->table.node, model->keys[i]);
        assert_int_equal(value.type == KEEL_NIL ? 0 : value.integer, model->values[i]);
        count += model->values[i] != 0;
    }
    size_t length = keel_table_length(model->table.node);
    assert_true(length == 0 || model->values[length] != 0);
    assert_true(length + 1 == INTEGER_KEYS || model->values[length + 1] == 0);
    assert_int_equal(keel_table_count(model->table.node), count);
    assert_int_equal(keel_value_size(model->table), count_size(model->table));
}

static void write_model(Model *model, size_t key, int64_t value)
{
    KeelValue stored = value ? keel_integer(value) : (KeelValue){0};
    assert_int_equal(keel_table_set(model->table.node, model->keys[key], stored, NULL), KEEL_OK);
    model->values[key] = value;
}

// Walks by key, as `next` does, and clears some keys on the way. Each value is its own.
static void walk_and_clear(Model *model, TestRandom *random)
{
    size_t expected = keel_table_count(model->table.node);
    size_t cursor = 0;
    KeelPair pair;
    while (keel_table_next(model->table.node, &cursor, &pair)) {
        size_t key = 0;
        while (model->values[key] != pair.value.integer) {
            key++;
        }
        assert_true(keel_value_equal(pair.key, model->keys[key]));
        if (test_random(random) % 8 != 0) {
            write_model(model, key, 0);
        }
        assert_true(keel_table_cursor_after(model->table.node, model->keys[key], &cursor));
        expected--;
    }
    assert_int_equal(expected, 0);
}

static void change_model(Model *model, TestRandom *random, int64_t fresh)
{
    size_t length = keel_table_length(model->table.node);
    size_t position = (size_t)test_random_between(random, 1, (int64_t)length + 1);
    int64_t *tail = &model->values[position];
    uint64_t choice = test_random(random) % 1000;
    bool has_room = length + 1 < INTEGER_KEYS;
    if (choice < 3) {
        walk_and_clear(model, random);
    } else if (choice < 300 && has_room) {
        write_model(model, length + 1, fresh);
    } else if (choice < 400 && has_room) {
        assert_int_equal(keel_table_insert(model->table.node, position, keel_integer(fresh), NULL),
                         KEEL_OK);
        memmove(tail + 1, tail, (length + 1 - position) * sizeof *tail);
        *tail = fresh;
    } else if (choice < 500 && position <= length) {
        keel_table_remove(model->table.node, position);
        memmove(tail, tail + 1, (length - position) * sizeof *tail);
        model->values[length] = 0;
    } else {
        write_model(model, test_random(random) % KEY_COUNT, choice % 3 == 0 ? fresh : 0);
    }
}

static void agrees_with_an_array(void **state)
{
    for (uint64_t seed = 1; seed <= 12; seed++) {
        TestRandom random = {seed};
        Model model = {test_value(*state, "{}"), {{0}}, {0}};
        for (int i = 0; i < KEY_COUNT; i++) {
            char name[16];
            (void)snprintf(name, sizeof name, "key%d", i);
            model.keys[i] = i < INTEGER_KEYS ? keel_integer(i) : test_string(*state, name);
        }
        model.keys[0] = keel_float(0.5);
        for (int64_t step = 1; step <= 1500; step++) {
            change_model(&model, &random, step);
            check_model(&model);
        }
        KeelValue copy = {0};
        assert_int_equal(keel_value_copy(*state, model.table, &copy), KEEL_OK);
        assert_true(keel_value_equal(copy, model.table));
        keel_value_release(model.table);
        model.table = copy;
        check_model(&model);
        keel_value_release(copy);
        for (size_t i = 0; i < KEY_COUNT; i++) {
            keel_value_release(model.keys[i]);
        }
    }
}

static void sizes_hold_while_nodes_move_and_share_slots(void **state)
{
    enum { HELD = 12 };
    TestRandom random = {7};
    KeelValue held[HELD];
    for (size_t i = 0; i < HELD; i++) {
        held[i] = test_value(*state, "{{'a'},{{}},'text'}");
    }
    for (int step = 0; step < 20000; step++) {
        KeelValue *first = &held[test_random(&random) % HELD];
        KeelValue *second = &held[test_random(&random) % HELD];
        KeelValue element = at(*first, test_random_between(&random, 1, 4));
        int64_t position = test_random_between(&random, 1, 4);
        uint64_t choice = test_random(&random) % 4;
        if (choice == 0 && element.type == KEEL_TABLE) {
            KeelValue old = *second;
            *second = keel_value_retain(element);
            keel_value_release(old);
        } else if (choice == 1 && keel_value_size(*second) < 400) {
            put(*first, position, *second);
        } else if (keel_value_size(element) < 400) {
            put(*first, position, element);
        }
        assert_int_equal(keel_value_size(*second), count_size(*second));
    }
    for (size_t i = 0; i < HELD; i++) {
        keel_value_release(held[i]);
    }
}

static void keeps_the_order_of_additions(void **state)
{
    KeelValue table = test_value(*state, "{z=1,a=2,[3]='c',[true]=0,[2.0]='b',[1]='a'}");
    keel_table_take_named(table.node, "z", (KeelValue){0}, NULL);
    keel_table_take_named(table.node, "z", keel_integer(5), NULL);
    test_assert_described(table, "{ \"a\", \"b\", \"c\", a = 2, [true] = 0, z = 5 }");
    keel_value_release(table);
}

static void a_list_has_no_holes_and_no_other_keys(void **state)
{
    KeelValue table = test_value(*state, "{1,2,3}");
    assert_true(keel_table_is_list(table.node));
    put(table, 2, (KeelValue){0});
    put(table, 9, keel_integer(9));
    assert_int_equal(keel_table_length(table.node), keel_table_count(table.node));
    assert_false(keel_table_is_list(table.node));
    keel_value_release(table);
}

static void a_queue_stays_small(void **state)
{
    KeelValue queue = test_value(*state, "{}");
    for (int64_t tail = 1; tail <= 100000; tail++) {
        put(queue, tail, keel_integer(tail));
        put(queue, tail - 10, (KeelValue){0});
        assert_int_equal(at(queue, tail > 9 ? tail - 9 : 1).integer, tail > 9 ? tail - 9 : 1);
    }
    assert_int_equal(keel_table_count(queue.node), 10);
    assert_in_range(keel_memory_used(*state), 0, 8192);
    keel_value_release(queue);
}

static void a_node_keeps_its_identity_only_in_its_own_table(void **state)
{
    KeelValue table = test_value(*state, "{{1},{2}}");
    KeelValue first = keel_value_retain(at(table, 1));
    put(table, 1, at(table, 2));
    put(table, 2, first);
    assert_ptr_equal(at(table, 2).node, first.node);
    assert_true(keel_node_is_overridden(table.node));

    put(at(table, 1), 2, first);
    put(first, 2, table);
    put(first, 1, keel_integer(9));
    test_assert_described(table, "{ { 2, { 1 } }, { 9, { { 2, { 1 } }, { 1 } } } }");
    keel_value_release(table);
    test_assert_described(first, "{ 9, { { 2, { 1 } }, { 1 } } }");
    keel_value_release(first);
}

static void depth_is_limited_through_live_writes(void **state)
{
    KeelValue root = test_value(*state, "{}");
    KeelValue empty = test_value(*state, "{}");
    KeelValue inner = root;
    for (int level = 2; level <= KEEL_VALUE_DEPTH_LIMIT; level++) {
        put(inner, 1, empty);
        inner = at(inner, 1);
    }
    KeelError error;
    assert_int_equal(keel_table_set(inner.node, keel_integer(1), empty, &error), KEEL_TOO_LARGE);
    assert_non_null(strstr(error.message, "...' of the table would nest more than 64 levels"));
    assert_int_equal(keel_table_set(empty.node, keel_integer(1), root, NULL), KEEL_TOO_LARGE);

    // Taken out, it may grow by a level, and then it does not fit back in until it shrinks.
    KeelValue branch = keel_value_retain(at(root, 1));
    put(root, 1, (KeelValue){0});
    put(inner, 1, empty);
    assert_int_equal(keel_table_set(root.node, keel_integer(1), branch, NULL), KEEL_TOO_LARGE);
    put(inner, 1, (KeelValue){0});
    put(root, 1, branch);
    keel_value_release(branch);
    keel_value_release(empty);
    keel_value_release(root);
}

static void size_is_limited_to_the_byte_and_counts_each_slot(void **state)
{
    KeelValue root = test_value(*state, "{{}}");
    put(root, 2, at(root, 1));
    size_t fitting = (KEEL_VALUE_SIZE_LIMIT - 3 * 32) / 2 - 8;
    char *bytes = keel_allocate(*state, fitting + 1);
    KeelNode *inner = at(root, 1).node;
    KeelValue string = {0};
    KeelError error;
    assert_int_equal(keel_string_new(*state, bytes, fitting + 1, &string), KEEL_OK);
    assert_int_equal(keel_table_append(inner, string, &error), KEEL_TOO_LARGE);
    assert_string_equal(error.message, "'[1][1]' of the table would make it larger than 16 MiB");
    assert_int_equal(keel_string_new(*state, bytes, fitting, &string), KEEL_OK);
    assert_int_equal(keel_table_append(inner, string, &error), KEEL_OK);
    assert_int_equal(keel_value_size(root), KEEL_VALUE_SIZE_LIMIT);
    keel_free(bytes);
    keel_value_release(root);
}

static void refuses_what_cannot_be_a_key(void **state)
{
    KeelValue table = test_value(*state, "{}");
    KeelValue keys[] = {{0}, keel_float(NAN), table};
    for (size_t i = 0; i < KEEL_COUNT(keys); i++) {
        assert_int_equal(keel_table_take(table.node, keys[i], test_string(*state, "x"), NULL),
                         KEEL_INVALID);
        assert_int_equal(keel_table_get(table.node, keys[i]).type, KEEL_NIL);
    }
    keel_value_release(table);
}

static void numbers_compare_exactly(void **state)
{
    (void)state;
    assert_true(keel_value_equal(keel_integer(1), keel_float(1.0)));
    assert_true(keel_value_equal(keel_float(NAN), keel_float(NAN)));
    assert_true(keel_number_compare(keel_integer((1LL << 53) + 1), keel_float(0x1p53)) > 0);
    assert_true(keel_number_compare(keel_integer(INT64_MAX), keel_float(0x1p63)) < 0);
    assert_true(keel_number_compare(keel_integer(INT64_MIN), keel_float(-0x1p63)) == 0);
    assert_true(keel_number_compare(keel_float(-0.5), keel_integer(0)) < 0);
    assert_true(keel_number_compare(keel_float(-INFINITY), keel_integer(INT64_MIN)) < 0);
}

static void reorders_in_one_write(void **state)
{
    KeelValue table = test_value(*state, "{10,11,12,13,14,15}");
    keel_node_clear_marks(table.node);
    keel_table_reorder(table.node, (size_t[]){2, 0, 1, 3, 5, 4});
    test_assert_described(table, "{ 12, 10, 11, 13, 15, 14 }");
    assert_true(keel_node_is_overridden(table.node));
    keel_value_release(table);
}

static void a_write_without_memory_changes_nothing(void **state)
{
    static const char *const before = "{1,2,[4]=4,[5]={5},a='x'}";
    static const char *const keys[] = {"3", "'b'", "'a'", "1"};
    KeelValue value = test_value(*state, "{{1,2},name='x',{a={}}}");
    for (size_t i = 0; i < KEEL_COUNT(keys); i++) {
        KeelValue key = test_value(*state, keys[i]);
        KeelValue expected = test_value(*state, before);
        KeelStatus status = KEEL_NO_MEMORY;
        for (long count = 0; status != KEEL_OK; count++) {
            KeelValue table = {0};
            assert_int_equal(keel_value_copy(*state, expected, &table), KEEL_OK);
            test_memory_fail_after(count);
            status = key.type == KEEL_INTEGER ? keel_table_insert(table.node, (size_t)key.integer,
                                                                  keel_value_retain(value), NULL)
                                              : keel_table_set(table.node, key, value, NULL);
            assert_int_equal(status, test_memory_has_failed() ? KEEL_NO_MEMORY : KEEL_OK);
            test_memory_fail_after(-1);
            assert_int_equal(keel_value_equal(table, expected), status != KEEL_OK);
            assert_int_equal(keel_value_size(table), count_size(table));
            keel_value_release(table);
        }
        keel_value_release(expected);
        keel_value_release(key);
    }
    keel_value_release(value);
}

static void descriptions_are_short_and_safe_to_show(void **state)
{
    KeelValue table = test_value(*state, "{'\x1b\n\"',['a b']='\xff',['é']=1.0}");
    test_assert_described(table, "{ \"\\x1b\\n\\\"\", [\"a b\"] = \"\\xff\", [\"é\"] = 1.0 }");
    KeelBuffer text = {.memory = *state};
    keel_value_describe(&text, table, 5);
    assert_string_equal(keel_buffer_text(&text), "{ \"\\x1b\\n\\\"\", ... }");
    keel_buffer_free(&text);
    keel_value_release(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(agrees_with_an_array),
        MEMORY_TEST(sizes_hold_while_nodes_move_and_share_slots),
        MEMORY_TEST(keeps_the_order_of_additions),
        MEMORY_TEST(a_list_has_no_holes_and_no_other_keys),
        MEMORY_TEST(a_queue_stays_small),
        MEMORY_TEST(a_node_keeps_its_identity_only_in_its_own_table),
        MEMORY_TEST(depth_is_limited_through_live_writes),
        MEMORY_TEST(size_is_limited_to_the_byte_and_counts_each_slot),
        MEMORY_TEST(refuses_what_cannot_be_a_key),
        MEMORY_TEST(numbers_compare_exactly),
        MEMORY_TEST(reorders_in_one_write),
        MEMORY_TEST(a_write_without_memory_changes_nothing),
        MEMORY_TEST(descriptions_are_short_and_safe_to_show),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
