// world.hook: functions of any package that wrap a method of a component type.
#pragma once

#include <lua.h>

int l_world_hook(lua_State *L);
