// An actor's overrides, and those of its parts, by paths such as `chest/Loot.items[1].count`.
// A type of `package` goes by its bare name.
#pragma once

#include "core/prefab/origin.h"

// A new table from paths to values, those without a target too. It is nil if there are none.
KeelStatus keel_actor_overrides(const KeelWorld *world, KeelMemory *memory, const KeelActor *actor,
                                const char *package, KeelValue *overrides, KeelError *error);

// `value` may hold a prefab.ref, which starts from the actor that has the component.
KeelStatus keel_actor_override(KeelPrefabs *prefabs, KeelActor *actor, const char *package,
                               const char *path, KeelValue value, KeelError *error);

// Drops those at and below a path, which may also end with a part or a type. NULL drops all.
KeelStatus keel_actor_revert(KeelPrefabs *prefabs, KeelActor *actor, const char *package,
                             const char *path, KeelError *error);
