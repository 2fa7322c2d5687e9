// Sets of structs: at most one of each exact type, in the order that they were added. The same
// rules work on the list of a table, whose other items are passed over. A type is given by the
// full name of its schema. See node.h for what a write does.
#pragma once

#include "core/value/field.h"
#include "core/value/node.h"

KeelStatus keel_set_new(KeelMemory *memory, KeelStructFilter filter, KeelValue *set);

// A set with copies of the structs in a list or in another set. Two of one type are refused.
KeelStatus keel_set_from(KeelMemory *memory, KeelStructFilter filter, KeelValue structs,
                         KeelValue *set, KeelError *error);

// Both are borrowed. Positions count from 1, as in a table, and beyond the end there is nil.
KeelStructFilter keel_set_filter(const KeelNode *set);
KeelValue keel_set_get(const KeelNode *set, size_t position);
size_t keel_set_count(const KeelNode *set);

// Takes a struct in, in the place of the one of its exact type or else at the end.
KeelStatus keel_set_take(KeelNode *set, KeelValue instance, KeelError *error);

// The struct of that exact type, else the first of a derived one, else nil. Borrowed.
KeelValue keel_set_find(const KeelNode *set, const char *type);

// Removes those of that type and of derived ones. Returns how many.
size_t keel_set_remove(KeelNode *set, const char *type);
