#include "core/space/space.h"

#include <math.h>

typedef struct KeelMotion {
    KeelVec3 velocity;
    bool is_indexed;
    bool is_watched;
} KeelMotion;

bool keel_space_add(KeelSpace *space, KeelActorId actor, KeelVec3 position)
{
    size_t slot = keel_reference_slot(actor);
    if (!keel_array_reserve(space->memory, &space->bodies, slot + 1) ||
        !keel_array_reserve(space->memory, &space->motions, slot + 1)) {
        return false;
    }
    space->bodies.count += slot == space->bodies.count;
    space->bodies.items[slot] = (KeelBody){actor, position};
    space->motions.items[slot] = (KeelMotion){.is_indexed = true};
    return true;
}

void keel_space_remove(KeelSpace *space, uint32_t slot)
{
    space->bodies.items[slot].actor = 0;
    space->motions.items[slot].is_indexed = false;
}

void keel_space_move(KeelSpace *space, uint32_t slot, KeelVec3 position)
{
    space->bodies.items[slot].position = position;
}

void keel_space_set_indexed(KeelSpace *space, uint32_t slot, bool is_indexed)
{
    space->motions.items[slot].is_indexed = is_indexed;
}

void keel_space_set_watched(KeelSpace *space, uint32_t slot, bool is_watched)
{
    space->motions.items[slot].is_watched = is_watched;
}

KeelVec3 keel_space_velocity(const KeelSpace *space, uint32_t slot)
{
    return space->motions.items[slot].velocity;
}

bool keel_space_set_velocity(KeelSpace *space, uint32_t slot, KeelVec3 velocity)
{
    space->motions.items[slot].velocity = velocity;
    return true;
}

static bool moves(const KeelMotion *motion)
{
    KeelVec3 velocity = motion->velocity;
    return motion->is_indexed && (velocity.x != 0 || velocity.y != 0 || velocity.z != 0);
}

bool keel_space_is_moving(const KeelSpace *space)
{
    for (size_t slot = 0; slot < space->bodies.count; slot++) {
        if (moves(&space->motions.items[slot])) {
            return true;
        }
    }
    return false;
}

static double limited(double value)
{
    return fmin(fmax(value, -KEEL_COORDINATE_LIMIT), KEEL_COORDINATE_LIMIT);
}

void keel_space_integrate(KeelSpace *space, double seconds, KeelMoveWatched move_watched,
                          void *context)
{
    for (uint32_t slot = 0; slot < space->bodies.count; slot++) {
        const KeelMotion *motion = &space->motions.items[slot];
        if (!moves(motion)) {
            continue;
        }
        KeelVec3 v = motion->velocity;
        KeelVec3 by = {limited(v.x * seconds), limited(v.y * seconds), limited(v.z * seconds)};
        KeelVec3 *at = &space->bodies.items[slot].position;
        if (motion->is_watched) {
            move_watched(context, slot, by);
        } else {
            *at = (KeelVec3){limited(at->x + by.x), limited(at->y + by.y), limited(at->z + by.z)};
        }
    }
}

void keel_space_free(KeelSpace *space)
{
    keel_array_free(&space->bodies);
    keel_array_free(&space->motions);
}
