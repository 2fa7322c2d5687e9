// Loading the mods of a runtime's catalog.
#pragma once

#include "bindings/mods/catalog.h"
#include "bindings/runtime/runtime.h"

// Has no Lua table: it only keeps the catalog.
extern const Module catalog_module;

Catalog *catalog_of(const Runtime *runtime);

// After the game: finds its mods, with those at `paths`, and loads them in order. One that fails
// spares the rest. False if one that `paths` names did not load.
bool mods_load_all(Runtime *runtime, TextList paths);

// Its two halves. The first is false when out of memory.
bool mods_find(Runtime *runtime, TextList paths);
bool mods_load_found(Runtime *runtime);

// Loads a pending mod if the catalog allows it, sets its state, and logs why it was skipped.
bool mod_load(Runtime *runtime, Mod *mod);
