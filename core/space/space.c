#include "core/space/space.h"

#include "core/space/kd_tree.h"

#include <math.h>

enum { PREFETCH_DISTANCE = 24 };

typedef struct KeelBodyState {
    uint32_t mover; // its place among the movers, counted from 1; 0 while it is still
    bool is_indexed;
    bool is_watched;
} KeelBodyState;

typedef struct KeelMover {
    KeelVec3 velocity;
    uint32_t slot;
} KeelMover;

bool keel_space_add(KeelSpace *space, KeelActorId actor, KeelVec3 position)
{
    uint32_t slot = keel_reference_slot(actor);
    space->index.memory = space->memory;
    if (!keel_array_reserve(space->memory, &space->bodies, (size_t)slot + 1) ||
        !keel_array_reserve(space->memory, &space->states, (size_t)slot + 1) ||
        !keel_point_index_reserve(&space->index, slot)) {
        return false;
    }
    if (slot == space->bodies.count) {
        space->bodies.count++;
        space->states.count++;
    }
    space->bodies.items[slot] = (KeelBody){actor, position};
    space->states.items[slot] = (KeelBodyState){0};
    keel_space_set_indexed(space, slot, true);
    return true;
}

static void stop(KeelSpace *space, uint32_t slot)
{
    KeelBodyState *state = &space->states.items[slot];
    if (state->mover == 0) {
        return;
    }
    KeelMover last = space->movers.items[--space->movers.count];
    space->movers.items[state->mover - 1] = last;
    space->states.items[last.slot].mover = state->mover;
    state->mover = 0;
    space->indexed_movers -= state->is_indexed;
}

void keel_space_remove(KeelSpace *space, uint32_t slot)
{
    stop(space, slot);
    keel_space_set_indexed(space, slot, false);
    keel_footprint_clear(&space->sizes, slot);
    space->bodies.items[slot].actor = 0;
}

void keel_space_move(KeelSpace *space, uint32_t slot, KeelVec3 position)
{
    KeelBody *body = &space->bodies.items[slot];
    body->position = position;
    if (!space->states.items[slot].is_indexed) {
        return;
    }
    keel_point_index_put(&space->index, body->actor, position.x, position.y);
    if (keel_footprint(&space->sizes, slot)) {
        KeelPointIndex *index = keel_footprint_index(&space->sizes, slot);
        keel_point_index_put(index, body->actor, position.x, position.y);
    }
}

void keel_space_set_indexed(KeelSpace *space, uint32_t slot, bool is_indexed)
{
    KeelBodyState *state = &space->states.items[slot];
    if (state->mover != 0) {
        space->indexed_movers = space->indexed_movers - state->is_indexed + is_indexed;
    }
    state->is_indexed = is_indexed;
    if (is_indexed) {
        keel_space_move(space, slot, space->bodies.items[slot].position);
        return;
    }
    keel_point_index_remove(&space->index, slot);
    if (keel_footprint(&space->sizes, slot)) {
        keel_point_index_remove(keel_footprint_index(&space->sizes, slot), slot);
    }
}

bool keel_space_set_footprint(KeelSpace *space, uint32_t slot, KeelVec2 half, bool is_round)
{
    if (!keel_footprint_set(&space->sizes, space->memory, slot, half, is_round)) {
        return false;
    }
    keel_space_move(space, slot, space->bodies.items[slot].position);
    return true;
}

void keel_space_set_watched(KeelSpace *space, uint32_t slot, bool is_watched)
{
    space->states.items[slot].is_watched = is_watched;
}

KeelVec3 keel_space_velocity(const KeelSpace *space, uint32_t slot)
{
    uint32_t mover = space->states.items[slot].mover;
    return mover != 0 ? space->movers.items[mover - 1].velocity : (KeelVec3){0};
}

bool keel_space_reserve_movers(KeelSpace *space, size_t count)
{
    size_t still = space->bodies.count - space->movers.count;
    size_t total = space->movers.count + (count < still ? count : still);
    return keel_array_reserve(space->memory, &space->movers, total);
}

bool keel_space_set_velocity(KeelSpace *space, uint32_t slot, KeelVec3 velocity)
{
    if (velocity.x == 0 && velocity.y == 0 && velocity.z == 0) {
        stop(space, slot);
        return true;
    }
    KeelBodyState *state = &space->states.items[slot];
    if (state->mover == 0) {
        if (!keel_space_reserve_movers(space, 1)) {
            return false;
        }
        state->mover = (uint32_t)++space->movers.count;
        space->indexed_movers += state->is_indexed;
    }
    space->movers.items[state->mover - 1] = (KeelMover){velocity, slot};
    return true;
}

bool keel_space_is_moving(const KeelSpace *space)
{
    return space->indexed_movers > 0;
}

static inline KeelVec3 advance(KeelVec3 from, KeelVec3 velocity, double seconds)
{
    return (KeelVec3){keel_coordinate_clamp(from.x + velocity.x * seconds),
                      keel_coordinate_clamp(from.y + velocity.y * seconds),
                      keel_coordinate_clamp(from.z + velocity.z * seconds)};
}

void keel_space_integrate(KeelSpace *space, double seconds, KeelMoveWatched move_watched,
                          void *context)
{
    // In locals, which the compiler need not read again after every store.
    const KeelMover *movers = space->movers.items;
    const KeelBodyState *states = space->states.items;
    const KeelPointPlace *places = space->index.places.items;
    KeelBody *bodies = space->bodies.items;
    const KeelSizeClasses sizes = space->sizes;
    size_t count = space->movers.count;
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count) {
            keel_place_prefetch(places[movers[i + PREFETCH_DISTANCE].slot]);
        }
        uint32_t slot = movers[i].slot;
        KeelVec3 velocity = movers[i].velocity;
        KeelVec3 *position = &bodies[slot].position;
        KeelVec2 to = {position->x + velocity.x * seconds, position->y + velocity.y * seconds};
        bool is_plain = !states[slot].is_watched && velocity.z == 0 &&
                        !keel_footprint(&sizes, slot) &&
                        fabs(to.x) + fabs(to.y) <= KEEL_COORDINATE_LIMIT;
        if (is_plain && keel_place_move_within(places[slot], to)) {
            position->x = to.x;
            position->y = to.y;
        } else if (states[slot].is_indexed && states[slot].is_watched) {
            move_watched(context, slot, advance((KeelVec3){0}, velocity, seconds));
        } else if (states[slot].is_indexed) {
            keel_space_move(space, slot, advance(*position, velocity, seconds));
        }
    }
}

void keel_space_free(KeelSpace *space)
{
    keel_array_free(&space->bodies);
    keel_array_free(&space->states);
    keel_array_free(&space->movers);
    space->indexed_movers = 0;
    keel_point_index_free(&space->index);
    keel_size_classes_free(&space->sizes);
}
