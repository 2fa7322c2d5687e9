// Actors' names, which need not be unique.
#pragma once

#include "core/world/world.h"

// NULL takes the name away.
KeelStatus keel_actor_set_name(KeelWorld *world, KeelActor *actor, const char *name);

// NULL if it has none.
const char *keel_actor_name(const KeelActor *actor);

// All that have the name, as their extras by `in_name`, or NULL for none.
const KeelList *keel_world_bearers(const KeelWorld *world, const char *name, size_t size);

// The listed actor that has had the name longest, or NULL.
KeelActor *keel_world_find(const KeelWorld *world, const char *name);

// `actor 12 "hero"`, for a person. The names of up to a thousand that have gone are still known.
typedef struct KeelActorLabel {
    char text[96];
} KeelActorLabel;

KeelActorLabel keel_actor_label(const KeelWorld *world, KeelActorId id);

// For keel_world_remove: takes the name away, and remembers it for a while.
void keel_actor_bury_name(KeelWorld *world, KeelActor *actor);
