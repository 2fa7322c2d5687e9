// Definitions and patches as entries of the registry, and when living instances follow them.
#pragma once

#include "bindings/runtime/registry.h"
#include "core/prefab/prefabs.h"

// The state of prefab_sources_module.
typedef struct Prefabs {
    KeelPrefabs core;
    uint64_t followed; // the generation that instances have followed
    bool is_following;
    bool is_reloading; // so the sources may be half old and half new
} Prefabs;

extern const Module prefab_sources_module;

static inline Prefabs *prefabs_state(const Runtime *runtime)
{
    return runtime_state(runtime, &prefab_sources_module);
}

// For when component types have changed. It is the caller who then has the instances follow.
void prefabs_forget_templates(const Runtime *runtime);

// Both retain the name and the recipe, raise on failure, and may run scripts. The second pushes
// the patch's handle.
void add_prefab_definition(lua_State *L, KeelValue name, KeelValue recipe);
void add_prefab_patch(lua_State *L, KeelValue name, KeelValue recipe);
