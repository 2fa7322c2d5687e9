// Actors and players are light userdata, which have one metatable for all in a state.
#pragma once

#include <lua.h>

// Gives the state that metatable.
void reference_metatable_open(lua_State *L);
