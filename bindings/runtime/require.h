// `require`, which looks in packages first and then where Lua would.
#pragma once

#include <lua.h>

void require_open(lua_State *L);
