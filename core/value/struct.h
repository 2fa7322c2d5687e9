// Structs: one slot for each field of a schema. See node.h for what a write does.
// `field` is always an index into the schema's fields.
#pragma once

#include "core/value/node.h"
#include "core/value/schema.h"

// A struct that holds the defaults.
KeelStatus keel_struct_new(KeelMemory *memory, KeelSchema *schema, KeelValue *instance);

// The same, and then each key of `table` is written to the field of its name.
KeelStatus keel_struct_from_table(KeelMemory *memory, KeelSchema *schema, const KeelNode *table,
                                  KeelValue *instance, KeelError *error);

// Both are borrowed.
KeelSchema *keel_struct_schema(const KeelNode *instance);
KeelValue keel_struct_get(const KeelNode *instance, size_t field);

KeelStatus keel_struct_set(KeelNode *instance, size_t field, KeelValue value, KeelError *error);
KeelStatus keel_struct_take(KeelNode *instance, size_t field, KeelValue value, KeelError *error);

// Whether the field itself was written to, even with the value that it had.
bool keel_struct_is_overridden(const KeelNode *instance, size_t field);

// The field of the root struct that a write to the node would change, if that is a replica's
// replicated field; else NULL. `field` is the one written to, and counts only for the root itself.
const KeelField *keel_node_guarded_field(const KeelNode *node, size_t field);

// A root struct counts the changes to all that is in it, and each of its fields remembers the
// count at its own last change. Both start at 0. Writing an equal scalar is no change.
uint64_t keel_struct_version(const KeelNode *instance);
uint64_t keel_struct_field_version(const KeelNode *instance, size_t field);
