#include "bindings/vm/pack.h"

#include "bindings/vm/arguments.h"

#include <lauxlib.h>

// The count goes first, so that the whole table is one array.
enum { COUNT = 1 };

void pack_values(lua_State *L, int count)
{
    check_stack(L, LUA_MINSTACK, "too many values");
    lua_createtable(L, COUNT + count, 0);
    lua_pushinteger(L, count);
    lua_rawseti(L, -2, COUNT);
    lua_insert(L, -count - 1);
    for (int i = count; i > 0; i--) {
        lua_rawseti(L, -i - 1, COUNT + i);
    }
}

int unpack_values(lua_State *L)
{
    int table = lua_gettop(L);
    lua_rawgeti(L, table, COUNT);
    int count = (int)lua_tointeger(L, -1);
    lua_pop(L, 1);
    check_stack(L, count, "too many values");
    for (int i = 1; i <= count; i++) {
        lua_rawgeti(L, table, COUNT + i);
    }
    lua_remove(L, table);
    return count;
}
