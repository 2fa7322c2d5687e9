// A keel.* module, as the runtime sees it: a table for each package that asks for it, state that
// all packages share, and its part in a frame. Every member may be left out.
#pragma once

#include "bindings/vm/vm.h"
#include "core/base/list.h"

typedef struct Runtime Runtime;

// The order of one frame. Tasks that a phase wakes run before the next phase.
typedef enum Phase {
    PHASE_INPUT,
    PHASE_LOADS,
    PHASE_TIMERS,
    PHASE_TICK,
    PHASE_COMPONENTS,
    PHASE_MOVEMENT,
    PHASE_OVERLAPS,
    PHASE_DEFERRED,
    PHASE_CONSOLE,
    PHASE_OUTPUT, // what the frame changed goes out: files, the progress line
    PHASE_AFTER,  // between frames
    PHASE_COUNT,
} Phase;

typedef void (*ModuleHook)(Runtime *runtime, void *state);

typedef struct Module {
    const char *name;   // "grid" for keel.grid
    lua_CFunction open; // pushes the table, when a package first uses it
    size_t state_size;  // zeroed when the runtime is made; see runtime_state

    // Runs in each new Lua state, for what a script may meet without opening the module.
    void (*prepare_state)(lua_State *L);

    // For handle:bind. If the argument is one of the module's objects, gives the list of entries
    // that end with it, or NULL if it is ending already.
    bool (*find_dependants)(lua_State *L, int argument, KeelList **dependants);

    ModuleHook create;      // the runtime has been made, and no package has loaded
    ModuleHook start;       // every package has loaded; app.on_start has not run yet
    ModuleHook after_start; // each app.on_start callback has run up to its first wait
    ModuleHook step[PHASE_COUNT];

    // Whether it has something to wait for, which keeps a run from ending.
    bool (*is_busy)(const Runtime *runtime, const void *state);

    // Waits, through the platform, until the next frame can deliver all background work.
    ModuleHook finish_work;

    ModuleHook refresh; // files may have changed, and packages have looked at their folders again

    ModuleHook end;     // the run is ending; app.on_quit has run, and packages still live
    ModuleHook destroy; // every entry is released and every Lua state closed: free the rest
} Module;
