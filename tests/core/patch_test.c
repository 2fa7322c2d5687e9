#include "core/value/patch.h"

#include "core/base/array.h"
#include "tests/core/support/values.h"

#include <stdio.h>

enum { LEAVES = 7, ABSENT = -1, FREE = -2 };

// The model is one number for each of these. The last three belong to elements that come and go.
static const char *const PATHS[LEAVES] = {
    "hp",
    "stats.a",
    "stats[\"odd key\"]",
    "stats.deep.x",
    "items[id=e0].n",
    "items[id=e1].n",
    "items[id=e2].n",
};

typedef struct Model {
    int base[LEAVES];
    int own[LEAVES]; // FREE if it is not overridden
} Model;

static KeelValue make_base(KeelMemory *memory, KeelSchema *schema, TestRandom *random, Model *model)
{
    for (int i = 0; i < LEAVES; i++) {
        model->base[i] = (int)test_random_between(random, i == 0 || i == 3 ? 0 : ABSENT, 2);
    }
    KeelValue base = test_struct(memory, schema);
    for (int i = 0; i < 4; i++) {
        KeelValue value = model->base[i] == ABSENT ? (KeelValue){0} : keel_integer(model->base[i]);
        assert_int_equal(keel_patch_set(base.node, NULL, PATHS[i], value, NULL), KEEL_OK);
    }
    int first = (int)test_random_between(random, 0, 2);
    for (int i = first; i < first + 3; i++) {
        char text[40];
        (void)snprintf(text, sizeof text, "{{id='e%d',n=%d}}", i % 3, model->base[4 + i % 3]);
        KeelValue items = test_value(memory, model->base[4 + i % 3] == ABSENT ? "{}" : text);
        assert_int_equal(keel_patch_append(base.node, "items", items, NULL), KEEL_OK);
        keel_value_release(items);
    }
    return base;
}

static int read_leaf(KeelValue root, int leaf)
{
    KeelValue value = {0};
    keel_patch_get(root.node, PATHS[leaf], &value, NULL);
    return value.type == KEEL_NIL ? ABSENT : (int)value.integer;
}

static void check(KeelValue root, const KeelOverrides *overrides, const Model *model)
{
    KeelValue patch;
    assert_int_equal(keel_patch_collect(keel_memory_of(root.node), root.node, overrides,
                                        KEEL_PATCH_ALL, &patch, NULL),
                     KEEL_OK);
    size_t count = 0;
    for (int i = 0; i < LEAVES; i++) {
        bool follows = model->own[i] == FREE || (i >= 4 && model->base[i] == ABSENT);
        assert_int_equal(read_leaf(root, i), follows ? model->base[i] : model->own[i]);
        count += model->own[i] != FREE;
        if (model->own[i] >= 0) {
            KeelValue own = keel_table_get_named(patch.node, PATHS[i], strlen(PATHS[i]));
            assert_true(keel_value_equal(own, keel_integer(model->own[i])));
        }
    }
    assert_int_equal(patch.type == KEEL_NIL ? 0 : keel_table_count(patch.node), count);
    keel_value_release(patch);
}

// Fails each allocation in turn. A failure must change nothing.
static void rebase(KeelValue *root, KeelOverrides *overrides, KeelValue base, const Model *before)
{
    for (long count = 0;; count++) {
        test_memory_fail_after(count);
        KeelStatus status = keel_patch_rebase(root, overrides, base.node, NULL);
        test_memory_fail_after(-1);
        if (status == KEEL_OK) {
            return;
        }
        assert_int_equal(status, KEEL_NO_MEMORY);
        check(*root, overrides, before);
    }
}

