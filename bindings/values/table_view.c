#include "bindings/values/from_lua.h"
#include "bindings/values/view_object.h"
#include "bindings/values/view_write.h"
#include "bindings/vm/arguments.h"
#include "core/value/table.h"

static int table_index(lua_State *L)
{
    const KeelNode *table = peek_view(L, 1, KEEL_TABLE);
    if (lua_type(L, 2) == LUA_TSTRING) {
        size_t size = 0;
        const char *name = lua_tolstring(L, 2, &size);
        return push_element(L, keel_table_get_named(table, name, size));
    }
    KeelValue key;
    return push_element(L,
                        scalar_from_lua(L, 2, &key) ? keel_table_get(table, key) : (KeelValue){0});
}

// The key is owned.
static KeelValue check_key(lua_State *L, int argument)
{
    KeelValue key = {0};
    if (lua_type(L, argument) == LUA_TSTRING) {
        size_t size = 0;
        const char *name = lua_tolstring(L, argument, &size);
        check_status(L, keel_string_new(vm_of(L)->memory, name, size, &key));
    } else if (!scalar_from_lua(L, argument, &key)) {
        raise_error(L,
                    "a key must be a string, a number, a boolean, an actor or a player, got a %s",
                    luaL_typename(L, argument));
    }
    return key;
}

static int table_new_index(lua_State *L)
{
    ViewWrite write = view_write_begin(L, peek_view(L, 1, KEEL_TABLE), 0);
    KeelValue key = check_key(L, 2);
    KeelError error;
    KeelStatus status = view_write_read(L, &write, 3, key, &error);
    if (status == KEEL_OK) {
        status = keel_table_take(write.node, key, write.value, &error);
    }
    keel_value_release(key);
    view_write_end(L, &write, status, &error);
    return 0;
}

static int table_length(lua_State *L)
{
    lua_pushinteger(L, (lua_Integer)keel_table_length(peek_view(L, 1, KEEL_TABLE)));
    return 1;
}

const Class table_view_class = {
    .name = "table view",
    .parent = &view_class,
    .metamethods = (const luaL_Reg[]){{"__index", table_index},
                                      {"__newindex", table_new_index},
                                      {"__len", table_length},
                                      {0}},
};
