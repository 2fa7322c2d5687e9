// Every mod that a game knows of, loaded or not, and why not. It runs no script.
// Start with `(Catalog){.platform = ..., .memory = ...}`. A runtime's own is in startup.h.
#pragma once

#include "core/base/map.h"
#include "core/packages/manifest.h"

typedef enum ModState {
    MOD_PENDING, // not tried yet
    MOD_LOADED,
    MOD_SKIPPED,
    MOD_STOPPED,
    MOD_DISABLED,
} ModState;

// Of two copies, the one from the later source is used.
typedef enum ModSource {
    MOD_FROM_GAME,
    MOD_FROM_USER,
    MOD_FROM_PATH, // --mod, or added while the game runs
} ModSource;

// Owned by the catalog. It lives until another of its name replaces it.
typedef struct Mod {
    KeelManifest manifest; // of one that cannot be read: its file's name, and the version "0"
    char *path;
    KeelFiles *files; // NULL if it cannot be read, and once a runtime has tried it
    ModSource source;
    ModState state;
    char *reason;      // why it is skipped or stopped, or NULL
    bool is_stop_told; // to the other machines of a network game; a new state clears it

    // The catalog's own notes.
    size_t place; // when the mods were sorted
    bool is_circular;
    bool is_opposed; // a conflict of some mod may name it
    bool is_needed;
    bool is_tried;
} Mod;

typedef struct Catalog {
    const KeelPlatform *platform;
    KeelMemory *memory;
    const KeelManifest *game; // borrowed
    KEEL_ARRAY(Mod *) mods;   // in load order, one of each name
    KeelMap by_name;
} Catalog;

// Where to look. All is borrowed, and only `game` for longer than the call.
typedef struct ModSearch {
    const KeelManifest *game;
    KeelFiles *game_files;    // its mods/ is searched, unless it is a lone script's
    const char *user_folder;  // has mods/ and the list of disabled mods; may be NULL
    const char *const *paths; // of --mod
    size_t path_count;
} ModSearch;

// Finds the mods and puts them in load order. Each is then pending, disabled or skipped. Warnings
// go to the platform's log. Fails only for lack of memory.
KeelStatus catalog_search(Catalog *catalog, const ModSearch *search, KeelError *error);

// After the search: disables all but the mods of its `paths`, and those that they depend on.
void catalog_narrow(Catalog *catalog);

// In place of loading: makes each pending mod loaded or skipped, as if no script failed.
void catalog_predict(Catalog *catalog);

// Reads one more mod and puts it last, as pending. It replaces a namesake, unless that is loaded
// or pending.
KeelStatus catalog_add(Catalog *catalog, const char *path, Mod **mod, KeelError *error);

// Whether the mod may load beside those that are loaded now. If not, `reason` has the whole chain.
bool catalog_allows(const Catalog *catalog, const Mod *mod, KeelError *reason);

// Copies `reason`, which may be NULL. A reason reads on from "skipped: ", as "it needs ..." does.
void catalog_set_state(Catalog *catalog, Mod *mod, ModState state, const char *reason);

// NULL if none has that name.
Mod *catalog_find(const Catalog *catalog, const char *name);

// "loaded", "skipped" and so on.
const char *mod_state_name(ModState state);

void catalog_free(Catalog *catalog);
