// Actors are light userdata, which have one metatable for all in a state.
#pragma once

#include <lua.h>

// Gives the state that metatable.
void actors_prepare_state(lua_State *L);
