#include "core/value/field.h"

#include "core/base/array.h"
#include "core/base/text.h"
#include "core/input/keys.h"
#include "core/value/describe.h"
#include "core/value/set.h"
#include "core/value/struct.h"
#include "core/value/table.h"

#include <math.h>

const char *keel_field_type_name(KeelFieldType type)
{
    static const char *const names[] = {
        [KEEL_FIELD_BOOLEAN] = "boolean", [KEEL_FIELD_NUMBER] = "number",
        [KEEL_FIELD_INTEGER] = "integer", [KEEL_FIELD_STRING] = "string",
        [KEEL_FIELD_TABLE] = "table",     [KEEL_FIELD_STRUCT] = "struct",
        [KEEL_FIELD_STRUCTS] = "structs", [KEEL_FIELD_ACTOR] = "actor",
        [KEEL_FIELD_PLAYER] = "player",   [KEEL_FIELD_KEY] = "key",
    };
    return names[type];
}

static KeelStatus refuse(const char *wanted, KeelValue value, KeelError *error)
{
    return keel_fail(error, KEEL_INVALID, "must be %s, got %s", wanted,
                     keel_value_brief(value).text);
}

static KeelStatus refuse_bound(const char *side, KeelValue bound, KeelValue value, KeelError *error)
{
    return keel_fail(error, KEEL_INVALID, "must be at %s %s, got %s", side,
                     keel_value_brief(bound).text, keel_value_brief(value).text);
}

static KeelStatus refuse_choice(const KeelNode *choices, KeelValue value, KeelError *error)
{
    enum { SHOWN = 12 };
    KeelNearest nearest = {.wanted = value.type == KEEL_STRING ? value.string->bytes : ""};
    KeelError listed = {""};
    KeelPair choice;
    for (size_t cursor = 0; keel_table_next(choices, &cursor, &choice);) {
        if (choice.key.integer <= SHOWN + 1) {
            keel_error_set(&listed, "%s%s%s", listed.message, choice.key.integer > 1 ? ", " : "",
                           choice.key.integer > SHOWN ? "..."
                                                      : keel_value_brief(choice.value).text);
        }
        if (choice.value.type == KEEL_STRING) {
            keel_nearest_offer(&nearest, choice.value.string->bytes);
        }
    }
    return keel_fail(error, KEEL_INVALID, "must be one of %s, got %s%s", listed.message,
                     keel_value_brief(value).text, keel_nearest_hint(&nearest));
}

static KeelStatus check_choices(const KeelField *field, KeelValue value, KeelError *error)
{
    if (field->choices.type == KEEL_NIL) {
        return KEEL_OK;
    }
    KeelPair choice;
    for (size_t cursor = 0; keel_table_next(field->choices.node, &cursor, &choice);) {
        if (keel_value_equal(choice.value, value)) {
            return KEEL_OK;
        }
    }
    return refuse_choice(field->choices.node, value, error);
}

static KeelStatus check_number(const KeelField *field, KeelValue value, KeelError *error)
{
    if (!keel_is_number(value) || (value.type == KEEL_FLOAT && isnan(value.number))) {
        return refuse("a number", value, error);
    }
    if (field->min.type != KEEL_NIL && keel_number_compare(value, field->min) < 0) {
        return refuse_bound("least", field->min, value, error);
    }
    if (field->max.type != KEEL_NIL && keel_number_compare(value, field->max) > 0) {
        return refuse_bound("most", field->max, value, error);
    }
    return check_choices(field, value, error);
}

static KeelStatus accept_integer(const KeelField *field, KeelValue *value, KeelError *error)
{
    KeelValue integer = keel_value_to_integer(*value);
    if (integer.type != KEEL_INTEGER) {
        return refuse("an integer", *value, error);
    }
    KeelStatus status = check_number(field, integer, error);
    if (status == KEEL_OK) {
        *value = integer;
    }
    return status;
}

KeelStatus keel_filter_check(KeelStructFilter filter, const KeelSchema *schema, KeelError *error)
{
    if (filter.base.type == KEEL_NIL) {
        return KEEL_OK;
    }
    const char *base = filter.base.string->bytes;
    if (keel_schema_is_a(schema, base) && !(filter.exclude_base && keel_schema_is(schema, base))) {
        return KEEL_OK;
    }
    return keel_fail(error, KEEL_INVALID, "must be a %s%s, got a %s",
                     filter.exclude_base ? "struct that extends " : "", base,
                     keel_schema_name(schema));
}

