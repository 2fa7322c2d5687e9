#include "bindings/vm/arguments.h"
#include "bindings/world/queries.h"
#include "core/base/text.h"
#include "core/world/names.h"

#include <math.h>

enum { BATCH_SIZE = 64 };

KeelActorId check_listed_actor(lua_State *L, int list, lua_Integer item, int argument,
                               const char *what)
{
    int type = lua_rawgeti(L, list, item);
    KeelActorId id = to_actor_id(L, -1);
    lua_pop(L, 1);
    if (id == 0) {
        raise_argument(L, argument, "%s[%lld]: actor expected, got %s", what, item,
                       lua_typename(L, type));
    }
    if (!keel_space_has(&peek_world(L)->space, id)) {
        raise_argument(L, argument, "%s[%lld]: %s was destroyed", what, item,
                       keel_actor_label(peek_world(L), id).text);
    }
    return id;
}

void cut_list(lua_State *L, int list, size_t count)
{
    // First what follows directly, which spares `#` a search for its end.
    for (lua_Integer item = (lua_Integer)count + 1; lua_rawgeti(L, list, item) != LUA_TNIL;
         item++) {
        lua_pushnil(L);
        lua_rawseti(L, list, item);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    // A list with holes has several ends.
    for (size_t end = lua_rawlen(L, list); end > count; end = lua_rawlen(L, list)) {
        for (; end > count; end--) {
            if (lua_rawgeti(L, list, (lua_Integer)end) == LUA_TNIL) {
                lua_pop(L, 1);
                break;
            }
            lua_pop(L, 1);
            lua_pushnil(L);
            lua_rawseti(L, list, (lua_Integer)end);
        }
    }
}

// Three lists, of which the first holds actors. Returns its length.
static lua_Integer check_lists(lua_State *L)
{
    for (int argument = 1; argument <= 3; argument++) {
        luaL_checktype(L, argument, LUA_TTABLE);
    }
    return (lua_Integer)lua_rawlen(L, 1);
}

// Without a metatable the two do the same, and lua_seti has the faster way to an existing item.
StoreItem raw_store_for(lua_State *L, int list)
{
    if (!lua_getmetatable(L, list)) {
        return lua_seti;
    }
    lua_pop(L, 1);
    return lua_rawseti;
}

// All the bodies of a batch are on their way from memory before the first is read.
static void copy_positions(lua_State *L, lua_Integer first, int count)
{
    const KeelSpace *space = &peek_world(L)->space;
    KeelActorId ids[BATCH_SIZE];
    for (int i = 0; i < count; i++) {
        lua_rawgeti(L, 1, first + i);
        ids[i] = to_actor_id(L, -1);
        if (keel_reference_slot(ids[i]) < space->bodies.count) {
            __builtin_prefetch(&space->bodies.items[keel_reference_slot(ids[i])]);
        }
    }
    lua_pop(L, count);
    StoreItem store_x = raw_store_for(L, 2);
    StoreItem store_y = raw_store_for(L, 3);
    for (int i = 0; i < count; i++) {
        if (!keel_space_has(space, ids[i])) {
            check_listed_actor(L, 1, first + i, 1, "actors"); // raises
        }
        KeelVec3 position = keel_space_position(space, keel_reference_slot(ids[i]));
        lua_pushnumber(L, position.x);
        store_x(L, 2, first + i);
        lua_pushnumber(L, position.y);
        store_y(L, 3, first + i);
    }
}

/// Refills `xs` and `ys` with the actors' positions, in one call and without garbage.
/// @function world.positions
/// @param actors keel.Actor[]
/// @param xs number[]
/// @param ys number[]
/// @return integer count
static int l_world_positions(lua_State *L)
{
    lua_Integer count = check_lists(L);
    if (lua_rawequal(L, 1, 2) || lua_rawequal(L, 1, 3) || lua_rawequal(L, 2, 3)) {
        raise_error(L, "world.positions needs three different lists");
    }
    lua_settop(L, 3);
    check_stack(L, BATCH_SIZE + 1, NULL);
    for (lua_Integer done = 0; done < count; done += BATCH_SIZE) {
        copy_positions(L, done + 1, count - done < BATCH_SIZE ? (int)(count - done) : BATCH_SIZE);
    }
    cut_list(L, 2, (size_t)count);
    cut_list(L, 3, (size_t)count);
    lua_pushinteger(L, count);
    return 1;
}

static double check_listed_speed(lua_State *L, int list, lua_Integer item, const char *what)
{
    int type = lua_rawgeti(L, list, item);
    double speed = lua_tonumber(L, -1);
    lua_pop(L, 1);
    if (type != LUA_TNUMBER) {
        raise_argument(L, list, "%s[%lld]: number expected, got %s", what, item,
                       lua_typename(L, type));
    }
    if (isnan(speed) || fabs(speed) > KEEL_COORDINATE_LIMIT) {
        raise_argument(L, list, "%s[%lld]: number within %g of 0 expected, got %s", what, item,
                       KEEL_COORDINATE_LIMIT, isnan(speed) ? "NaN" : keel_number_text(speed).text);
    }
    return speed;
}

/// Sets the actors' velocities on X and Y, and keeps those on Z. If it raises, it has set none.
/// @function world.set_velocities
/// @param actors keel.Actor[]
/// @param vxs number[]
/// @param vys number[]
static int l_world_set_velocities(lua_State *L)
{
    lua_Integer count = check_lists(L);
    KeelSpace *space = &world_of(L)->space;
    for (lua_Integer item = 1; item <= count; item++) {
        check_listed_actor(L, 1, item, 1, "actors");
        check_listed_speed(L, 2, item, "vxs");
        check_listed_speed(L, 3, item, "vys");
    }
    check_memory(L, keel_space_reserve_movers(space, (size_t)count));
    for (lua_Integer item = 1; item <= count; item++) {
        uint32_t slot = keel_reference_slot(check_listed_actor(L, 1, item, 1, "actors"));
        KeelVec3 velocity = keel_space_velocity(space, slot);
        velocity.x = check_listed_speed(L, 2, item, "vxs");
        velocity.y = check_listed_speed(L, 3, item, "vys");
        keel_space_set_velocity(space, slot, velocity);
    }
    return 0;
}

const luaL_Reg bulk_functions[] = {
    {"positions", l_world_positions},
    {"set_velocities", l_world_set_velocities},
    {NULL, NULL},
};
