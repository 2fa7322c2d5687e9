#include "tests/core/support/test.h"

#include "core/base/array.h"
#include "core/base/encoding.h"
#include "core/base/text.h"
#include "core/value/json.h"
#include "core/value/set.h"
#include "core/value/struct.h"
#include "core/value/table.h"

#include <math.h>
#include <stdlib.h>

typedef struct Case {
    const char *text;
    const char *expected;
} Case;

static KeelValue decode(KeelMemory *memory, const char *text)
{
    KeelValue value = {0};
    KeelError error = {""};
    KeelStatus status = keel_json_decode(memory, text, strlen(text), &value, &error);
    assert_string_equal(error.message, "");
    assert_int_equal(status, KEEL_OK);
    return value;
}

// Consumes the value. `expected` is the text, or else the error.
static void assert_encodes(KeelMemory *memory, KeelValue value, KeelJsonLayout layout,
                           const char *expected)
{
    KeelBuffer out = {.memory = memory};
    KeelError error;
    bool is_written = keel_json_encode(&out, value, layout, &error) == KEEL_OK;
    assert_true(is_written || out.size == 0);
    assert_string_equal(is_written ? out.bytes : error.message, expected);
    keel_buffer_free(&out);
    keel_value_release(value);
}

static void text_comes_back_in_one_form(void **state)
{
    static const Case cases[] = {
        {" null ", "null"},
        {"[true, false, 1, 1.0, -0.0, 1e2, 0.1]", "[true,false,1,1.0,-0.0,100.0,0.1]"},
        {"{\"b\":1,\"ab\":2,\"a\":3,\"B\":4,\"\":5}", "{\"\":5,\"B\":4,\"a\":3,\"ab\":2,\"b\":1}"},
        {"{\"a\":1,\"a\":2,\"b\":1,\"b\":null}", "{\"a\":2}"},
        {"{\"1\":{},\"$type\":[]}", "{\"$type\":[],\"1\":[]}"},
        {"\"\\u0000\\u001b\\n\\\"\\\\\\/\"", "\"\\u0000\\u001b\\n\\\"\\\\/\""},
        {"\"\\u00e9\\ud83d\\ude00\x7f\xc2\x9b\xe2\x80\xa8\"", "\"é😀\\u007f\\u009b\\u2028\""},
        {"[9223372036854775807,-9223372036854775808]", NULL},
        {"[9223372036854775808,-99999999999999999999]", "[9.223372036854776e+18,-1e+20]"},
        {"[\"\\\"12345678901234567890\",0.12345678901234567890123]",
         "[\"\\\"12345678901234567890\",0.12345678901234568]"},
        {"[1,null,3]", "JSON cannot hold a list that has the key 3 but no 2: fill the gap, or use "
                       "strings as keys"},
    };
    for (size_t i = 0; i < KEEL_COUNT(cases); i++) {
        assert_encodes(*state, decode(*state, cases[i].text), KEEL_JSON_COMPACT,
                       cases[i].expected ? cases[i].expected : cases[i].text);
    }
    assert_encodes(*state, decode(*state, "{\"a\":[1,{\"b\":[]}],\"c\":2}"), KEEL_JSON_PRETTY,
                   "{\n  \"a\": [\n    1,\n    {\n      \"b\": []\n    }\n  ],\n  \"c\": 2\n}");
}

static void a_huge_integer_is_the_nearest_float(void **state)
{
    TestRandom random = {1};
    for (int round = 0; round < 3000; round++) {
        char digits[310] = {0};
        int64_t count = test_random_between(&random, 20, round % 2 ? 22 : 308);
        for (int i = 0; i < count; i++) {
            digits[i] = (char)test_random_between(&random, i > 0 ? '0' : '1', '9');
        }
        KeelValue value = decode(*state, digits);
        assert_int_equal(value.type, KEEL_FLOAT);
        assert_true(value.number == strtod(digits, NULL));
    }
}

