#pragma once

#include <lua.h>

// A valid tag, borrowed from the argument.
const char *check_tag(lua_State *L, int argument);
