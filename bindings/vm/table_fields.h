// Each sets a field of the table on top of the stack.
#pragma once

#include <lua.h>
#include <stdbool.h>
#include <stdint.h>

static inline void set_text_field(lua_State *L, const char *name, const char *text)
{
    lua_pushstring(L, text);
    lua_setfield(L, -2, name);
}

static inline void set_count_field(lua_State *L, const char *name, uint64_t count)
{
    lua_pushinteger(L, (lua_Integer)count);
    lua_setfield(L, -2, name);
}

static inline void set_number_field(lua_State *L, const char *name, double number)
{
    lua_pushnumber(L, number);
    lua_setfield(L, -2, name);
}

static inline void set_boolean_field(lua_State *L, const char *name, bool boolean)
{
    lua_pushboolean(L, boolean);
    lua_setfield(L, -2, name);
}
