// The shapes of actors, and the search for those near a place.
#pragma once

#include "core/collision/shape.h"
#include "core/world/world.h"

// KEEL_SHAPE_NONE clears it, and cannot fail. Refuses a size that is NaN, negative or too large.
KeelStatus keel_actor_set_shape(KeelWorld *world, KeelActor *actor, KeelShape shape,
                                KeelError *error);

// Of kind KEEL_SHAPE_NONE if it has none.
KeelShape keel_slot_shape(const KeelWorld *world, uint32_t slot);

static inline KeelShape keel_actor_shape(const KeelWorld *world, const KeelActor *actor)
{
    return keel_slot_shape(world, keel_reference_slot(actor->id));
}

// Solidity is kept apart from the shape, and means nothing without one.
void keel_actor_set_solid(KeelActor *actor, bool is_solid);

static inline bool keel_actor_is_solid(const KeelActor *actor)
{
    return actor->flags & KEEL_ACTOR_SOLID;
}

// Whether it has a shape, is listed and has its collision on.
bool keel_actor_collides(const KeelWorld *world, const KeelActor *actor);

typedef struct KeelCollider {
    KeelActor *actor;
    KeelVec2 center;
    KeelShape shape;
} KeelCollider;

// Visits each other actor that collides and whose bounds meet the box, edges included. The same
// history gives the same order. `visit` may not change the world.
typedef void (*KeelVisitCollider)(void *context, const KeelCollider *collider);
void keel_colliders_visit(const KeelWorld *world, KeelActorId asker, const KeelVec2 box[2],
                          KeelVisitCollider visit, void *context);
