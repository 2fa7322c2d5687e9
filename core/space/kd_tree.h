// The inside of an index. Only this folder, and its tests, may look.
#pragma once

#include "core/space/point_index.h"

enum { KEEL_LEAF_SIZE = 64 };

// So many entries are fetched ahead of their use. Going by a leaf's count would be mispredicted.
enum { KEEL_LEAF_USUAL_SIZE = 44 };

// The slot is a third coordinate, by which actors at the very same point are told apart.
typedef enum KeelCut { KEEL_CUT_X, KEEL_CUT_Y, KEEL_CUT_SLOT, KEEL_UNCUT } KeelCut;

// It owns its lower edges.
typedef struct KeelExtent {
    double low[KEEL_UNCUT];
    double high[KEEL_UNCUT];
} KeelExtent;

// A leaf's extent is a whole half of its parent's. A branch's may be any part of that half.
typedef struct KeelKdNode {
    KeelExtent extent;
    KeelCut cut; // KEEL_UNCUT in a leaf
    struct KeelBranch *parent;
} KeelKdNode;

typedef struct KeelBranch {
    KeelKdNode node;
    double middle;
    KeelKdNode *children[2]; // below the middle, and from it on
} KeelBranch;

// Never empty. The parts of its entries lie apart, so that a search reads only what it needs.
typedef struct KeelLeaf {
    KeelKdNode node;
    uint32_t count;
    KeelLink in_list; // the index's `drifting`, or its spare leaves
    KeelVec2 points[KEEL_LEAF_SIZE];
    KeelActorId actors[KEEL_LEAF_SIZE];
    KeelVec2 velocities[KEEL_LEAF_SIZE];
} KeelLeaf;

typedef struct KeelPointPlace {
    KeelLeaf *leaf; // NULL for a stray
    uint32_t offset;
    bool is_held;
} KeelPointPlace;

static inline bool keel_extent_covers(const KeelExtent *extent, KeelVec2 point)
{
    return point.x >= extent->low[KEEL_CUT_X] && point.x < extent->high[KEEL_CUT_X] &&
           point.y >= extent->low[KEEL_CUT_Y] && point.y < extent->high[KEEL_CUT_Y];
}

// Most moves stay within a leaf. False, changing nothing, for any other.
static inline bool keel_place_move_within(KeelPointPlace place, KeelVec2 point)
{
    bool is_within = place.leaf && keel_extent_covers(&place.leaf->node.extent, point);
    if (is_within) {
        place.leaf->points[place.offset] = point;
    }
    return is_within;
}

// Nodes lie all over the heap, and waiting for them is most of what a search costs.
static inline void keel_prefetch(const void *block, size_t size)
{
    const size_t cache_line = 64;
#pragma GCC unroll 16
    for (size_t offset = 0; offset < size; offset += cache_line) {
        __builtin_prefetch((const char *)block + offset);
    }
}

static inline KeelPointEntry keel_leaf_entry(const KeelLeaf *leaf, uint32_t offset)
{
    return (KeelPointEntry){leaf->points[offset], leaf->velocities[offset], leaf->actors[offset]};
}

void keel_leaf_set_velocity(KeelPointIndex *index, KeelLeaf *leaf, uint32_t offset,
                            KeelVec2 velocity);

// Both keep the leaf and offset of every place current. Adding is false when out of memory.
bool keel_kd_tree_add(KeelPointIndex *index, KeelPointEntry entry);
void keel_kd_tree_remove(KeelPointIndex *index, KeelLeaf *leaf, uint32_t offset);

// Moves an entry to a point in a leaf nearby that has room. Otherwise false, changing nothing.
bool keel_kd_tree_step(KeelPointIndex *index, KeelPointPlace from, KeelPointEntry entry);

void keel_kd_tree_free(KeelPointIndex *index);
