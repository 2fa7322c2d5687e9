#include "bindings/vm/class.h"

#include "bindings/vm/arguments.h"
#include "core/base/text.h"

#include <string.h>

enum { METHODS = 1, PROPERTIES = 2, NAME = 3 }; // upvalues of index_object

static void offer_keys(lua_State *L, int table, KeelNearest *nearest)
{
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        if (lua_type(L, -2) == LUA_TSTRING) {
            keel_nearest_offer(nearest, lua_tostring(L, -2));
        }
    }
}

static const char *name_of_class(lua_State *L, int object)
{
    return luaL_getmetafield(L, object, "__name") == LUA_TSTRING ? lua_tostring(L, -1) : "it";
}

static int index_object(lua_State *L)
{
    lua_pushvalue(L, 2);
    if (lua_rawget(L, lua_upvalueindex(METHODS)) != LUA_TNIL) {
        return 1;
    }
    lua_pushvalue(L, 2);
    if (lua_rawget(L, lua_upvalueindex(PROPERTIES)) != LUA_TNIL) {
        lua_CFunction property = lua_tocfunction(L, -1);
        lua_settop(L, 1);
        return property(L);
    }
    KeelNearest nearest = {.wanted = luaL_tolstring(L, 2, NULL)};
    offer_keys(L, lua_upvalueindex(METHODS), &nearest);
    offer_keys(L, lua_upvalueindex(PROPERTIES), &nearest);
    raise_error(L, "%s has no '%s'%s", lua_tostring(L, lua_upvalueindex(NAME)), nearest.wanted,
                keel_nearest_hint(&nearest));
}

static int refuse_write(lua_State *L)
{
    const char *key = luaL_tolstring(L, 2, NULL);
    raise_error(L, "cannot set '%s': %s is read-only", key, name_of_class(L, 1));
}

static void add_functions(lua_State *L, int table, const luaL_Reg *functions)
{
    if (functions) {
        lua_pushvalue(L, table);
        luaL_setfuncs(L, functions, 0);
        lua_pop(L, 1);
    }
}

// The metatable is at `metatable`, and the tables of methods and of properties follow it.
static void inherit(lua_State *L, int metatable, const Class *class)
{
    if (class->parent) {
        inherit(L, metatable, class->parent);
    }
    add_functions(L, metatable, class->metamethods);
    add_functions(L, metatable + METHODS, class->methods);
    add_functions(L, metatable + PROPERTIES, class->properties);
    lua_pushboolean(L, true);
    lua_rawsetp(L, metatable, class);
}

static void make_metatable(lua_State *L, const Class *class)
{
    check_stack(L, LUA_MINSTACK, NULL);
    int metatable = lua_gettop(L) + 1;
    lua_newtable(L);
    lua_newtable(L);
    lua_newtable(L);
    lua_pushvalue(L, metatable + METHODS);
    lua_setfield(L, metatable, "__methods");
    lua_pushvalue(L, metatable + METHODS);
    lua_pushvalue(L, metatable + PROPERTIES);
    lua_pushstring(L, class->name);
    lua_pushcclosure(L, index_object, 3);
    lua_setfield(L, metatable, "__index");
    lua_pushcfunction(L, refuse_write);
    lua_setfield(L, metatable, "__newindex");
    lua_pushstring(L, class->name);
    lua_setfield(L, metatable, "__name");
    lua_pushstring(L, class->name);
    lua_setfield(L, metatable, "__metatable");
    inherit(L, metatable, class);
    lua_setfield(L, metatable, "__properties");
    lua_settop(L, metatable);
}

void class_push_metatable(lua_State *L, const Class *class)
{
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, class) != LUA_TNIL) {
        return;
    }
    lua_pop(L, 1);
    make_metatable(L, class);
    lua_pushvalue(L, -1);
    lua_setfield(L, LUA_REGISTRYINDEX, class->name);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, class);
}

void class_declare(lua_State *L, const Class *class)
{
    class_push_metatable(L, class);
    lua_pop(L, 1);
}

void *class_new(lua_State *L, const Class *class, size_t size, int user_values)
{
    void *object = memset(lua_newuserdatauv(L, size, user_values), 0, size);
    class_push_metatable(L, class);
    lua_setmetatable(L, -2);
    return object;
}

void *class_test(lua_State *L, int index, const Class *class)
{
    if (lua_type(L, index) != LUA_TUSERDATA || !lua_getmetatable(L, index)) {
        return NULL;
    }
    bool belongs = lua_rawgetp(L, -1, class) != LUA_TNIL;
    lua_pop(L, 2);
    return belongs ? lua_touserdata(L, index) : NULL;
}

void *class_check(lua_State *L, int argument, const Class *class)
{
    void *object = class_test(L, argument, class);
    if (!object) {
        const char *got = luaL_typename(L, argument);
        if (luaL_getmetafield(L, argument, "__name") == LUA_TSTRING) {
            got = lua_tostring(L, -1);
        }
        raise_argument(L, argument, "%s expected, got %s", class->name, got);
    }
    return object;
}
