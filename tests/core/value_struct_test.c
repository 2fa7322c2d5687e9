#include "core/base/array.h"
#include "core/value/set.h"
#include "tests/core/support/values.h"

#include <stdio.h>

enum { HP, ITEMS, RANGE, OPTIONS };

static const char *const BAG_FIELDS =
    "{{'hp',100,min=0,max=500},{'items',{{count=1},{count=2}}},"
    "{'range',{metres=2},type='struct',base='Range'},{'options',type='structs',base='Option'},"
    "{'mode',choices={'easy','hard'},label='Mode'},{'next',type='struct',base='Bag'}}";

typedef struct Types {
    KeelSchemas schemas;
    KeelSchema *option;
    KeelSchema *range;
    KeelSchema *bag;
} Types;

static Types define_types(KeelMemory *memory)
{
    Types types = {0};
    types.option = test_schema(memory, &types.schemas, "Option", NULL, "{}");
    types.range = test_schema(memory, &types.schemas, "Range", types.option, "{{'metres',5}}");
    types.bag = test_schema(memory, &types.schemas, "Bag", NULL, BAG_FIELDS);
    return types;
}

typedef struct Writes {
    int count;
    size_t field;
} Writes;

static void note_write(void *context, size_t field)
{
    Writes *writes = context;
    writes->count++;
    writes->field = field;
}

static void a_deep_write_marks_its_leaf_and_stamps_the_roots_field(void **state)
{
    Types types = define_types(*state);
    KeelValue bag = test_struct(*state, types.bag);
    Writes writes = {0};
    KeelOwner owner = {.context = &writes, .written = note_write};
    keel_node_set_owner(bag.node, &owner);
    KeelNode *items = keel_struct_get(bag.node, ITEMS).node;
    KeelNode *second = keel_table_get(items, keel_integer(2)).node;
    KeelValue count = test_string(*state, "count");
    assert_false(keel_table_is_overridden(second, count));

    assert_int_equal(keel_table_set(second, count, keel_integer(3), NULL), KEEL_OK);
    assert_true(keel_table_is_overridden(second, count));
    assert_false(keel_table_is_overridden(items, keel_integer(2)));
    assert_false(keel_node_is_overridden(items));
    assert_false(keel_struct_is_overridden(bag.node, ITEMS));
    assert_int_equal(keel_struct_field_version(bag.node, ITEMS), 1);
    assert_int_equal(keel_struct_field_version(bag.node, HP), 0);
    assert_int_equal(writes.count, 1);
    assert_int_equal(writes.field, ITEMS);
    assert_ptr_equal(keel_node_owner(second), &owner);

    keel_node_clear_marks(bag.node);
    assert_false(keel_table_is_overridden(second, count));
    assert_int_equal(keel_struct_field_version(bag.node, ITEMS), 1);

    // What was taken out no longer speaks for the root.
    KeelValue removed = keel_value_retain(keel_node_value(second));
    keel_table_remove(items, 2);
    assert_true(keel_node_is_overridden(items));
    assert_int_equal(keel_table_set(second, count, keel_integer(4), NULL), KEEL_OK);
    assert_int_equal(keel_struct_version(bag.node), 2);
    assert_int_equal(writes.count, 2);

    keel_value_release(removed);
    keel_value_release(count);
    keel_value_release(bag);
    keel_schemas_free(&types.schemas);
}

static void an_equal_value_is_an_override_but_no_change(void **state)
{
    Types types = define_types(*state);
    KeelValue bag = test_struct(*state, types.bag);
    assert_int_equal(keel_struct_set(bag.node, HP, keel_integer(501), NULL), KEEL_INVALID);
    assert_false(keel_struct_is_overridden(bag.node, HP));
    assert_int_equal(keel_struct_set(bag.node, HP, keel_integer(100), NULL), KEEL_OK);
    assert_true(keel_struct_is_overridden(bag.node, HP));
    assert_int_equal(keel_struct_version(bag.node), 0);
    assert_int_equal(keel_struct_set(bag.node, HP, keel_float(100), NULL), KEEL_OK);
    assert_int_equal(keel_struct_version(bag.node), 1);
    keel_value_release(bag);
    keel_schemas_free(&types.schemas);
}

static void a_newer_schema_takes_the_place_of_an_older(void **state)
{
    Types types = define_types(*state);
    KeelValue bag = test_struct(*state, types.bag);
    KeelSchema *newer = test_schema(*state, &types.schemas, "Range", types.option, "{{'feet',1}}");
    keel_schemas_remove(&types.schemas, types.range);
    KeelSchema *found = NULL;
    assert_int_equal(keel_schemas_find(&types.schemas, "test", "Range", &found, NULL), KEEL_OK);
    assert_ptr_equal(found, newer);
    KeelValue range = test_struct(*state, newer);
    assert_false(keel_value_equal(range, keel_struct_get(bag.node, RANGE)));
    assert_int_equal(keel_struct_take(bag.node, RANGE, range, NULL), KEEL_OK);
    keel_schemas_free(&types.schemas);
    test_assert_described(keel_struct_get(bag.node, RANGE), "test:Range { feet = 1 }");
    keel_value_release(bag);
}

// Type 0 is the root, and the parent of any other is `(type - 1) / 2`.
enum { TYPE_COUNT = 7 };

static bool derives(int type, int base)
{
    return type == base || (type > base && derives((type - 1) / 2, base));
}

typedef struct SetModel {
    int types[TYPE_COUNT];
    int64_t stamps[TYPE_COUNT];
    size_t count;
} SetModel;

