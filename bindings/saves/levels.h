// Levels, and passing from one world to the next, which a travel and a read of a save both do.
// Nothing here raises.
#pragma once

#include "bindings/runtime/handles.h"
#include "bindings/world/lifecycle.h"

typedef struct Level {
    Entry entry;
    KeelLink link;
    char *name;       // with its package
    char *prefab;     // as its package wrote it; may be NULL
    KeelValue assets; // a list of strings, or nil
} Level;

// An awaitable that ends in another world. It may be the start of a larger struct.
typedef struct Passage {
    Entry entry;
    KeelHandle hold;
    KeelHandle assets;
    char *level; // where it leads, or NULL

    // Called in the loads phase once the assets are in; NULL until passage_load. It builds the new
    // actors, which runs no script, and then either fails or calls passage_arrive.
    KeelStatus (*arrive)(struct Passage *passage, KeelError *error);

    // Takes a failure in place of the log, and runs no script. May be NULL.
    void (*fail)(struct Passage *passage, const char *message);
} Passage;

// How a network takes part. The hooks run no script.
typedef struct LevelHooks {
    bool (*is_led)(const Runtime *runtime); // by a server, so that it cannot set out by itself
    void (*on_change)(Runtime *runtime);    // the old actors have ended, and no new one has begun
} LevelHooks;

// The state of levels_module.
typedef struct Levels {
    KeelList defined;
    char *current;           // or NULL
    KeelHandle assets;       // its bundle
    KeelHandle passage;      // the one under way
    bool is_between;         // the old actors are ending, or the new ones settling
    const LevelHooks *hooks; // may be NULL
} Levels;

extern const Module levels_module;
extern const EntryKind level_kind;

// world.level, world.travel and world.current_level.
extern const luaL_Reg level_functions[];

Levels *levels_of(const Runtime *runtime);

bool levels_are_led(const Runtime *runtime);

// KEEL_NOT_FOUND suggests the nearest. `name` has its package.
KeelStatus level_find(const Runtime *runtime, const char *name, Level **level, KeelError *error);

// The `release` of a passage's kind, or part of it.
void passage_release(Entry *entry);

// Makes it the one under way, in place of any other, and adds its hold. This runs scripts.
void passage_begin(Passage *passage, const char *reason);

// If this runtime follows a server, ends the passage with the reason, and is true.
bool passage_refuse_if_led(Passage *passage, const char *verb);

// Starts to load a level's assets. NULL is no level.
KeelStatus passage_load(Passage *passage, const char *level,
                        KeelStatus (*arrive)(Passage *, KeelError *), KeelError *error);

// Ends it with `nil, message`, which is logged if nobody waits. Harmless on one that has ended.
void passage_fail(Runtime *runtime, KeelHandle id, const char *message);

// New actors that have been built, and are in no query yet.
typedef struct Arrival {
    uint64_t serial_before; // the world's last, before the build
    bool is_loaded;         // they come from a save, and so replace the persistent actors too

    // Runs when the old actors have ended. Gives the new ones, listed now, for actors_start.
    const KeelActorIds *(*settle)(Runtime *runtime, void *context);
    void *context;
} Arrival;

// The `arrive` of a travel. On a client it leaves out the actors that the server sends, and the
// replicas stay.
KeelStatus travel_arrive(Passage *passage, KeelError *error);

// Swaps the old actors and assets for the new, and ends the passage with `true`. Scripts may
// release the passage meanwhile, so the arrival must not be part of it.
void passage_arrive(Passage *passage, const Arrival *arrival);
