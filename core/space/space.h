// Where actors are and how they move, by slot, with the index that finds them by place.
#pragma once

#include "core/space/size_classes.h"

#include <math.h>

// Dense, so that reading a position touches nothing else. The index carries a body that only moves
// on X and Y and is not watched: it then has those coordinates and the velocity, and `x` is NaN.
typedef struct KeelBody {
    KeelActorId actor; // 0 while the slot is free
    KeelVec3 position;
} KeelBody;

// Zeroed but for `memory` is empty.
typedef struct KeelSpace {
    KeelMemory *memory;
    KEEL_ARRAY(KeelBody) bodies;
    KEEL_ARRAY(struct KeelBodyState) states; // beside the bodies
    KEEL_ARRAY(struct KeelMover) movers;     // those with a velocity that are not carried
    size_t carried_count;
    size_t indexed_movers;
    KeelPointIndex index; // for core/space/query.h
    KeelSizeClasses sizes;
    KeelSizeClasses reaches; // from how far away bodies are noticed; only a server has any
} KeelSpace;

// The actor's slot is free, or the one after the last. It starts indexed, still and unwatched.
// False when out of memory.
bool keel_space_add(KeelSpace *space, KeelActorId actor, KeelVec3 position);

// Takes any number.
static inline bool keel_space_has(const KeelSpace *space, KeelActorId actor)
{
    uint32_t slot = keel_reference_slot(actor);
    return actor != 0 && slot < space->bodies.count && space->bodies.items[slot].actor == actor;
}

static inline KeelVec3 keel_space_position(const KeelSpace *space, uint32_t slot)
{
    KeelVec3 position = space->bodies.items[slot].position;
    if (!isnan(position.x)) {
        return position;
    }
    KeelVec2 point = keel_point_index_point(&space->index, slot);
    return (KeelVec3){point.x, point.y, position.z};
}

// None of these four can fail.
void keel_space_remove(KeelSpace *space, uint32_t slot);
void keel_space_move(KeelSpace *space, uint32_t slot, KeelVec3 position);

// Queries find only those that are indexed.
void keel_space_set_indexed(KeelSpace *space, uint32_t slot, bool is_indexed);

// The move of a watched body concerns others, so integration leaves it to the caller.
void keel_space_set_watched(KeelSpace *space, uint32_t slot, bool is_watched);

// Gives the body a size, or another. False when out of memory.
bool keel_space_set_footprint(KeelSpace *space, uint32_t slot, KeelVec2 half, bool is_round);

// Gives the body a reach, as keel_footprint_set_reach does. False when out of memory.
bool keel_space_set_reach(KeelSpace *space, uint32_t slot, double reach, bool is_apart);

KeelVec3 keel_space_velocity(const KeelSpace *space, uint32_t slot);

// Lets `count` bodies be given a velocity without failing. Both are false when out of memory.
bool keel_space_reserve_movers(KeelSpace *space, size_t count);
bool keel_space_set_velocity(KeelSpace *space, uint32_t slot, KeelVec3 velocity);

// Whether any indexed body has a velocity.
bool keel_space_is_moving(const KeelSpace *space);

// Moves every indexed body by its velocity, within the limit. For each watched one, it calls
// `move_watched` instead, which may move any body but changes nothing else.
typedef void (*KeelMoveWatched)(void *context, uint32_t slot, KeelVec3 displacement);
void keel_space_integrate(KeelSpace *space, double seconds, KeelMoveWatched move_watched,
                          void *context);

void keel_space_free(KeelSpace *space);
