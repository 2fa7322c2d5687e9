// world.spawn, and the methods of an actor that are about its prefab.
#include "bindings/modules/l_prefab.h"
#include "bindings/prefabs/instances.h"
#include "bindings/values/convert.h"
#include "bindings/vm/arguments.h"
#include "core/prefab/groups.h"
#include "core/prefab/overrides.h"
#include "core/prefab/recipe.h"
#include "core/prefab/spawn.h"

#include <math.h>

// Reads `{ x, y }` or `{ x, y, z }` from the top of the stack. False for any other form.
static bool read_plain_vector(lua_State *L, KeelVec3 *vector)
{
    double axes[3] = {0};
    lua_Integer count = 0;
    if (!lua_istable(L, -1)) {
        return false;
    }
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (count == 3 || !lua_isinteger(L, -2) || lua_tointeger(L, -2) != count + 1 ||
            lua_type(L, -1) != LUA_TNUMBER ||
            !(fabs(lua_tonumber(L, -1)) <= KEEL_COORDINATE_LIMIT)) {
            return false;
        }
        axes[count++] = lua_tonumber(L, -1);
    }
    *vector = (KeelVec3){axes[0], axes[1], axes[2]};
    return count >= 2;
}

// Whether argument 1 has no more than a plain position and velocity. It may leave the stack higher.
static bool read_bare_recipe(lua_State *L, KeelVec3 *position, KeelVec3 *velocity)
{
    for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1)) {
        size_t size = 0;
        const char *key = lua_type(L, -2) == LUA_TSTRING ? lua_tolstring(L, -2, &size) : "";
        bool is_position = strcmp(key, "position") == 0;
        if (size != strlen(key) || (!is_position && strcmp(key, "velocity") != 0) ||
            !read_plain_vector(L, is_position ? position : velocity)) {
            return false;
        }
    }
    return true;
}

// Takes the actors into play, or else out of the world again.
static bool start(Package *package, const KeelActorId *ids, size_t count)
{
    KeelWorld *world = &package->runtime->world->core;
    if (!actor_note_spawner(package, ids[0])) {
        keel_world_remove(world, keel_world_actor(world, ids[0]));
        return false;
    }
    actors_start(package->runtime, ids, count, false);
    return true;
}

// The commonest spawn in bulk spares the copy of its recipe.
static int spawn_bare(lua_State *L, KeelVec3 position, KeelVec3 velocity)
{
    KeelWorld *world = world_of(L);
    KeelActor *actor = NULL;
    KeelError error;
    check_result(L, keel_world_add(world, vm_of(L)->memory, position, &actor, &error), &error);
    KeelActorId id = actor->id;
    bool is_moving = velocity.x != 0 || velocity.y != 0 || velocity.z != 0;
    if (is_moving && !keel_space_set_velocity(&world->space, keel_reference_slot(id), velocity)) {
        keel_world_remove(world, actor);
        check_memory(L, false);
    }
    check_memory(L, start(package_of(L), &id, 1));
    push_actor(L, id);
    return 1;
}

static int spawn_in_full(lua_State *L, const char *prefab, int argument)
{
    Package *package = package_of(L);
    KeelSpawn spawn = {package->vm.memory, package->vm.name, prefab, check_value(L, argument)};
    KeelError error;
    if (spawn.recipe.type != KEEL_NIL &&
        keel_recipe_check(spawn.recipe, KEEL_RECIPE_SPAWN, &error) != KEEL_OK) {
        raise_argument(L, argument, "%s", error.message);
    }
    KeelActorIds ids = {0};
    KeelStatus status = keel_spawn(prefabs_of(package->runtime), spawn, &ids, &error);
    close_value_guard(L, -1);
    check_result(L, status, &error);
    KeelActorId root = ids.items[0];
    bool is_started = start(package, ids.items, ids.count);
    keel_array_free(&ids);
    check_memory(L, is_started);
    push_actor(L, root);
    return 1;
}

/// Spawns an actor and its children from a prefab, a recipe or both: all of them, or none. Every
/// component has had `init` before any has `begin_play`.
/// @function world.spawn
/// @param prefab? string|keel.Recipe the name of a prefab, or the recipe if there is none
/// @param recipe? keel.Recipe how this instance differs from the prefab
/// @return keel.Actor actor
static int l_world_spawn(lua_State *L)
{
    lua_settop(L, 2);
    if (lua_type(L, 1) == LUA_TSTRING) {
        return spawn_in_full(L, check_text(L, 1), 2);
    }
    if (!lua_istable(L, 1) && !lua_isnil(L, 1) && lua_type(L, 1) != LUA_TUSERDATA) {
        raise_argument(L, 1, "a prefab's name or a table expected, got %s", luaL_typename(L, 1));
    }
    if (!lua_isnil(L, 2)) {
        raise_argument(L, 1, "a prefab's name expected before the table, got %s",
                       luaL_typename(L, 1));
    }
    KeelVec3 position = {0};
    KeelVec3 velocity = {0};
    if (lua_istable(L, 1) && read_bare_recipe(L, &position, &velocity)) {
        return spawn_bare(L, position, velocity);
    }
    lua_settop(L, 1);
    return spawn_in_full(L, NULL, 1);
}