static void every_encoding_reads_alike(void **state)
{
    const char *text = "{\r\n\t\"é\": \"😀\"\r\n}\r\n";
    for (int i = 0; i < 6; i++) {
        KeelBuffer file = {.memory = *state};
        keel_encoding_write((KeelEncoding){(KeelUnits)(i / 2), i % 2}, text, strlen(text), &file);
        KeelValue value;
        assert_int_equal(keel_json_decode(*state, file.bytes, file.size, &value, NULL), KEEL_OK);
        assert_encodes(*state, value, KEEL_JSON_COMPACT, "{\"é\":\"😀\"}");
        keel_buffer_free(&file);
    }
}

static void assert_refused(KeelMemory *memory, const char *text, const char *start, const char *end)
{
    KeelValue value = {0};
    KeelError error;
    assert_int_not_equal(keel_json_decode(memory, text, strlen(text), &value, &error), KEEL_OK);
    assert_int_not_equal(keel_json_decode(memory, text, strlen(text), &value, NULL), KEEL_OK);
    if (!keel_text_starts_with(error.message, start) || !strstr(error.message, end)) {
        fail_msg("%s", error.message);
    }
}

static void a_mistake_has_a_place_and_advice(void **state)
{
    assert_refused(*state, "", "line 1, column 1: ", "the text is empty");
    assert_refused(*state, "[\x1b]", "line 1, column 2: ", "near '\\x1B'");
    assert_refused(*state, "{“a”:1}", "line 1, column 2: ", "straight double quotes");
    assert_refused(*state, "[1,\xc2\xa0]", "line 1, column 4: ", "plain space");
    assert_refused(*state, "[NaN]", "line 1, column 4: ", "no such number");
    assert_refused(*state, "{\r\n \"é\": [1,\r\n ]}", "line 3, column 2: ", "remove the comma");
    assert_refused(*state, "{\"a\":1,}", "line 1, column 8: ", "remove the comma");
    assert_refused(*state, "\xef\xbb\xbf// hi\n1", "line 1, column 1: ", "no comments");
    assert_refused(*state, "```json\n1\n```", "line 1, column 1: ", "remove the backticks");
    assert_refused(*state, "{'a':1}", "line 1, column 2: ", "double quotes");
    assert_refused(*state, "\"C:\\games\"", "line 1, column 5: ", "backslash");
    assert_refused(*state, "\"caf\xe9\"", "line 1, column 4: ", "save the text as UTF-8");
    assert_refused(*state, "[99999999999999999999 x]", "line 1, column 23: ", "'x'");
    assert_refused(*state, "[1e999]", "line 1, column 6: ", "overflow");
    assert_refused(*state, "1 2", "line 1, column 3: ", "end of file expected");
    assert_refused(*state, "\"\\", "line 1, ", "");
    assert_refused(*state, "-", "line 1, ", "");
}

static void the_limits_are_those_of_a_value(void **state)
{
    char nested[2 * KEEL_VALUE_DEPTH_LIMIT + 3] = {0};
    memset(nested, '[', KEEL_VALUE_DEPTH_LIMIT + 1);
    memset(nested + KEEL_VALUE_DEPTH_LIMIT + 1, ']', KEEL_VALUE_DEPTH_LIMIT);
    assert_refused(*state, nested, "line 1, column 65: ", "64 levels");
    assert_encodes(*state, decode(*state, nested + 1), KEEL_JSON_COMPACT, nested + 1);

    KeelBuffer large = {.memory = *state};
    keel_buffer_append_text(&large, "[");
    for (int i = 0; i < KEEL_VALUE_SIZE_LIMIT / KEEL_NODE_COST; i++) {
        keel_buffer_append_text(&large, "[],");
    }
    assert_refused(*state, large.bytes, "line 1, ", "16 MiB");
    keel_buffer_free(&large);
}

