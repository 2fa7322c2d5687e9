// Tables: a list, then the other keys in the order that they were added. A key is a boolean, a
// number, a string, an actor or a player, and as in Lua 1.0 is the key 1. See node.h for writes.
#pragma once

#include "core/value/node.h"

KeelStatus keel_table_new(KeelMemory *memory, KeelValue *table);

// Makes room for that many items in the list and that many other keys. Only ever saves time.
KeelStatus keel_table_reserve(KeelNode *table, size_t items, size_t keys);

// What `#` gives in Lua, and the count of all keys. Holes can make them equal by chance.
size_t keel_table_length(const KeelNode *table);
size_t keel_table_count(const KeelNode *table);

// Whether the keys are 1 to the length, and no others.
bool keel_table_is_list(const KeelNode *table);

// Borrowed, and nil if there is no such key.
KeelValue keel_table_get(const KeelNode *table, KeelValue key);
KeelValue keel_table_get_named(const KeelNode *table, const char *name, size_t size);

// Nil removes the key. The key is always borrowed.
KeelStatus keel_table_set(KeelNode *table, KeelValue key, KeelValue value, KeelError *error);
KeelStatus keel_table_take(KeelNode *table, KeelValue key, KeelValue value, KeelError *error);

// `take` under a name, and at the end of the list.
KeelStatus keel_table_take_named(KeelNode *table, const char *name, KeelValue value,
                                 KeelError *error);
KeelStatus keel_table_append(KeelNode *table, KeelValue value, KeelError *error);

// Takes a value that is not nil in at a position from 1 to length + 1, and shifts the rest up.
KeelStatus keel_table_insert(KeelNode *table, size_t position, KeelValue value, KeelError *error);

// Removes the item at a position from 1 to length, and shifts the rest down.
void keel_table_remove(KeelNode *table, size_t position);

// Rearranges the list: item `i` becomes what item `order[i]` was, both counted from 0. `order`
// holds each such index once, and is used up.
void keel_table_reorder(KeelNode *table, size_t *order);

// Gives the next pair, or false at the end. `cursor` starts at 0. Meanwhile, keys may be changed
// and cleared, but not added.
bool keel_table_next(const KeelNode *table, size_t *cursor, KeelPair *pair);

// The cursor of a walk that has just given `key`. False if the table does not know the key.
bool keel_table_cursor_after(const KeelNode *table, KeelValue key, size_t *cursor);
bool keel_table_cursor_after_named(const KeelNode *table, const char *name, size_t size,
                                   size_t *cursor);

// Whether that slot was written to.
bool keel_table_is_overridden(const KeelNode *table, KeelValue key);
