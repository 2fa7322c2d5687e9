// What resolve.c and resolve_recipe.c share. They call each other, since a recipe's children may be
// prefabs. For this folder only.
#pragma once

#include "core/prefab/prefabs.h"

// One prefab that is being resolved.
typedef struct KeelResolver {
    KeelPrefabs *prefabs;
    KeelMemory *memory;
    KeelPrefab *prefab;
    const struct KeelResolver *outer; // the one that needs it, or NULL
    const KeelPrefabSource *source;   // the one that is being laid
    size_t depth;                     // of prefabs and children, from the outermost
    bool *is_explained;               // the error says which prefab it is about
    KeelError *error;
} KeelResolver;

// Gives an owned template: that of the prefab that `name` names, or with nil a bare one.
KeelStatus keel_resolver_start(const KeelResolver *outer, KeelValue name, KeelTemplate **template);

// Lays a recipe over the owned template at `place`, which is copied first if it is shared.
KeelStatus keel_resolver_lay(KeelResolver *resolver, KeelTemplate **place, KeelValue recipe);