static void any_bytes_make_a_valid_string(void **state)
{
    KeelBuffer out = {.memory = *state};
    keel_json_append_string(&out, "a\xff\xe2\x82z", 5);
    keel_json_append_string(&out, NULL, 0);
    assert_string_equal(out.bytes, "\"a\\ufffd\\ufffd\\ufffdz\"\"\"");
    TestRandom random = {2};
    for (int round = 0; round < 3000; round++) {
        uint64_t bytes = test_random(&random);
        keel_buffer_truncate(&out, 0);
        keel_json_append_string(&out, (const char *)&bytes, sizeof bytes);
        keel_value_release(decode(*state, out.bytes));
    }
    keel_buffer_free(&out);
}

typedef struct Types {
    KeelMemory *memory;
    KeelSchemas schemas;
    KeelSchema *option;
    KeelSchema *range;
    KeelSchema *block; // its fields are a table, a struct and a set
} Types;

static KeelSchema *define(Types *types, const char *name, KeelSchema *parent, const char *fields)
{
    KeelValue list = decode(types->memory, fields);
    // JSON has no mixed tables, so each field's name and default are moved into place.
    for (int64_t i = 1; i <= (int64_t)keel_table_length(list.node); i++) {
        KeelNode *field = keel_table_get(list.node, keel_integer(i)).node;
        keel_table_set(field, keel_integer(1), keel_table_get_named(field, "1", 1), NULL);
        keel_table_set(field, keel_integer(2), keel_table_get_named(field, "2", 1), NULL);
        keel_table_take_named(field, "1", (KeelValue){0}, NULL);
        keel_table_take_named(field, "2", (KeelValue){0}, NULL);
    }
    KeelSchema *schema = NULL;
    KeelSchemaDefinition definition = {"main", name, parent, list, .schemas = &types->schemas};
    assert_int_equal(keel_schema_new(types->memory, definition, &schema, NULL), KEEL_OK);
    assert_int_equal(keel_schemas_put(types->memory, &types->schemas, schema), KEEL_OK);
    keel_schema_release(schema);
    keel_value_release(list);
    return schema;
}

static void define_types(Types *types)
{
    types->option = define(types, "Option", NULL, "[]");
    types->range = define(types, "Range", types->option,
                          "[{\"1\":\"metres\",\"2\":5,\"max\":99},{\"1\":\"data\",\"2\":[]}]");
    types->block = define(types, "Block", NULL,
                          "[{\"1\":\"items\",\"2\":[]},"
                          "{\"1\":\"one\",\"type\":\"struct\",\"base\":\"Option\"},"
                          "{\"1\":\"many\",\"type\":\"structs\",\"base\":\"Option\"}]");
}

static KeelStatus decode_field(Types *types, size_t field, const char *text, KeelValue *value,
                               KeelError *error)
{
    return keel_json_decode_field(types->memory, &types->block->fields[field], &types->schemas,
                                  text, strlen(text), value, error);
}

static const char EVERY_FORM[] =
    "{\"$pairs\":[[false,{\"$float\":\"nan\"}],[true,{\"$float\":\"-inf\"}],[0.5,1.0],"
    "[1,{\"$bytes\":\"00ff\"}],[\"$type\",{\"$set\":[{\"$type\":\"main:Option\"}]}],"
    "[\"a\\u0000\",{\"$set\":[],\"base\":\"main:Option\",\"exclude_base\":true}],"
    "[\"block\",{\"$type\":\"main:Block\",\"items\":{\"a\":[1]},\"many\":[{\"$type\":"
    "\"main:Range\",\"data\":[],\"metres\":9}],\"one\":null}]]}";

