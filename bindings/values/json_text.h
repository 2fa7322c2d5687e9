// Decoding JSON for other modules' bindings.
#pragma once

#include <lua.h>
#include <stddef.h>

// Pushes the value and returns 1, or pushes `nil, message` and returns 2. The message starts with
// `name`, unless that is NULL. Raises only when out of memory. Like any push it may run the
// collector, so something on the stack must keep `bytes` and `name` alive.
int push_json(lua_State *L, const char *bytes, size_t size, const char *name);
