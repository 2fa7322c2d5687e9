// Keeping any number of values, nils included, as one.
#pragma once

#include <lua.h>

// Replaces the top `count` values by a table of them.
void pack_values(lua_State *L, int count);

// Replaces such a table, on top of the stack, by its values. Returns how many.
int unpack_values(lua_State *L);
