// Tables through which one thing is always the same Lua value, for as long as a script holds it.
#pragma once

#include <lua.h>

// Pushes the table with weak values that the Lua registry has under `key`, made on first use.
void push_weak_cache(lua_State *L, const void *key);
