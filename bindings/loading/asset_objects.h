// Assets as Lua sees them. An asset object keeps its asset in memory until it is collected.
#pragma once

#include "bindings/runtime/package.h"
#include "bindings/vm/class.h"
#include "core/loading/bundles.h"

extern const Class asset_class;

// Pushes an object for an entry whose asset is ready.
void push_asset(lua_State *L, const KeelBundleEntry *entry);

// Borrowed from the object.
const KeelAsset *check_asset(lua_State *L, int argument);

// To Lua's collector an asset object weighs a few bytes, so a dropped one could keep a level in
// memory for hours. A sweep runs the collectors early, a little each frame. Zeroed is at rest.
typedef struct AssetSweep {
    uint64_t number; // of the latest one
    double started_at;
    size_t least_bytes; // the least that objects alone have kept since then
} AssetSweep;

// Once a frame, outside any script.
void asset_objects_sweep(Runtime *runtime, AssetSweep *sweep, const KeelAssets *assets);

// Calls `visit` with the asset of each of the state's objects, the garbage included.
void asset_objects_visit(lua_State *L, void (*visit)(KeelAsset *, void *), void *context);