static void the_lossless_form_reads_as_written(void **state)
{
    static const char *const texts[] = {
        EVERY_FORM,
        "{\"$type\":\"main:Range\",\"data\":[\"x\"],\"metres\":2.0}",
        "[{\"$type\":\"main:Range\",\"data\":[],\"metres\":5},{\"$type\":\"main:Option\"}]",
    };
    Types types = {.memory = *state};
    define_types(&types);
    for (size_t field = 0; field < KEEL_COUNT(texts); field++) {
        KeelValue value;
        KeelBuffer out = {.memory = *state};
        assert_int_equal(decode_field(&types, field, texts[field], &value, NULL), KEEL_OK);
        assert_int_equal(value.type, KEEL_TABLE + field);
        assert_int_equal(keel_json_encode_field(&out, value, NULL), KEEL_OK);
        assert_string_equal(out.bytes, texts[field]);
        keel_buffer_free(&out);
        keel_value_release(value);
    }
    keel_schemas_free(&types.schemas);
}

static void a_bad_lossless_form_says_what_is_wrong(void **state)
{
    static const Case cases[] = {
        {"3", "must be a table"},
        {"[{\"$type\":\"main:Rang\"}]", "did you mean"},
        {"[{\"$type\":7}]", "a full name"},
        {"[{\"$type\":\"main:Range\",\"metres\":100}]", "at most 99"},
        {"[{\"$set\":1}]", "[structs]"},
        {"[{\"$set\":[1]}]", "struct"},
        {"{\"$pairs\":1}", "a list"},
        {"{\"$pairs\":[[1]]}", "[key,value]"},
        {"{\"$pairs\":[[null,1]]}", "key"},
        {"{\"$pairs\":[[[],1]]}", "key"},
        {"[{\"$bytes\":\"abc\"}]", "hexadecimal"},
        {"[{\"$float\":1}]", "\"inf\""},
    };
    Types types = {.memory = *state};
    define_types(&types);
    for (size_t i = 0; i < KEEL_COUNT(cases); i++) {
        KeelValue value;
        KeelError error;
        assert_int_not_equal(decode_field(&types, 0, cases[i].text, &value, &error), KEEL_OK);
        if (!strstr(error.message, cases[i].expected)) {
            fail_msg("%s: %s", cases[i].text, error.message);
        }
    }
    keel_schemas_free(&types.schemas);
}

static KeelValue random_scalar(KeelMemory *memory, TestRandom *random)
{
    static const char *const words[] = {"", "a", "$type", "$set", "$pairs", "é\n", "\xff", "1"};
    static const double floats[] = {0.1, -2.5, 1e300, INFINITY, 5e-324};
    const char *word = words[test_random(random) % KEEL_COUNT(words)];
    KeelValue string;
    switch (test_random(random) % 6) {
    case 0:
        return keel_boolean(test_random(random) % 2);
    case 1:
        return keel_integer(test_random(random) % 2 ? INT64_MIN : 2);
    case 2:
        return keel_float(floats[test_random(random) % KEEL_COUNT(floats)]);
    default:
        assert_int_equal(keel_string_new(memory, word, strlen(word), &string), KEEL_OK);
        return string;
    }
}

static KeelValue random_table(Types *types, TestRandom *random, int depth);

static KeelValue random_value(Types *types, TestRandom *random, int depth)
{
    uint64_t kind = depth > 0 ? test_random(random) % 5 : 4;
    if (kind >= 2) {
        return kind == 2 ? random_table(types, random, depth - 1)
                         : random_scalar(types->memory, random);
    }
    KeelValue range;
    KeelValue set;
    assert_int_equal(keel_struct_new(types->memory, types->range, &range), KEEL_OK);
    assert_int_equal(keel_struct_take(range.node, 1, random_table(types, random, depth - 1), NULL),
                     KEEL_OK);
    if (kind == 0) {
        return range;
    }
    assert_int_equal(keel_set_new(types->memory, (KeelStructFilter){0}, &set), KEEL_OK);
    assert_int_equal(keel_set_take(set.node, range, NULL), KEEL_OK);
    return set;
}

