// The fields of keel.net that say how a client smooths the server's time.
#pragma once

#include <lua.h>

// Adds them to the table on top of the stack.
void net_add_smoothing(lua_State *L);
