// Standing in for a function of Lua's library, and falling back on it.
#pragma once

#include <lua.h>

// Replaces a function of the table on top of the stack. The original is the wrapper's one upvalue.
static inline void wrap_function(lua_State *L, const char *name, lua_CFunction wrapper)
{
    lua_getfield(L, -1, name);
    lua_pushcclosure(L, wrapper, 1);
    lua_setfield(L, -2, name);
}

// Runs it in the wrapper's own frame, so that its errors and stack levels read as ever. It cannot
// have upvalues of its own.
static inline int call_original(lua_State *L)
{
    return lua_tocfunction(L, lua_upvalueindex(1))(L);
}