// Puts what was made from a value in its place, or says why nothing could be.
static KeelStatus replace(KeelValue *value, KeelStatus status, const KeelValue *made,
                          KeelError *error)
{
    if (status == KEEL_OK) {
        keel_value_release(*value);
        *value = *made;
    } else if (error && status != KEEL_NO_MEMORY) {
        keel_error_set(error, "cannot take this %s: %s", keel_type_name(value->type),
                       error->message);
    }
    return status;
}

static KeelStatus accept_key(KeelMemory *memory, KeelValue *value, KeelError *error)
{
    if (value->type != KEEL_STRING) {
        return refuse("the name of a key", *value, error);
    }
    KeelKey key;
    KeelStatus status = keel_key_read(value->string->bytes, value->string->size, &key, error);
    if (status != KEEL_OK || strcmp(key.name, value->string->bytes) == 0) {
        return status;
    }
    KeelValue lowered = {0};
    if (keel_string_new(memory, key.name, strlen(key.name), &lowered) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    return replace(value, KEEL_OK, &lowered, error);
}

static KeelStatus accept_struct(KeelMemory *memory, const KeelField *field, KeelValue *value,
                                KeelError *error)
{
    if (value->type == KEEL_STRUCT) {
        return keel_filter_check(field->filter, keel_struct_schema(value->node), error);
    }
    if (value->type == KEEL_NIL && field->initial.type == KEEL_NIL) {
        return KEEL_OK;
    }
    if (value->type != KEEL_TABLE || !field->base || field->filter.exclude_base) {
        return refuse("a struct", *value, error);
    }
    KeelValue made = {0};
    KeelStatus status = keel_struct_from_table(memory, field->base, value->node, &made, error);
    return replace(value, status, &made, error);
}

static KeelStatus accept_set(KeelMemory *memory, const KeelField *field, KeelValue *value,
                             KeelError *error)
{
    if (value->type != KEEL_SET && value->type != KEEL_TABLE) {
        return refuse("a struct set or a list of structs", *value, error);
    }
    KeelStructFilter filter = keel_set_filter(value->node);
    if (value->type == KEEL_SET && filter.exclude_base == field->filter.exclude_base &&
        keel_value_equal(filter.base, field->filter.base)) {
        return KEEL_OK;
    }
    KeelValue made = {0};
    KeelStatus status = keel_set_from(memory, field->filter, *value, &made, error);
    return replace(value, status, &made, error);
}

KeelStatus keel_field_accept(KeelMemory *memory, const KeelField *field, KeelValue *value,
                             KeelError *error)
{
    switch (field->type) {
    case KEEL_FIELD_BOOLEAN:
        return value->type == KEEL_BOOLEAN ? KEEL_OK : refuse("true or false", *value, error);
    case KEEL_FIELD_NUMBER:
        return check_number(field, *value, error);
    case KEEL_FIELD_INTEGER:
        return accept_integer(field, value, error);
    case KEEL_FIELD_STRING:
        return value->type == KEEL_STRING ? check_choices(field, *value, error)
                                          : refuse("a string", *value, error);
    case KEEL_FIELD_KEY:
        return accept_key(memory, value, error);
    case KEEL_FIELD_ACTOR:
        return value->type == KEEL_ACTOR || value->type == KEEL_PREFAB_REF ||
                       value->type == KEEL_NIL
                   ? KEEL_OK
                   : refuse("an actor or nil", *value, error);
    case KEEL_FIELD_PLAYER:
        return value->type == KEEL_PLAYER || value->type == KEEL_NIL
                   ? KEEL_OK
                   : refuse("a player or nil", *value, error);
    case KEEL_FIELD_TABLE:
        return value->type == KEEL_TABLE ? KEEL_OK : refuse("a table", *value, error);
    case KEEL_FIELD_STRUCT:
        return accept_struct(memory, field, value, error);
    default:
        return accept_set(memory, field, value, error);
    }
}

typedef struct HeldValues {
    KeelValue items[7];
} HeldValues;

static HeldValues held_values(const KeelField *field)
{
    return (HeldValues){{field->name, field->initial, field->choices, field->filter.base,
                         field->label, field->category, field->description}};
}

KeelField keel_field_retain(const KeelField *field)
{
    HeldValues held = held_values(field);
    for (size_t i = 0; i < KEEL_COUNT(held.items); i++) {
        keel_value_retain(held.items[i]);
    }
    if (!field->is_recursive) {
        keel_schema_retain(field->base);
    }
    return *field;
}

void keel_field_release(KeelField *field)
{
    HeldValues held = held_values(field);
    for (size_t i = 0; i < KEEL_COUNT(held.items); i++) {
        keel_value_release(held.items[i]);
    }
    if (!field->is_recursive) {
        keel_schema_release(field->base);
    }
    *field = (KeelField){0};
}