static size_t model_position(const SetModel *model, int type, bool is_exact)
{
    size_t i = 0;
    while (i < model->count &&
           !(is_exact ? model->types[i] == type : derives(model->types[i], type))) {
        i++;
    }
    return i;
}

static size_t model_remove(SetModel *model, int type)
{
    SetModel old = *model;
    model->count = 0;
    for (size_t i = 0; i < old.count; i++) {
        if (!derives(old.types[i], type)) {
            model->types[model->count] = old.types[i];
            model->stamps[model->count++] = old.stamps[i];
        }
    }
    return old.count - model->count;
}

static void check_set(KeelMemory *memory, KeelSchema *const *schemas, KeelValue set)
{
    TestRandom random = {3};
    SetModel model = {0};
    for (int64_t stamp = 1; stamp <= 3000; stamp++) {
        int type = (int)test_random_between(&random, 0, TYPE_COUNT - 1);
        const char *name = keel_schema_name(schemas[type]);
        size_t exact = model_position(&model, type, true);
        size_t found = exact < model.count ? exact : model_position(&model, type, false);
        KeelValue item = keel_set_find(set.node, name);
        assert_int_equal(item.type == KEEL_NIL ? 0 : keel_struct_get(item.node, 0).integer,
                         found < model.count ? model.stamps[found] : 0);
        if (test_random(&random) % 4 == 0) {
            assert_int_equal(keel_set_remove(set.node, name), model_remove(&model, type));
        } else {
            item = test_struct(memory, schemas[type]);
            assert_int_equal(keel_struct_set(item.node, 0, keel_integer(stamp), NULL), KEEL_OK);
            assert_int_equal(keel_set_take(set.node, item, NULL), KEEL_OK);
            model.types[exact] = type;
            model.stamps[exact] = stamp;
            model.count += exact == model.count;
        }
        assert_int_equal(keel_set_count(set.node), model.count);
        assert_int_equal(keel_value_size(set), 32 + model.count * 40);
    }
    keel_value_release(set);
}

static void sets_and_lists_agree_with_a_model(void **state)
{
    KeelSchemas lookup = {0};
    KeelSchema *schemas[TYPE_COUNT];
    for (int type = 0; type < TYPE_COUNT; type++) {
        char name[] = {(char)('A' + type), '\0'};
        schemas[type] = test_schema(*state, &lookup, name, type ? schemas[(type - 1) / 2] : NULL,
                                    "{{'stamp',0}}");
    }
    KeelValue set = {0};
    assert_int_equal(keel_set_new(*state, (KeelStructFilter){0}, &set), KEEL_OK);
    check_set(*state, schemas, set);
    check_set(*state, schemas, test_value(*state, "{}"));
    keel_schemas_free(&lookup);
}

static void defining_and_making_survive_each_failed_allocation(void **state)
{
    Types types = define_types(*state);
    KeelSchemaDefinition definition = {"test", "Big", types.bag, test_value(*state, BAG_FIELDS),
                                       .schemas = &types.schemas};
    KeelValue given = test_value(*state, "{items={{1}},range={metres=3},options={},next={hp=1}}");
    KeelNode *options = keel_table_get_named(given.node, "options", strlen("options")).node;
    assert_int_equal(keel_table_append(options, test_struct(*state, types.range), NULL), KEEL_OK);
    size_t used = keel_memory_used(*state);
    KeelStatus status = KEEL_NO_MEMORY;
    for (long count = 0; status != KEEL_OK; count++) {
        KeelSchema *schema = NULL;
        KeelValue instance = {0};
        KeelError error;
        test_memory_fail_after(count);
        status = keel_schema_new(*state, definition, &schema, &error);
        if (status == KEEL_OK) {
            status = keel_struct_from_table(*state, schema, given.node, &instance, &error);
        }
        assert_int_equal(status, test_memory_has_failed() ? KEEL_NO_MEMORY : KEEL_OK);
        test_memory_fail_after(-1);
        if (status != KEEL_OK) {
            assert_string_equal(error.message, "not enough memory");
        }
        keel_value_release(instance);
        keel_schema_release(schema);
        assert_int_equal(keel_memory_used(*state), used);
    }
    keel_value_release(given);
    keel_value_release(definition.fields);
    keel_schemas_free(&types.schemas);
}

static void chains_of_types_are_limited(void **state)
{
    KeelSchemas schemas = {0};
    KeelSchema *last = NULL;
    for (int depth = 1; depth <= KEEL_SCHEMA_DEPTH_LIMIT; depth++) {
        char name[16];
        (void)snprintf(name, sizeof name, "T%d", depth);
        last = test_schema(*state, &schemas, name, last, "{}");
    }
    KeelValue fields = test_value(*state, "{{'held',type='struct',base='T64'}}");
    KeelSchemaDefinition extending = {"test", "Last", .parent = last};
    KeelSchemaDefinition holding = {"test", "Last", .fields = fields, .schemas = &schemas};
    assert_int_equal(keel_schema_new(*state, extending, &last, NULL), KEEL_TOO_LARGE);
    assert_int_equal(keel_schema_new(*state, holding, &last, NULL), KEEL_TOO_LARGE);
    keel_value_release(fields);
    keel_schemas_free(&schemas);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(a_deep_write_marks_its_leaf_and_stamps_the_roots_field),
        MEMORY_TEST(an_equal_value_is_an_override_but_no_change),
        MEMORY_TEST(a_newer_schema_takes_the_place_of_an_older),
        MEMORY_TEST(sets_and_lists_agree_with_a_model),
        MEMORY_TEST(defining_and_making_survive_each_failed_allocation),
        MEMORY_TEST(chains_of_types_are_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
