#include "core/value/value.h"

#include "core/value/layout.h"

const char *keel_type_name(KeelType type)
{
    static const char *const names[] = {
        [KEEL_NIL] = "nil",
        [KEEL_BOOLEAN] = "boolean",
        [KEEL_INTEGER] = "number",
        [KEEL_FLOAT] = "number",
        [KEEL_STRING] = "string",
        [KEEL_TABLE] = "table",
        [KEEL_STRUCT] = "struct",
        [KEEL_SET] = "struct set",
        [KEEL_ACTOR] = "actor",
        [KEEL_PLAYER] = "player",
        [KEEL_PREFAB_REF] = "prefab reference",
    };
    return names[type];
}

KeelStatus keel_string_new(KeelMemory *memory, const char *bytes, size_t size, KeelValue *string)
{
    KeelString *made = keel_reallocate(memory, NULL, sizeof *made + size + 1);
    if (!made) {
        return KEEL_NO_MEMORY;
    }
    made->references = 1;
    made->size = size;
    if (size > 0) {
        memcpy(made->bytes, bytes, size);
    }
    made->bytes[size] = '\0';
    *string = (KeelValue){.type = KEEL_STRING, .string = made};
    return KEEL_OK;
}

KeelStatus keel_prefab_ref_new(KeelMemory *memory, const char *path, size_t size, KeelValue *ref)
{
    KeelStatus status = keel_string_new(memory, path, size, ref);
    if (status == KEEL_OK) {
        ref->type = KEEL_PREFAB_REF;
    }
    return status;
}

static bool holds_string(KeelValue value)
{
    return value.type == KEEL_STRING || value.type == KEEL_PREFAB_REF;
}

KeelValue keel_value_retain(KeelValue value)
{
    if (holds_string(value)) {
        value.string->references++;
    } else if (keel_is_node(value)) {
        value.node->references++;
    }
    return value;
}

void keel_value_release(KeelValue value)
{
    if (holds_string(value) && --value.string->references == 0) {
        keel_free(value.string);
    } else if (keel_is_node(value) && --value.node->references == 0) {
        keel_node_free(value.node);
    }
}

static bool fits_integer(double number)
{
    return number >= -0x1p63 && number < 0x1p63;
}

KeelValue keel_value_to_integer(KeelValue value)
{
    bool is_whole = value.type == KEEL_FLOAT && fits_integer(value.number) &&
                    (double)(int64_t)value.number == value.number;
    return is_whole ? keel_integer((int64_t)value.number) : value;
}

KeelValue keel_value_find_world_part(KeelValue value)
{
    KeelValue found = {0};
    if (!keel_is_node(value)) {
        return keel_is_reference(value) || value.type == KEEL_PREFAB_REF ? value : found;
    }
    KeelPair pair;
    size_t cursor = 0;
    while (found.type == KEEL_NIL && keel_node_next(value.node, &cursor, &pair)) {
        found = keel_is_reference(pair.key) ? pair.key : keel_value_find_world_part(pair.value);
    }
    return found;
}

size_t keel_value_size(KeelValue value)
{
    if (keel_is_node(value)) {
        return value.node->size;
    }
    if (holds_string(value)) {
        return KEEL_VALUE_COST + value.string->size;
    }
    return value.type == KEEL_NIL ? 0 : KEEL_VALUE_COST;
}

// A double cannot hold every integer, so the whole parts are compared as integers.
static int compare_mixed(int64_t integer, double number)
{
    if (!fits_integer(number)) {
        return number > 0 ? -1 : 1;
    }
    int64_t whole = (int64_t)number;
    if (integer != whole) {
        return integer < whole ? -1 : 1;
    }
    return ((double)whole > number) - ((double)whole < number);
}

int keel_number_compare(KeelValue a, KeelValue b)
{
    if (a.type != b.type) {
        return a.type == KEEL_INTEGER ? compare_mixed(a.integer, b.number)
                                      : -compare_mixed(b.integer, a.number);
    }
    if (a.type == KEEL_INTEGER) {
        return (a.integer > b.integer) - (a.integer < b.integer);
    }
    return (a.number > b.number) - (a.number < b.number);
}
