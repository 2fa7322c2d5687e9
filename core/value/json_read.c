#include "core/value/json.h"

#include "core/base/text.h"
#include "core/value/json_parse.h"
#include "core/value/set.h"
#include "core/value/struct.h"
#include "core/value/table.h"

#include <math.h>
#include <string.h>

// How many times deeper or larger than its value the lossless form can be.
enum { LOSSLESS_ALLOWANCE = 6 };

typedef struct Reader {
    KeelMemory *memory;
    const KeelSchemas *schemas; // only for the lossless form, in which `$` keys have a meaning
    KeelError *error;
} Reader;

// Each `read` leaves in `value` something for the caller to release, also when it fails.
static KeelStatus read_value(const Reader *reader, json_t *json, KeelValue *value);

static KeelStatus new_string(const Reader *reader, const char *bytes, size_t size, KeelValue *value)
{
    if (size > KEEL_VALUE_SIZE_LIMIT - KEEL_VALUE_COST) {
        return keel_fail(reader->error, KEEL_TOO_LARGE,
                         "a string of more than %d MiB; split the data",
                         KEEL_VALUE_SIZE_LIMIT >> 20);
    }
    KeelStatus status = keel_string_new(reader->memory, bytes, size, value);
    return status == KEEL_OK ? KEEL_OK : keel_fail_memory(reader->error);
}

static KeelStatus new_table(const Reader *reader, size_t items, size_t keys, KeelValue *table)
{
    if (keel_table_new(reader->memory, table) != KEEL_OK ||
        keel_table_reserve(table->node, items, keys) != KEEL_OK) {
        return keel_fail_memory(reader->error);
    }
    return KEEL_OK;
}

static KeelStatus read_into(const Reader *reader, json_t *json, KeelNode *table, KeelValue key)
{
    KeelValue value = {0};
    KeelStatus status = read_value(reader, json, &value);
    if (status != KEEL_OK) {
        keel_value_release(value);
        return status;
    }
    return keel_table_take(table, key, value, reader->error);
}

static KeelStatus read_array(const Reader *reader, json_t *array, KeelValue *table)
{
    KeelStatus status = new_table(reader, json_array_size(array), 0, table);
    for (size_t i = 0; status == KEEL_OK && i < json_array_size(array); i++) {
        KeelValue position = keel_integer((int64_t)i + 1);
        status = read_into(reader, json_array_get(array, i), table->node, position);
    }
    return status;
}

static KeelStatus read_object(const Reader *reader, json_t *object, KeelValue *table)
{
    KeelStatus status = new_table(reader, 0, json_object_size(object), table);
    void *member = json_object_iter(object);
    for (; status == KEEL_OK && member; member = json_object_iter_next(object, member)) {
        const char *name = json_object_iter_key(member);
        KeelValue key = {0};
        status = new_string(reader, name, strlen(name), &key);
        if (status == KEEL_OK) {
            status = read_into(reader, json_object_iter_value(member), table->node, key);
        }
        keel_value_release(key);
    }
    return status;
}

static KeelStatus fail_form(const Reader *reader, const char *form)
{
    return keel_fail(reader->error, KEEL_DAMAGED, "expected %s", form);
}

static KeelStatus read_struct(const Reader *reader, json_t *object, KeelValue *instance)
{
    const char *name = json_string_value(json_object_get(object, "$type"));
    if (!name || !strchr(name, ':')) {
        return fail_form(reader, "a full name after \"$type\", as in \"package:Name\"");
    }
    KeelSchema *schema = NULL;
    KeelValue fields = {0};
    KeelStatus status = keel_schemas_find(reader->schemas, "", name, &schema, reader->error);
    if (status == KEEL_OK) {
        json_object_del(object, "$type");
        status = read_object(reader, object, &fields);
    }
    if (status == KEEL_OK) {
        status =
            keel_struct_from_table(reader->memory, schema, fields.node, instance, reader->error);
    }
    keel_value_release(fields);
    return status;
}

static KeelStatus read_set(const Reader *reader, json_t *object, KeelValue *set)
{
    json_t *list = json_object_get(object, "$set");
    json_t *base = json_object_get(object, "base");
    if (!json_is_array(list) || (base && !json_is_string(base))) {
        return fail_form(reader, "{\"$set\":[structs],\"base\":\"package:Name\"}");
    }
    KeelStructFilter filter = {.exclude_base =
                                   json_is_true(json_object_get(object, "exclude_base"))};
    KeelValue structs = {0};
    KeelStatus status = read_array(reader, list, &structs);
    if (status == KEEL_OK && base) {
        status = read_value(reader, base, &filter.base);
    }
    if (status == KEEL_OK) {
        status = keel_set_from(reader->memory, filter, structs, set, reader->error);
    }
    keel_value_release(filter.base);
    keel_value_release(structs);
    return status;
}

static KeelStatus read_pair(const Reader *reader, json_t *pair, KeelNode *table)
{
    if (json_array_size(pair) != 2) {
        return fail_form(reader, "[key,value] in \"$pairs\"");
    }
    KeelValue key = {0};
    KeelStatus status = read_value(reader, json_array_get(pair, 0), &key);
    if (status == KEEL_OK) {
        status = read_into(reader, json_array_get(pair, 1), table, key);
    }
    keel_value_release(key);
    return status;
}

