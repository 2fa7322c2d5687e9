// The one write path. For this folder only. A write is admitted, which can fail and changes
// nothing; then its node makes room; then it is committed, which cannot fail.
#pragma once

#include "core/value/layout.h"

typedef struct KeelWrite {
    KeelNode *node;
    KeelValue key;   // borrowed; for a struct, the field's name
    size_t field;    // for a struct
    KeelValue value; // owned, until the write is committed or refused
    int64_t growth;  // of the node's size
    bool is_change;  // so far
} KeelWrite;

// Checks the limits of the whole tree, and replaces the value with a copy where it must.
// `old` is what the slot holds now. A failure refuses the write.
KeelStatus keel_write_admit(KeelWrite *write, KeelValue old, KeelError *error);

// Releases the value, puts the path to the slot before the message, and returns `status`.
KeelStatus keel_write_refuse(KeelWrite *write, KeelStatus status, KeelError *error);
KeelStatus keel_write_refuse_memory(KeelWrite *write, KeelError *error);

// Stores the value, marks the slot, and ends the write.
void keel_write_commit(KeelWrite *write, KeelSlot *slot);

// Empties a slot of a table or a set, and adds to the write's growth. An item of a list marks the
// whole node, and any other key only itself. When the node is in order again, end the write.
void keel_write_clear(KeelWrite *write, KeelSlot *slot);

// Brings the sizes and the version up to date, and tells the owner.
void keel_write_end(const KeelWrite *write);

// Whether writing one over the other is no change: the same node, or a scalar of the same type.
bool keel_value_is_same(KeelValue a, KeelValue b);
