// A runtime's bundles, for keel.bundle and for other modules. registry_release ends a bundle.
#pragma once

#include "bindings/loading/asset_objects.h"
#include "bindings/runtime/registry.h"

typedef struct Bundle Bundle;

// Called in the loads phase, after the script's callbacks, unless the bundle was released first.
// `owner` is the id given with it. It must not raise.
typedef void (*BundleHook)(Bundle *bundle, KeelHandle owner);

struct Bundle {
    Entry entry;
    KeelBundle core;
    KeelHandle hold; // 0 if it has none
    BundleHook on_done;
    KeelHandle owner;
    KeelLink in_runtime;
};

// Slots of the entry, for a script's callbacks.
enum { BUNDLE_ON_PROGRESS, BUNDLE_ON_COMPLETE };

// The state of bundle_module.
typedef struct Bundles {
    KeelBundles core;
    KeelList all; // oldest first
    AssetSweep sweep;
} Bundles;

extern const Module bundle_module;
extern const Class bundle_class;
extern const EntryKind bundle_kind;

Bundles *bundles_of(const Runtime *runtime);

typedef struct BundleOptions {
    TextList paths;   // paths and globs, as the bundle's package would write them
    const char *hold; // the reason and text of a hold that follows the bundle, or NULL
    int64_t priority;
    BundleHook on_done; // may be NULL
    KeelHandle owner;
} BundleOptions;

// Starts the load of a new entry of bundle_kind. On failure the entry is released. It does not
// raise, but adding a hold runs scripts: keep the id, and find the bundle again.
KeelStatus bundle_start(Bundle *bundle, BundleOptions options, KeelError *error);

// Words for the failures of a bundle that has some.
void bundle_summarize_failures(const Bundle *bundle, KeelError *summary);

// Pushes the list of the assets that have loaded.
void push_bundle_assets(lua_State *L, const Bundle *bundle);

// The loads phase: delivers all that the workers have finished.
void bundles_deliver(Runtime *runtime, void *state);
