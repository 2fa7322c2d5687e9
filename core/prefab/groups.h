// Groups: which of an actor's parts are switched on. docs/prefabs.md has the rules.
#pragma once

#include "core/prefab/origin.h"

// Refuses a plain name in `active`, or in a table of `groups`, that the actor does not know.
// Either may be nil, and both have passed keel_recipe_check_key.
KeelStatus keel_groups_check(const KeelWorld *world, const KeelActor *actor, KeelValue active,
                             KeelValue groups, KeelError *error);

// Switches the parts below the actor as their lists say. Appends to `switched`, unless that is
// NULL, each actor that may have become active or inactive, parents first. It fails only for lack
// of memory, and then switches nothing.
KeelStatus keel_groups_apply(KeelPrefabs *prefabs, KeelActor *actor, KeelActorIds *switched);

// Checks a list, makes it the actor's own and applies it. With nil, the prefab's holds again.
KeelStatus keel_actor_set_active(KeelPrefabs *prefabs, KeelActor *actor, KeelValue active,
                                 KeelActorIds *switched, KeelError *error);

// Fills an empty array with the names of the actor's groups, in order. They are borrowed from the
// actor. False when out of memory.
bool keel_actor_groups(KeelMemory *memory, const KeelActor *actor, KeelValues *names);
