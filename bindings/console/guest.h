// The console's Lua inside a package's state. It has a standard library, globals and a `require`
// of its own, so it needs nothing of the package's, and the package cannot reach any of it.
#pragma once

#include <lua.h>

// Pushes what one of Keel's scripts returns, running it the first time.
void push_guest_module(lua_State *L, const char *name);
