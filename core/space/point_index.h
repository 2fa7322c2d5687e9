// Finds actors by where they are on X and Y. It knows nothing of the world, so there may be many.
//
// It is a k-d tree with buckets, whose cuts all come from halving one fixed square. No order of
// arrival can tilt it, so it is never rebalanced: a change works along one path from the root.
// Halvings that would separate nothing are skipped, which makes it indifferent to scale.
#pragma once

#include "core/base/arithmetic.h"
#include "core/base/array.h"
#include "core/base/list.h"
#include "core/base/vector.h"
#include "core/value/reference.h"

// No coordinate, velocity or scale is larger, so that their squares and products stay finite.
#define KEEL_COORDINATE_LIMIT 1e150

static inline double keel_coordinate_clamp(double value)
{
    return keel_clamp(value, -KEEL_COORDINATE_LIMIT, KEEL_COORDINATE_LIMIT);
}

typedef struct KeelPointEntry {
    KeelVec2 point;
    KeelVec2 velocity;
    KeelActorId actor;
} KeelPointEntry;

// See shortcuts.h.
typedef struct KeelShortcuts {
    const struct KeelKdNode **nodes; // NULL while the tree is small
    size_t side;                     // of the table: a power of two
    double leaf_size;                // of a typical leaf; smaller cells would gain nothing
} KeelShortcuts;

// Zeroed but for `memory` is empty. It must not move while it holds an actor.
typedef struct KeelPointIndex {
    KeelMemory *memory;
    struct KeelKdNode *root;
    KEEL_ARRAY(struct KeelPointPlace) places; // by slot
    struct KeelBranchBlock *branch_blocks;
    struct KeelBranch *spare_branches; // chained by their parents
    KeelList spare_leaves;
    size_t leaf_count;
    KeelShortcuts shortcuts;
    KeelList drifting;            // leaves that may hold a velocity
    KEEL_ARRAY(uint32_t) leavers; // the slots that a drift takes out of their leaves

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

// Starts to fetch what a move of the slot, for which it has room, will need.
void keel_point_index_prefetch(const KeelPointIndex *index, uint32_t slot);

// These take a slot that it holds. An actor is added without a velocity, and keeps it in a move.
KeelVec2 keel_point_index_point(const KeelPointIndex *index, uint32_t slot);
KeelVec2 keel_point_index_velocity(const KeelPointIndex *index, uint32_t slot);
void keel_point_index_set_velocity(KeelPointIndex *index, uint32_t slot, KeelVec2 velocity);

// Moves every point by its velocity, within the limit. It goes leaf by leaf, which reads a fraction
// of the memory that going actor by actor would.
void keel_point_index_drift(KeelPointIndex *index, double seconds);

void keel_point_index_free(KeelPointIndex *index);
