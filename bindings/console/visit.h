// A visit runs a function of scripts/keel/console/guest/ as a task in a package's own state, for a
// task of the package `keel` that waits for it. Only values cross between the two.
#pragma once

#include "bindings/console/console.h"
#include "bindings/runtime/registry.h"

// The native `visit`.
int visit_package(lua_State *L);

// The client for whom the running code was started, or 0.
KeelConsoleClient visit_running_client(const Runtime *runtime);

// Keeps the report of an uncaught error for the running visit, if any, in case it ends the visit.
void visit_note_error(const Runtime *runtime, const char *text);

bool is_visiting_task(const Entry *entry);
