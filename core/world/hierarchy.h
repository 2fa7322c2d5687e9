// Attachment, and the transforms that follow from it. A child's world transform is always current.
// Every number given is finite; results are kept within KEEL_COORDINATE_LIMIT.
#pragma once

#include "core/world/world.h"

enum { KEEL_HIERARCHY_DEPTH_LIMIT = 256 };

// The child keeps its world transform, and goes last among its new siblings. Refuses a cycle, and
// more levels than the limit.
KeelStatus keel_actor_attach(KeelWorld *world, KeelActor *child, KeelActor *parent,
                             KeelError *error);
void keel_actor_detach(KeelWorld *world, KeelActor *child);

// Each is NULL if there is none.
KeelActor *keel_actor_parent(const KeelActor *actor);
KeelActor *keel_actor_first_child(const KeelActor *actor);
KeelActor *keel_actor_next_sibling(const KeelActor *actor);

// Walks `root` and all below it, parents first: the one after `actor`.
KeelActor *keel_actor_walk(const KeelActor *root, const KeelActor *actor);

// Follows names joined by "/", where ".." is the parent. Inactive children are found too.
KeelActor *keel_actor_child(const KeelWorld *world, KeelActor *actor, const char *path);

static inline KeelVec3 keel_actor_position(const KeelWorld *world, const KeelActor *actor)
{
    return keel_space_position(&world->space, keel_reference_slot(actor->id));
}

void keel_actor_set_position(KeelWorld *world, KeelActor *actor, KeelVec3 position);

// In world space, and relative to the parent, which is the same thing without one.
KeelTransform keel_actor_transform(const KeelWorld *world, const KeelActor *actor);
KeelTransform keel_actor_local(const KeelWorld *world, const KeelActor *actor);
KeelStatus keel_actor_set_transform(KeelWorld *world, KeelActor *actor, KeelTransform transform);
KeelStatus keel_actor_set_local(KeelWorld *world, KeelActor *actor, KeelTransform local);

// Moves every listed actor by its velocity. A child's adds to its parent's.
void keel_world_integrate(KeelWorld *world, double seconds);
