// Spares a small search the way down from the root, which would be most of its time. Because every
// cut halves one fixed square, a node stands for each cell of a grid whose size is a power of two.
// A table remembers those nodes. Nothing keeps it current: a node is never freed, and its extent
// says whether it still stands for the cell.
#pragma once

#include "core/space/kd_tree.h"

enum { KEEL_MOST_SHORTCUTS = 4 };

// Finds nodes, none below another, that hold every entry within the box. Returns how many.
// `nodes` has room for KEEL_MOST_SHORTCUTS. What the table remembers never changes the answer.
size_t keel_shortcuts_find(const KeelPointIndex *index, KeelVec2 low, KeelVec2 high,
                           const KeelKdNode **nodes);

// Fits the table and its cells to the tree, after a split has made this leaf.
void keel_shortcuts_fit(KeelPointIndex *index, const KeelLeaf *leaf);