/// The full name of the prefab that it is an instance of.
/// @method keel.Actor:prefab
/// @return string? name
static int l_actor_prefab(lua_State *L)
{
    lua_pushstring(L, keel_actor_prefab(check_actor(L, 1)));
    return 1;
}

/// The fields that differ from the prefab, its children's too, by paths such as `"chest/Loot.gold"`.
/// @method keel.Actor:overrides
/// @return table<string, any> overrides
static int l_actor_overrides(lua_State *L)
{
    lua_settop(L, 1);
    KeelValue *overrides = push_value_guard(L);
    const Vm *vm = vm_of(L);
    KeelError error;
    KeelStatus status = keel_actor_overrides(peek_world(L), vm->memory, check_actor(L, 1), vm->name,
                                             overrides, &error);
    check_result(L, status, &error);
    if (overrides->type == KEEL_NIL) {
        lua_newtable(L);
    } else {
        push_value(L, *overrides);
    }
    return 1;
}

/// Drops the overrides at and below a path, or all, so that those fields follow the prefab again.
/// @method keel.Actor:revert
/// @param path? string `"chest"`, `"chest/Loot"` or `"chest/Loot.items[1].count"`
static int l_actor_revert(lua_State *L)
{
    const char *path = lua_isnoneornil(L, 2) ? NULL : check_text(L, 2);
    KeelError error;
    refuse_replica(L, check_actor(L, 1), "revert");
    KeelStatus status = keel_actor_revert(prefabs_of(runtime_of(L)), check_actor(L, 1),
                                          vm_of(L)->name, path, &error);
    check_result(L, status, &error);
    return 0;
}

/// Chooses the active groups of its children. With nil, the prefab's choice holds again.
/// @method keel.Actor:set_active
/// @param list? string[] names and globs; `!glob` takes away
static int l_actor_set_active(lua_State *L)
{
    lua_settop(L, 2);
    KeelValue list = check_value(L, 2);
    luaL_argexpected(L, list.type == KEEL_NIL || list.type == KEEL_TABLE, 2, "table");
    Runtime *runtime = runtime_of(L);
    KeelActorIds switched = {0};
    KeelError error;
    KeelStatus status =
        keel_actor_set_active(prefabs_of(runtime), check_actor(L, 1), list, &switched, &error);
    if (status == KEEL_OK) {
        actors_start(runtime, switched.items, switched.count, false);
    }
    keel_array_free(&switched);
    check_result(L, status, &error);
    return 0;
}

/// The names of its groups, in order.
/// @method keel.Actor:groups
/// @return string[] names
static int l_actor_groups(lua_State *L)
{
    lua_settop(L, 1);
    KeelValue *list = push_value_guard(L);
    KeelMemory *memory = vm_of(L)->memory;
    check_status(L, keel_table_new(memory, list));
    KeelValues names = {0};
    bool is_made = keel_actor_groups(memory, check_actor(L, 1), &names);
    for (size_t i = 0; is_made && i < names.count; i++) {
        is_made = keel_table_append(list->node, keel_value_retain(names.items[i]), NULL) == KEEL_OK;
    }
    keel_array_free(&names);
    check_memory(L, is_made);
    push_value(L, *list);
    return 1;
}

/// False while it, or an actor above it, is in no active group.
/// @method keel.Actor:is_active
/// @return boolean is_active
static int l_actor_is_active(lua_State *L)
{
    lua_pushboolean(L, !(check_actor(L, 1)->flags & KEEL_ACTOR_INACTIVE));
    return 1;
}

const luaL_Reg spawn_functions[] = {{"spawn", l_world_spawn}, {NULL, NULL}};

const luaL_Reg actor_prefab_methods[] = {
    {"prefab", l_actor_prefab},
    {"overrides", l_actor_overrides},
    {"revert", l_actor_revert},
    {"set_active", l_actor_set_active},
    {"groups", l_actor_groups},
    {"is_active", l_actor_is_active},
    {NULL, NULL},
};
