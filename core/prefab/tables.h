// Tables with names for keys, where anything but a table stands for an empty one.
#pragma once

#include "core/value/table.h"

static inline const char *keel_text_of(KeelValue string)
{
    return string.string->bytes;
}

// Whether it is a string without NULs.
bool keel_is_text(KeelValue value);

// Borrowed, and nil if there is no such key.
KeelValue keel_named(KeelValue table, const char *name);

bool keel_next_pair(KeelValue table, size_t *cursor, KeelPair *pair);
bool keel_is_empty(KeelValue table);

// Takes the value, also on failure, and makes the table if it is nil. Nil removes the key.
KeelStatus keel_put_named(KeelMemory *memory, KeelValue *table, const char *name, KeelValue value,
                          KeelError *error);

// Retains `value` in the place of what was there.
void keel_value_assign(KeelValue *place, KeelValue value);
