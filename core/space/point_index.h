// Finds actors by where they are on X and Y. It knows nothing of the world, so there may be many.
//
// It is a k-d tree with buckets, whose cuts all come from halving one fixed square. No order of
// arrival can tilt it, so it is never rebalanced: a change works along one path from the root.
// Halvings that would separate nothing are skipped, which makes it indifferent to scale.
#pragma once

#include "core/base/array.h"
#include "core/base/vector.h"
#include "core/value/reference.h"

// No coordinate, velocity or scale is larger, so that their squares and products stay finite.
#define KEEL_COORDINATE_LIMIT 1e150

static inline double keel_coordinate_clamp(double value)
{
    value = value > -KEEL_COORDINATE_LIMIT ? value : -KEEL_COORDINATE_LIMIT;
    return value < KEEL_COORDINATE_LIMIT ? value : KEEL_COORDINATE_LIMIT;
}

typedef struct KeelPointEntry {
    KeelVec2 point;
    KeelActorId actor;
} KeelPointEntry;

// Zeroed but for `memory` is empty.
typedef struct KeelPointIndex {
    KeelMemory *memory;
    struct KeelKdNode *root;
    KEEL_ARRAY(struct KeelPointPlace) places; // by slot
    struct KeelBranchBlock *branch_blocks;
    struct KeelBranch *spare_branches; // chained by their parents

    // Those that the tree had no memory for. Every query reads them all, until they are taken in.
    KEEL_ARRAY(KeelPointEntry) strays;
} KeelPointIndex;

// Makes room for the actors of all slots up to this one. False when out of memory.
bool keel_point_index_reserve(KeelPointIndex *index, uint32_t slot);

// Adds the actor, whose slot no other holds, or moves it, to a point within the limit. Given its
// room, this cannot fail. The point comes as two numbers because gcc passes a KeelVec2 through
// memory, with a stall.
void keel_point_index_put(KeelPointIndex *index, KeelActorId actor, double x, double y);

// Harmless on a slot that it does not hold.
void keel_point_index_remove(KeelPointIndex *index, uint32_t slot);

bool keel_point_index_holds(const KeelPointIndex *index, uint32_t slot);

void keel_point_index_free(KeelPointIndex *index);
