// Hot reload: a script that has changed runs again in its own state, and what its top level added
// is replaced. If it does not compile, or raises, all that stays as it was.
#pragma once

#include "bindings/runtime/package.h"

// The Lua registry's table of the values of app.keep.
#define KEPT_VALUES "keel kept values"

typedef struct ReloadRequest {
    Package *package; // whose files to look at; NULL for every package's

    // Whether to try a script again that failed to reload and has not changed since.
    bool retries_failed;
} ReloadRequest;

typedef struct ReloadResult {
    size_t reloaded; // scripts
    size_t failed;
} ReloadResult;

// Looks for changes by comparing contents, runs the scripts that have changed, and calls the
// modules' `refresh` hooks. Each script is named in the log, with its error if it had one.
// Only between frames, or from the package `keel`. It does not raise.
ReloadResult runtime_reload(Runtime *runtime, ReloadRequest request);

// Whether the caller is the top level of a file that is running again.
bool reload_is_running_caller(lua_State *L);

// While a file of this state runs again: pops an old table and, from above it, a new one. If the
// reload works, the new one is patched into the old one, which then stands in its place.
void reload_offer_pair(lua_State *L);
