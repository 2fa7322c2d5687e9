#include "core/space/space.h"

typedef struct KeelBodyState {
    uint32_t mover; // its place among the movers, counted from 1; 0 if it has none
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

static bool is_carried(const KeelSpace *space, uint32_t slot)
{
    return isnan(space->bodies.items[slot].position.x);
}

static bool is_zero(KeelVec3 vector)
{
    return vector.x == 0 && vector.y == 0 && vector.z == 0;
}

static void set_drift(KeelSpace *space, uint32_t slot, KeelVec2 velocity)
{
    keel_point_index_set_velocity(&space->index, slot, velocity);
    if (keel_footprint(&space->sizes, slot)) {
        keel_point_index_set_velocity(keel_footprint_index(&space->sizes, slot), slot, velocity);
    }
    if (keel_footprint(&space->reaches, slot)) {
        keel_point_index_set_velocity(keel_footprint_index(&space->reaches, slot), slot, velocity);
    }
}

// Returns the velocity that it had.
static KeelVec3 stop(KeelSpace *space, uint32_t slot)
{
    KeelVec3 velocity = keel_space_velocity(space, slot);
    KeelBodyState *state = &space->states.items[slot];
    if (is_carried(space, slot)) {
        space->bodies.items[slot].position = keel_space_position(space, slot);
        set_drift(space, slot, (KeelVec2){0});
        space->carried_count--;
    } else if (state->mover != 0) {
        KeelMover last = space->movers.items[--space->movers.count];
        space->movers.items[state->mover - 1] = last;
        space->states.items[last.slot].mover = state->mover;
        state->mover = 0;
        space->indexed_movers -= state->is_indexed;
    }
    return velocity;
}

// For a still body. The movers keep room for the carried too, so that a restart cannot fail.
static void start(KeelSpace *space, uint32_t slot, KeelVec3 velocity)
{
    KeelBodyState *state = &space->states.items[slot];
    if (is_zero(velocity)) {
        return;
    }
    if (state->is_indexed && !state->is_watched && velocity.z == 0) {
        space->bodies.items[slot].position.x = NAN;
        set_drift(space, slot, (KeelVec2){velocity.x, velocity.y});
        space->carried_count++;
    } else {
        space->movers.items[space->movers.count++] = (KeelMover){velocity, slot};
        state->mover = (uint32_t)space->movers.count;
        space->indexed_movers += state->is_indexed;
    }
}

void keel_space_remove(KeelSpace *space, uint32_t slot)
{
    stop(space, slot);
    keel_space_set_indexed(space, slot, false);
    keel_footprint_clear(&space->sizes, slot);
    keel_footprint_clear(&space->reaches, slot);
    space->bodies.items[slot].actor = 0;
}

void keel_space_move(KeelSpace *space, uint32_t slot, KeelVec3 position)
{
    KeelBody *body = &space->bodies.items[slot];
    body->position = (KeelVec3){is_carried(space, slot) ? NAN : position.x, position.y, position.z};
    if (!space->states.items[slot].is_indexed) {
        return;
    }
    keel_point_index_put(&space->index, body->actor, position.x, position.y);
    if (keel_footprint(&space->sizes, slot)) {
        KeelPointIndex *index = keel_footprint_index(&space->sizes, slot);
        keel_point_index_put(index, body->actor, position.x, position.y);
    }
    if (keel_footprint(&space->reaches, slot)) {
        KeelPointIndex *index = keel_footprint_index(&space->reaches, slot);
        keel_point_index_put(index, body->actor, position.x, position.y);
    }
}

void keel_space_set_indexed(KeelSpace *space, uint32_t slot, bool is_indexed)
{
    KeelVec3 velocity = stop(space, slot);
    space->states.items[slot].is_indexed = is_indexed;
    if (is_indexed) {
        keel_space_move(space, slot, space->bodies.items[slot].position);
    } else {
        keel_point_index_remove(&space->index, slot);
        if (keel_footprint(&space->sizes, slot)) {
            keel_point_index_remove(keel_footprint_index(&space->sizes, slot), slot);
        }
        if (keel_footprint(&space->reaches, slot)) {
            keel_point_index_remove(keel_footprint_index(&space->reaches, slot), slot);
        }
    }
    start(space, slot, velocity);
}

bool keel_space_set_footprint(KeelSpace *space, uint32_t slot, KeelVec2 half, bool is_round)
{
    KeelVec3 velocity = stop(space, slot);
    bool is_set = keel_footprint_set(&space->sizes, space->memory, slot, half, is_round);
    keel_space_move(space, slot, space->bodies.items[slot].position);
    start(space, slot, velocity);
    return is_set;
}

bool keel_space_set_reach(KeelSpace *space, uint32_t slot, double reach, bool is_apart)
{
    KeelVec3 velocity = stop(space, slot);
    bool is_set = keel_footprint_set_reach(&space->reaches, space->memory, slot, reach, is_apart);
    keel_space_move(space, slot, space->bodies.items[slot].position);
    start(space, slot, velocity);
    return is_set;
}

void keel_space_set_watched(KeelSpace *space, uint32_t slot, bool is_watched)
{
    KeelVec3 velocity = stop(space, slot);
    space->states.items[slot].is_watched = is_watched;
    start(space, slot, velocity);
}

KeelVec3 keel_space_velocity(const KeelSpace *space, uint32_t slot)
{
    if (is_carried(space, slot)) {
        KeelVec2 velocity = keel_point_index_velocity(&space->index, slot);
        return (KeelVec3){velocity.x, velocity.y, 0};
    }
    uint32_t mover = space->states.items[slot].mover;
    return mover != 0 ? space->movers.items[mover - 1].velocity : (KeelVec3){0};
}

bool keel_space_reserve_movers(KeelSpace *space, size_t count)
{
    size_t moving = space->movers.count + space->carried_count;
    size_t still = space->bodies.count - moving;
    return keel_array_reserve(space->memory, &space->movers,
                              moving + (count < still ? count : still));
}

bool keel_space_set_velocity(KeelSpace *space, uint32_t slot, KeelVec3 velocity)
{
    if (is_carried(space, slot) && velocity.z == 0 && !is_zero(velocity)) {
        set_drift(space, slot, (KeelVec2){velocity.x, velocity.y});
        return true;
    }
    bool was_still = is_zero(stop(space, slot));
    if (was_still && !is_zero(velocity) && !keel_space_reserve_movers(space, 1)) {
        return false;
    }
    start(space, slot, velocity);
    return true;
}

bool keel_space_is_moving(const KeelSpace *space)
{
    return space->indexed_movers + space->carried_count > 0;
}

static KeelVec3 advance(KeelVec3 from, KeelVec3 velocity, double seconds)
{
    return (KeelVec3){keel_coordinate_clamp(from.x + velocity.x * seconds),
                      keel_coordinate_clamp(from.y + velocity.y * seconds),
                      keel_coordinate_clamp(from.z + velocity.z * seconds)};
}

void keel_space_integrate(KeelSpace *space, double seconds, KeelMoveWatched move_watched,
                          void *context)
{
    keel_point_index_drift(&space->index, seconds);
    for (size_t i = 0; i < space->sizes.classes.count; i++) {
        keel_point_index_drift(&space->sizes.classes.items[i].index, seconds);
    }
    for (size_t i = 0; i < space->reaches.classes.count; i++) {
        keel_point_index_drift(&space->reaches.classes.items[i].index, seconds);
    }
    for (size_t i = 0; i < space->movers.count; i++) {
        uint32_t slot = space->movers.items[i].slot;
        KeelVec3 velocity = space->movers.items[i].velocity;
        KeelBodyState state = space->states.items[slot];
        if (state.is_indexed && state.is_watched) {
            move_watched(context, slot, advance((KeelVec3){0}, velocity, seconds));
        } else if (state.is_indexed) {
            KeelVec3 from = space->bodies.items[slot].position;
            keel_space_move(space, slot, advance(from, velocity, seconds));
        }
    }
}

void keel_space_free(KeelSpace *space)
{
    keel_array_free(&space->bodies);
    keel_array_free(&space->states);
    keel_array_free(&space->movers);
    space->indexed_movers = 0;
    space->carried_count = 0;
    keel_point_index_free(&space->index);
    keel_size_classes_free(&space->sizes);
    keel_size_classes_free(&space->reaches);
}
