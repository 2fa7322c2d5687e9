// The fields of keel.net that say how a client smooths the server's time.
#pragma once

#include <lua.h>

int net_get_snap_threshold(lua_State *L);
int net_set_snap_threshold(lua_State *L);
int net_get_smoothing_speed(lua_State *L);
int net_set_smoothing_speed(lua_State *L);
