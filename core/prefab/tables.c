#include "core/prefab/tables.h"

#include <string.h>

bool keel_is_text(KeelValue value)
{
    return value.type == KEEL_STRING && strlen(value.string->bytes) == value.string->size;
}

KeelValue keel_named(KeelValue table, const char *name)
{
    bool is_table = table.type == KEEL_TABLE;
    return is_table ? keel_table_get_named(table.node, name, strlen(name)) : (KeelValue){0};
}

bool keel_next_pair(KeelValue table, size_t *cursor, KeelPair *pair)
{
    return table.type == KEEL_TABLE && keel_table_next(table.node, cursor, pair);
}

bool keel_is_empty(KeelValue table)
{
    return table.type != KEEL_TABLE || keel_table_count(table.node) == 0;
}

KeelStatus keel_put_named(KeelMemory *memory, KeelValue *table, const char *name, KeelValue value,
                          KeelError *error)
{
    if (table->type == KEEL_NIL && value.type == KEEL_NIL) {
        return KEEL_OK;
    }
    if (table->type == KEEL_NIL && keel_table_new(memory, table) != KEEL_OK) {
        keel_value_release(value);
        return keel_fail_memory(error);
    }
    return keel_table_take_named(table->node, name, value, error);
}

void keel_value_assign(KeelValue *place, KeelValue value)
{
    KeelValue old = *place;
    *place = keel_value_retain(value);
    keel_value_release(old);
}