static void write_leaf(KeelValue root, KeelOverrides *overrides, Model *model, int leaf, int number)
{
    KeelMemory *memory = keel_memory_of(root.node);
    if (leaf >= 4 && model->own[leaf] != FREE && model->base[leaf] != ABSENT) {
        // As a script writes: with no word of the selector.
        assert_int_equal(keel_patch_set(root.node, NULL, PATHS[leaf], keel_integer(number), NULL),
                         KEEL_OK);
    } else {
        bool is_removal = number == 0 && (leaf == 1 || leaf == 2);
        char text[64];
        (void)snprintf(text, sizeof text, "{['%s%s']=%d}", PATHS[leaf], is_removal ? "=nil" : "",
                       number);
        KeelValue patch = test_value(memory, text);
        assert_int_equal(keel_patch_apply(root.node, overrides, patch, KEEL_PATCH_KEEP, NULL),
                         KEEL_OK);
        keel_value_release(patch);
        number = is_removal ? ABSENT : number;
    }
    model->own[leaf] = number;
}

static void follows_a_model(void **state)
{
    KeelSchemas schemas = {0};
    KeelSchema *schema = test_schema(*state, &schemas, "Bag", NULL,
                                     "{{'hp',1},{'stats',{deep={x=0}}},{'items',{}}}");
    TestRandom random = {7};
    Model model = {.own = {FREE, FREE, FREE, FREE, FREE, FREE, FREE}};
    KeelValue base = make_base(*state, schema, &random, &model);
    KeelValue root;
    assert_int_equal(keel_value_copy(*state, base, &root), KEEL_OK);
    KeelOverrides overrides = {0};
    for (int round = 0; round < 600; round++) {
        int leaf = (int)test_random_between(&random, 0, LEAVES - 1);
        int64_t choice = test_random_between(&random, 0, 4);
        if (choice < 2) {
            write_leaf(root, &overrides, &model, leaf, (int)test_random_between(&random, 0, 2));
        } else if (choice < 4 && model.own[leaf] != FREE) {
            assert_int_equal(keel_patch_revert(&root, &overrides, base.node, PATHS[leaf], NULL),
                             KEEL_OK);
            model.own[leaf] = FREE;
        } else if (choice == 4) {
            Model before = model;
            keel_value_release(base);
            base = make_base(*state, schema, &random, &model);
            KeelValue view = {0};
            KeelValue after = {0};
            keel_patch_get(root.node, "items[id=e1]", &view, NULL);
            keel_value_retain(view);
            rebase(&root, &overrides, base, &before);
            keel_patch_get(root.node, "items[id=e1]", &after, NULL);
            assert_true(!view.type || !after.type || view.node == after.node);
            keel_value_release(view);
            uint64_t version = keel_struct_version(root.node);
            assert_int_equal(keel_patch_rebase(&root, &overrides, base.node, NULL), KEEL_OK);
            assert_int_equal(keel_struct_version(root.node), version);
        }
        check(root, &overrides, &model);
    }
    keel_overrides_free(&overrides);
    keel_value_release(root);
    keel_value_release(base);
    keel_schemas_free(&schemas);
}

static void names_the_step_and_takes_resized_lists_whole(void **state)
{
    KeelSchemas schemas = {0};
    KeelValue root = test_struct(
        *state, test_schema(*state, &schemas, "Bag", NULL, "{{'items',{1,2}},{'map',{a=1,b=2}}}"));
    KeelError error;
    assert_int_equal(keel_patch_set(root.node, NULL, "itmes[1]", keel_integer(1), &error),
                     KEEL_NOT_FOUND);
    assert_non_null(strstr(error.message, "did you mean 'items'?"));
    assert_int_equal(keel_patch_set(root.node, NULL, "items[1", keel_integer(1), &error),
                     KEEL_INVALID);
    assert_string_equal(error.message, "step 2 of the path 'items[1' needs ']' at byte 8");
    keel_table_remove(keel_struct_get(root.node, 0).node, 1);
    keel_table_take_named(keel_struct_get(root.node, 1).node, "a", (KeelValue){0}, NULL);
    KeelValue patch;
    assert_int_equal(keel_patch_collect(*state, root.node, NULL, KEEL_PATCH_ALL, &patch, NULL),
                     KEEL_OK);
    test_assert_described(patch, "{ items = { 2 }, [\"map.a = nil\"] = true }");
    keel_value_release(patch);
    keel_value_release(root);
    keel_schemas_free(&schemas);
}

