#include "core/value/set.h"
#include "core/value/struct.h"
#include "core/value/table.h"

#include <math.h>
#include <string.h>

static bool is_nan(KeelValue value)
{
    return value.type == KEEL_FLOAT && isnan(value.number);
}

static bool numbers_equal(KeelValue a, KeelValue b)
{
    if (is_nan(a) || is_nan(b)) {
        return is_nan(a) && is_nan(b);
    }
    return keel_number_compare(a, b) == 0;
}

static bool tables_equal(const KeelNode *a, const KeelNode *b)
{
    bool is_equal = keel_table_count(a) == keel_table_count(b);
    KeelPair pair;
    for (size_t cursor = 0; is_equal && keel_table_next(a, &cursor, &pair);) {
        is_equal = keel_value_equal(pair.value, keel_table_get(b, pair.key));
    }
    return is_equal;
}

// Two schemas of one name may differ, when one has replaced the other.
static bool structs_equal(const KeelNode *a, const KeelNode *b)
{
    const KeelSchema *left = keel_struct_schema(a);
    const KeelSchema *right = keel_struct_schema(b);
    bool is_equal =
        keel_value_equal(left->name, right->name) && left->field_count == right->field_count;
    for (size_t i = 0; is_equal && i < left->field_count; i++) {
        is_equal = keel_value_equal(left->fields[i].name, right->fields[i].name) &&
                   keel_value_equal(keel_struct_get(a, i), keel_struct_get(b, i));
    }
    return is_equal;
}

static bool sets_equal(const KeelNode *a, const KeelNode *b)
{
    bool is_equal = keel_set_count(a) == keel_set_count(b);
    for (size_t position = 1; is_equal && position <= keel_set_count(a); position++) {
        KeelValue item = keel_set_get(a, position);
        const char *type = keel_schema_name(keel_struct_schema(item.node));
        is_equal = keel_value_equal(item, keel_set_find(b, type));
    }
    return is_equal;
}

bool keel_value_equal(KeelValue a, KeelValue b)
{
    if (keel_is_number(a) && keel_is_number(b)) {
        return numbers_equal(a, b);
    }
    if (a.type != b.type) {
        return false;
    }
    switch (a.type) {
    case KEEL_BOOLEAN:
        return a.boolean == b.boolean;
    case KEEL_ACTOR:
    case KEEL_PLAYER:
        return a.reference == b.reference;
    case KEEL_STRING:
    case KEEL_PREFAB_REF:
        return a.string->size == b.string->size &&
               memcmp(a.string->bytes, b.string->bytes, a.string->size) == 0;
    case KEEL_TABLE:
        return tables_equal(a.node, b.node);
    case KEEL_STRUCT:
        return structs_equal(a.node, b.node);
    case KEEL_SET:
        return sets_equal(a.node, b.node);
    default:
        return true;
    }
}
