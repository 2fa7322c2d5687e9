// Building actors from a prefab, a recipe, or both.
#pragma once

#include "core/prefab/prefabs.h"

// All of it is borrowed.
typedef struct KeelSpawn {
    KeelMemory *memory;  // pays for the actors
    const char *package; // whose the bare names are
    const char *prefab;  // or NULL
    KeelValue recipe;    // nil, or one that has passed keel_recipe_check as a spawn
} KeelSpawn;

// All or nothing. It fills the empty `ids` with the new actors, parents first, and starts none.
KeelStatus keel_spawn(KeelPrefabs *prefabs, KeelSpawn spawn, KeelActorIds *ids, KeelError *error);
