#include "bindings/modules/reference_metatable.h"

#include "bindings/modules/l_actor.h"
#include "bindings/vm/arguments.h"
#include "bindings/world/actors.h"
#include "bindings/world/players.h"

// clang-format off
static const Class *const classes[] = {
    [KEEL_ACTOR_REFERENCE] = &actor_class,
    [KEEL_PLAYER_REFERENCE] = &player_class,
};
// clang-format on

// Hands an operation on to the class of the reference at argument 1.
static int pass_on(lua_State *L, const char *metamethod)
{
    size_t kind = keel_reference_kind((uintptr_t)lua_touserdata(L, 1));
    if (kind >= KEEL_COUNT(classes) || !classes[kind]) {
        raise_error(L, "this light userdata is not one of Keel's");
    }
    class_push_metatable(L, classes[kind]);
    lua_getfield(L, -1, metamethod);
    lua_remove(L, -2);
    lua_insert(L, 1);
    lua_call(L, lua_gettop(L) - 1, 1);
    return 1;
}

// Its upvalue is the table of an actor's methods.
static int index_reference(lua_State *L)
{
    if (to_actor_id(L, 1) != 0) {
        lua_pushvalue(L, 2);
        if (lua_rawget(L, lua_upvalueindex(1)) != LUA_TNIL) {
            return 1;
        }
    }
    lua_settop(L, 2);
    return pass_on(L, "__index");
}

static int refuse_write(lua_State *L)
{
    const char *reference = luaL_tolstring(L, 1, NULL);
    raise_error(L, "cannot set '%s' on %s; use a method, or keep it in a component",
                luaL_tolstring(L, 2, NULL), reference);
}

static int describe_reference(lua_State *L)
{
    const void *pointer = lua_touserdata(L, 1);
    if (keel_reference_kind((uintptr_t)pointer) == KEEL_NO_REFERENCE) {
        lua_pushfstring(L, "userdata: %p", pointer);
        return 1;
    }
    return pass_on(L, "__tostring");
}

void reference_metatable_open(lua_State *L)
{
    lua_pushlightuserdata(L, NULL);
    lua_newtable(L);
    push_actor_methods(L);
    lua_pushcclosure(L, index_reference, 1);
    lua_setfield(L, -2, "__index");
    luaL_setfuncs(
        L,
        (const luaL_Reg[]){{"__newindex", refuse_write}, {"__tostring", describe_reference}, {0}},
        0);
    lua_pushliteral(L, "keel.Actor or keel.Player"); // else errors would say "light userdata"
    lua_setfield(L, -2, "__name");
    lua_pushliteral(L, "keel.Actor");
    lua_setfield(L, -2, "__metatable");
    lua_setmetatable(L, -2);
    lua_pop(L, 1);
}
