#include "tests/core/support/values.h"

#include "core/value/describe.h"

#include <stdlib.h>
#include <string.h>

KeelValue test_string(KeelMemory *memory, const char *text)
{
    KeelValue string = {0};
    assert_int_equal(keel_string_new(memory, text, strlen(text), &string), KEEL_OK);
    return string;
}

static KeelValue read_value(KeelMemory *memory, const char **text);

// Reads up to the next `end`, and steps over that.
static KeelValue read_string(KeelMemory *memory, const char **text, const char *end)
{
    size_t size = strcspn(*text, end);
    KeelValue string = {0};
    assert_int_equal(keel_string_new(memory, *text, size, &string), KEEL_OK);
    *text += size + 1;
    return string;
}

static KeelValue read_key(KeelMemory *memory, const char **text, const KeelNode *table)
{
    if (**text == '[') {
        ++*text;
        KeelValue key = read_value(memory, text);
        *text += strlen("]=");
        return key;
    }
    if ((*text)[strcspn(*text, "=,{}'")] == '=') {
        return read_string(memory, text, "=");
    }
    return keel_integer((int64_t)keel_table_length(table) + 1);
}

static KeelValue read_table(KeelMemory *memory, const char **text)
{
    KeelValue table = {0};
    assert_int_equal(keel_table_new(memory, &table), KEEL_OK);
    while (**text != '}') {
        KeelValue key = read_key(memory, text, table.node);
        assert_int_equal(keel_table_take(table.node, key, read_value(memory, text), NULL), KEEL_OK);
        keel_value_release(key);
        *text += **text == ',';
    }
    ++*text;
    return table;
}

static KeelValue read_value(KeelMemory *memory, const char **text)
{
    const char *start = (*text)++;
    if (*start == '{') {
        return read_table(memory, text);
    }
    if (*start == '\'') {
        return read_string(memory, text, "'");
    }
    size_t size = strcspn(start, ",]}");
    *text = start + size;
    if (*start == 't' || *start == 'f') {
        return keel_boolean(*start == 't');
    }
    return strspn(start, "-0123456789") == size ? keel_integer(strtoll(start, NULL, 10))
                                                : keel_float(strtod(start, NULL));
}

KeelValue test_value(KeelMemory *memory, const char *text)
{
    return read_value(memory, &text);
}

KeelSchema *test_schema(KeelMemory *memory, KeelSchemas *schemas, const char *name,
                        KeelSchema *parent, const char *fields)
{
    KeelSchemaDefinition definition = {"test", name, parent, test_value(memory, fields),
                                       .schemas = schemas};
    KeelSchema *schema = NULL;
    KeelError error = {""};
    keel_schema_new(memory, definition, &schema, &error);
    assert_string_equal(error.message, "");
    assert_int_equal(keel_schemas_put(memory, schemas, schema), KEEL_OK);
    keel_schema_release(schema);
    keel_value_release(definition.fields);
    return schema;
}

KeelValue test_struct(KeelMemory *memory, KeelSchema *schema)
{
    KeelValue instance = {0};
    assert_int_equal(keel_struct_new(memory, schema, &instance), KEEL_OK);
    return instance;
}

void test_assert_described(KeelValue value, const char *expected)
{
    KeelBuffer text = {.memory = keel_memory_open(keel_system_allocator)};
    keel_value_describe(&text, value, SIZE_MAX);
    assert_string_equal(keel_buffer_text(&text), expected);
    keel_memory_close(text.memory);
    keel_buffer_free(&text);
}
