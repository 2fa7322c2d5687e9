// The standard library as a mod has it.
#pragma once

#include <lua.h>

// Cuts down the library of a fresh state. `require` keeps the old `package` table, out of a
// script's reach and with no searcher but that for package.preload.
void library_restrict(lua_State *L);