static KeelValue random_table(Types *types, TestRandom *random, int depth)
{
    KeelValue table;
    assert_int_equal(keel_table_new(types->memory, &table), KEEL_OK);
    bool is_list = test_random(random) % 3 == 0;
    int64_t count = test_random_between(random, 0, 3);
    for (int64_t i = 1; i <= count; i++) {
        KeelValue key = is_list ? keel_integer(i) : random_scalar(types->memory, random);
        KeelValue item = random_value(types, random, depth);
        assert_int_equal(keel_table_take(table.node, key, item, NULL), KEEL_OK);
        keel_value_release(key);
    }
    return table;
}

// Consumes the table.
static void assert_round_trip(Types *types, KeelValue table)
{
    KeelBuffer out = {.memory = types->memory};
    KeelValue again;
    assert_int_equal(keel_json_encode_field(&out, table, NULL), KEEL_OK);
    assert_int_equal(decode_field(types, 0, out.bytes, &again, NULL), KEEL_OK);
    assert_true(keel_value_equal(table, again));
    keel_value_release(again);

    // The plain form refuses many of these, but what it writes is valid.
    keel_buffer_truncate(&out, 0);
    if (keel_json_encode(&out, table, KEEL_JSON_PRETTY, NULL) == KEEL_OK) {
        keel_value_release(decode(types->memory, out.bytes));
    }
    keel_buffer_free(&out);
    keel_value_release(table);
}

static void every_value_survives_the_lossless_form(void **state)
{
    Types types = {.memory = *state};
    define_types(&types);
    TestRandom random = {3};
    for (int round = 0; round < 3000; round++) {
        assert_round_trip(&types, random_table(&types, &random, 4));
    }
    KeelValue deepest = keel_float(INFINITY);
    for (int level = 0; level < KEEL_VALUE_DEPTH_LIMIT; level++) {
        KeelValue item = deepest;
        assert_int_equal(keel_table_new(*state, &deepest), KEEL_OK);
        assert_int_equal(keel_table_take(deepest.node, keel_integer(0), item, NULL), KEEL_OK);
    }
    assert_round_trip(&types, deepest);
    keel_schemas_free(&types.schemas);
}

static void each_allocation_may_fail(void **state)
{
    Types types = {.memory = *state};
    define_types(&types);
    size_t used = keel_memory_used(*state);
    bool has_failed = true;
    for (long allowed = 0; has_failed; allowed++) {
        KeelValue value = {0};
        KeelBuffer out = {.memory = *state};
        KeelError error = {""};
        test_memory_fail_after(allowed);
        KeelStatus status = decode_field(&types, 0, EVERY_FORM, &value, &error);
        if (status == KEEL_OK) {
            status = keel_json_encode_field(&out, value, &error);
        }
        has_failed = test_memory_has_failed();
        assert_true(status == KEEL_OK || (status == KEEL_NO_MEMORY && has_failed));
        assert_string_equal(keel_buffer_text(&out), status == KEEL_OK ? EVERY_FORM : "");
        assert_true(status == KEEL_OK || strstr(error.message, "memory"));
        keel_buffer_free(&out);
        keel_value_release(value);
        assert_int_equal(keel_memory_used(*state), used);
    }
    keel_schemas_free(&types.schemas);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(text_comes_back_in_one_form),
        MEMORY_TEST(a_huge_integer_is_the_nearest_float),
        MEMORY_TEST(every_encoding_reads_alike),
        MEMORY_TEST(a_mistake_has_a_place_and_advice),
        MEMORY_TEST(the_limits_are_those_of_a_value),
        MEMORY_TEST(any_bytes_make_a_valid_string),
        MEMORY_TEST(the_lossless_form_reads_as_written),
        MEMORY_TEST(a_bad_lossless_form_says_what_is_wrong),
        MEMORY_TEST(every_value_survives_the_lossless_form),
        MEMORY_TEST(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
