// A trial within the Lua state of the package under test. Each is a VmBody that takes the Trial.
#pragma once

#include <lua.h>

// Starts scripts/keel/testing/harness.lua as a task.
void trial_spawn_harness(lua_State *L, void *context);

// Adds where the test waits to the trial's failure.
void trial_append_traceback(lua_State *L, void *context);
