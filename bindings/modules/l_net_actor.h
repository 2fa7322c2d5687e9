// The part of the API that is about actors with `net`.
#pragma once

#include <lauxlib.h>

extern const luaL_Reg actor_net_methods[];

// Adds `relevancy` and all settings to the table of keel.net, on top of the stack.
void net_add_relevancy(lua_State *L);