static KeelStatus read_pairs(const Reader *reader, json_t *pairs, KeelValue *table)
{
    if (!json_is_array(pairs)) {
        return fail_form(reader, "a list after \"$pairs\"");
    }
    KeelStatus status = new_table(reader, 0, 0, table);
    for (size_t i = 0; status == KEEL_OK && i < json_array_size(pairs); i++) {
        status = read_pair(reader, json_array_get(pairs, i), table->node);
    }
    return status;
}

static int hex_value(char digit)
{
    return digit <= '9' ? digit - '0' : keel_lower(digit) - 'a' + 10;
}

static KeelStatus read_bytes(const Reader *reader, json_t *json, KeelValue *string)
{
    const char *hex = json_string_value(json);
    size_t size = json_string_length(json);
    if (!hex || size % 2 != 0 || strspn(hex, "0123456789abcdefABCDEF") != size) {
        return fail_form(reader, "pairs of hexadecimal digits after \"$bytes\"");
    }
    KeelBuffer bytes = {.memory = reader->memory};
    for (size_t i = 0; i < size; i += 2) {
        keel_buffer_append_byte(&bytes, (char)(hex_value(hex[i]) * 16 + hex_value(hex[i + 1])));
    }
    KeelStatus status = bytes.failed
                            ? keel_fail_memory(reader->error)
                            : new_string(reader, keel_buffer_text(&bytes), bytes.size, string);
    keel_buffer_free(&bytes);
    return status;
}

static KeelStatus read_float(const Reader *reader, json_t *json, KeelValue *number)
{
    static const double special[] = {INFINITY, -INFINITY, NAN};
    for (size_t i = 0; json_is_string(json) && i < sizeof special / sizeof *special; i++) {
        if (strcmp(json_string_value(json), keel_number_text(special[i]).text) == 0) {
            *number = keel_float(special[i]);
            return KEEL_OK;
        }
    }
    return fail_form(reader, "\"inf\", \"-inf\" or \"nan\" after \"$float\"");
}

static json_t *only_member(json_t *object, const char *name)
{
    return json_object_size(object) == 1 ? json_object_get(object, name) : NULL;
}

static KeelStatus read_lossless_object(const Reader *reader, json_t *object, KeelValue *value)
{
    if (json_object_get(object, "$type")) {
        return read_struct(reader, object, value);
    }
    if (json_object_get(object, "$set")) {
        return read_set(reader, object, value);
    }
    if (only_member(object, "$pairs")) {
        return read_pairs(reader, only_member(object, "$pairs"), value);
    }
    if (only_member(object, "$bytes")) {
        return read_bytes(reader, only_member(object, "$bytes"), value);
    }
    if (only_member(object, "$float")) {
        return read_float(reader, only_member(object, "$float"), value);
    }
    return read_object(reader, object, value);
}

static KeelStatus read_value(const Reader *reader, json_t *json, KeelValue *value)
{
    switch (json_typeof(json)) {
    case JSON_OBJECT:
        return reader->schemas ? read_lossless_object(reader, json, value)
                               : read_object(reader, json, value);
    case JSON_ARRAY:
        return read_array(reader, json, value);
    case JSON_STRING:
        return new_string(reader, json_string_value(json), json_string_length(json), value);
    case JSON_INTEGER:
        *value = keel_integer(json_integer_value(json));
        break;
    case JSON_REAL:
        *value = keel_float(json_real_value(json));
        break;
    case JSON_TRUE:
    case JSON_FALSE:
        *value = keel_boolean(json_is_true(json));
        break;
    case JSON_NULL:
        break;
    }
    return KEEL_OK;
}

static KeelStatus decode(const Reader *reader, const KeelField *field, const char *bytes,
                         size_t size, KeelValue *value)
{
    json_t *tree = NULL;
    KeelValue result = {0};
    size_t allowance = field ? LOSSLESS_ALLOWANCE : 1;
    KeelStatus status =
        keel_json_parse(reader->memory, bytes, size, allowance, &tree, reader->error);
    if (status != KEEL_OK) {
        return status;
    }
    status = read_value(reader, tree, &result);
    json_decref(tree);
    if (status == KEEL_OK && field) {
        status = keel_field_accept(reader->memory, field, &result, reader->error);
    }
    if (status != KEEL_OK) {
        keel_value_release(result);
        return status;
    }
    if (keel_is_node(result)) {
        keel_node_clear_marks(result.node); // building it is no override
    }
    *value = result;
    return KEEL_OK;
}

KeelStatus keel_json_decode(KeelMemory *memory, const char *bytes, size_t size, KeelValue *value,
                            KeelError *error)
{
    return decode(&(Reader){memory, NULL, error}, NULL, bytes, size, value);
}

KeelStatus keel_json_decode_field(KeelMemory *memory, const KeelField *field,
                                  const KeelSchemas *schemas, const char *bytes, size_t size,
                                  KeelValue *value, KeelError *error)
{
    return decode(&(Reader){memory, schemas, error}, field, bytes, size, value);
}
