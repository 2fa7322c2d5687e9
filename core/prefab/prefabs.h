// The prefabs of one world. Definitions and patches are kept as data, and resolved into templates
// when they are first needed, so their order does not matter.
#pragma once

#include "core/prefab/template.h"

enum { KEEL_PREFAB_ACTOR_LIMIT = 1000000 };

// A definition or a patch. Its owner fills in the first four members, keeps all of it alive, and
// does not move it while it is added.
typedef struct KeelPrefabSource {
    KeelValue name;            // of the prefab: a string, "package:name"
    KeelValue recipe;          // has passed keel_recipe_check
    const char *package;       // whose the recipe's bare names are
    uint64_t rank;             // patches apply from the lowest, and among equals in the order added
    struct KeelPrefab *prefab; // NULL while it is not added
} KeelPrefabSource;

// All that is known under one name. It stays until the close.
typedef struct KeelPrefab {
    KeelValue name;
    KeelPrefabSource *definition; // or NULL
    KEEL_ARRAY(KeelPrefabSource *) patches;
    KeelTemplate *template; // the last that it was resolved into, or NULL
    uint64_t resolved_in;   // a generation
    uint64_t failed_in;
    KeelMap users;      // the prefabs that have ever nested or extended it, by their pointers
    KeelList instances; // the origins that are built from its template, but for the unfiled
    KeelLink in_patched;
} KeelPrefab;

// Zeroed but for what keel_prefabs_open sets. Must not move.
typedef struct KeelPrefabs {
    KeelWorld *world;
    KeelMap by_name;
    KeelList origins;    // of all actors that have one, oldest first
    KeelList unfiled;    // those that are not yet among the instances of their prefab
    KeelList patched;    // the prefabs that a patch has changed, until their instances follow
    uint64_t generation; // counts all other changes, which may reach any prefab
    bool has_failures;   // in this generation, which a new definition might mend

    // Told once of each problem that no caller is there to hear of. `source` may be NULL. It may
    // not run scripts.
    void (*report)(void *context, const KeelPrefabSource *source, bool is_error, const char *text);
    void *context;
    KeelMap reported;
} KeelPrefabs;

// Close it after every source is removed, and before or after the world.
void keel_prefabs_open(KeelPrefabs *prefabs, KeelWorld *world);
void keel_prefabs_close(KeelPrefabs *prefabs);

// A second definition of a name is refused. Adding a source again after its removal cannot run
// out of memory, unless others have been added in its place.
KeelStatus keel_prefabs_define(KeelPrefabs *prefabs, KeelPrefabSource *source, KeelError *error);
KeelStatus keel_prefabs_patch(KeelPrefabs *prefabs, KeelPrefabSource *source, KeelError *error);

// Harmless on one that is not added.
void keel_prefabs_remove(KeelPrefabs *prefabs, KeelPrefabSource *source);

// Call when component types have changed. Instances stay as they are until they follow.
void keel_prefabs_invalidate(KeelPrefabs *prefabs);

// A name without a colon is one of `package`. KEEL_NOT_FOUND suggests the nearest.
KeelStatus keel_prefabs_find(KeelPrefabs *prefabs, const char *package, const char *name,
                             KeelPrefab **prefab, KeelError *error);

// The template is borrowed until the next change.
KeelStatus keel_prefab_resolve(KeelPrefabs *prefabs, KeelPrefab *prefab, KeelTemplate **template,
                               KeelError *error);

// Passes a problem on to `report`, unless it has been before.
void keel_prefabs_report(KeelPrefabs *prefabs, const KeelPrefabSource *source, bool is_error,
                         const char *format, ...) KEEL_PRINTF(4, 5);
