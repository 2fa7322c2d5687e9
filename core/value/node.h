// What tables, structs and sets have in common. They form trees, and every write to one of them
// takes the same path: it is checked against the declaration and the limits of the whole tree,
// marks what it changed as overridden, stamps a version on the root's field, and tells the owner.
//
// Each write comes in two forms. A `set` borrows the value and stores a copy. A `take` consumes
// the value, also when it fails, and spares the copy if nothing else refers to it. In both, a node
// that goes back into the place that it is or last was in stays the same node, so that swaps keep
// identities. What a write allocates is charged to the account of the node that is written to.
#pragma once

#include "core/value/value.h"

// Whoever keeps a root struct: a block of settings, a component.
typedef struct KeelOwner {
    void *context;

    // Told after each write to a field or to anything in it, also one that left the value as it
    // was. It may not run scripts or write to this struct. May be NULL.
    void (*written)(void *context, size_t field);

    bool outlasts_world; // so it takes no actor, player or prefab reference
    bool is_replica;     // so scripts may not write its replicated fields

    const void *hooks; // for the layer above; the core never reads it
} KeelOwner;

// A key and its value, borrowed until its node changes.
typedef struct KeelPair {
    KeelValue key;
    KeelValue value;
} KeelPair;

// Gives the next pair, or false at the end: a table's keys, a struct's fields that are not nil by
// name, a set's structs by position. `cursor` starts at 0.
bool keel_node_next(const KeelNode *node, size_t *cursor, KeelPair *pair);

// The node as a value, borrowed.
KeelValue keel_node_value(KeelNode *node);

// The number of levels that a value spans: 0 for a scalar. Walks all of it.
size_t keel_value_measure_height(KeelValue value);

// Whether the node is, or last was, directly in `parent`.
bool keel_node_is_from(const KeelNode *node, const KeelNode *parent);

// Gives a struct that is in no other node an owner, or none with NULL. The owner is borrowed: as
// views may keep the struct alive, take the owner off before it goes.
void keel_node_set_owner(KeelNode *root, const KeelOwner *owner);

// The owner of the tree that the node is in, or NULL.
const KeelOwner *keel_node_owner(const KeelNode *node);

// Whether a table or a set is overridden as a whole: its list was resized or reordered.
// The marks of single slots are read through table.h and struct.h.
bool keel_node_is_overridden(const KeelNode *node);

// Drops the marks of the node and of all below it. Versions stay.
void keel_node_clear_marks(KeelNode *node);
