// The order in which packages load: each after those that it names, and otherwise by name.
#pragma once

#include "core/packages/dependency.h"

// One package. It borrows its name, which is its own alone, and its dependencies.
typedef struct KeelOrderItem {
    const char *name;
    const KeelDependencies *dependencies; // names that no item has are passed over
    void *owner;

    // Set by the sort. It requires, directly or not, items that require each other.
    bool is_circular;
} KeelOrderItem;

// Sorts the items, in time near-linear in their number and that of their dependencies. Conflicts
// count as optional dependencies, so that a package is tried after those that it cannot stand.
// Where optional ones make a cycle, the first name in it whose required ones are met goes ahead.
// Circular items come last. Fails only for lack of memory.
KeelStatus keel_load_order_sort(KeelMemory *memory, KeelOrderItem *items, size_t count);