static void rebases_onto_a_newer_schema(void **state)
{
    KeelSchemas schemas = {0};
    KeelSchema *range = test_schema(*state, &schemas, "Range", NULL, "{{'metres',5}}");
    KeelValue root = test_struct(
        *state, test_schema(*state, &schemas, "Bag", NULL,
                            "{{'hp',1},{'map',{a=1}},{'set',type='structs',base='Range'}}"));
    KeelOverrides overrides = {0};
    KeelValue item = test_struct(*state, range);
    assert_int_equal(keel_patch_set(root.node, &overrides, "set[test:Range]", item, NULL), KEEL_OK);
    keel_value_release(item);
    KeelValue patch = test_value(*state, "{hp=9,set.Range.metres=2,later=3}");
    assert_int_equal(keel_patch_apply(root.node, &overrides, patch, KEEL_PATCH_KEEP, NULL),
                     KEEL_OK);
    keel_value_release(patch);
    KeelNode *map = keel_struct_get(root.node, 1).node;
    keel_table_take_named(map, "a", (KeelValue){0}, NULL);
    for (int64_t key = -1; key > -100; key--) {
        keel_table_set(map, keel_integer(key), keel_boolean(true), NULL);
        keel_table_set(map, keel_integer(key), (KeelValue){0}, NULL);
    }
    KeelValue base =
        test_struct(*state, test_schema(*state, &schemas, "Bag", NULL,
                                        "{{'later',0},{'hp',2,max=5},{'map',{a=1,b=2}},"
                                        "{'set',type='structs',base='Range'}}"));
    assert_int_equal(keel_patch_rebase(&root, &overrides, base.node, NULL), KEEL_OK);
    test_assert_described(root, "test:Bag { later = 3, hp = 2, map = { b = 2 }, "
                                "set = set { test:Range { metres = 2 } } }");
    assert_ptr_equal(keel_struct_get(root.node, 2).node, map);
    assert_int_equal(keel_struct_field_version(root.node, 3), 3); // of the third write, still
    keel_patch_collect(*state, root.node, &overrides, KEEL_PATCH_ORPHANS, &patch, NULL);
    test_assert_described(patch, "{ hp = 9 }");
    keel_value_release(patch);
    assert_int_equal(keel_patch_revert(&root, &overrides, base.node, NULL, NULL), KEEL_OK);
    assert_true(keel_value_equal(root, base));
    assert_int_equal(keel_value_size(root), keel_value_size(base));
    keel_overrides_free(&overrides);
    keel_value_release(root);
    keel_value_release(base);
    keel_schemas_free(&schemas);
}

static void an_append_adds_all_or_nothing(void **state)
{
    KeelSchemas schemas = {0};
    KeelSchema *schema = test_schema(*state, &schemas, "Bag", NULL, "{{'items',{1}}}");
    KeelValue bag;
    assert_int_equal(keel_struct_new(*state, schema, &bag), KEEL_OK);
    KeelValue items = test_value(*state, "{{2},{3},{4}}");
    for (long count = 0;; count++) {
        test_memory_fail_after(count);
        KeelStatus status = keel_patch_append(bag.node, "items", items, NULL);
        test_memory_fail_after(-1);
        if (status == KEEL_OK) {
            break;
        }
        test_assert_described(bag, "test:Bag { items = { 1 } }");
    }
    test_assert_described(bag, "test:Bag { items = { 1, { 2 }, { 3 }, { 4 } } }");
    keel_value_release(items);
    keel_value_release(bag);
    keel_schemas_free(&schemas);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(follows_a_model),
        MEMORY_TEST(an_append_adds_all_or_nothing),
        MEMORY_TEST(rebases_onto_a_newer_schema),
        MEMORY_TEST(names_the_step_and_takes_resized_lists_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
