#include "bindings/modules/l_component.h"
#include "bindings/modules/l_prefab.h"
#include "bindings/modules/modules.h"
#include "bindings/modules/reference_metatable.h"
#include "bindings/runtime/callbacks.h"
#include "bindings/saves/levels.h"
#include "bindings/saves/snapshots.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/options.h"
#include "bindings/vm/scratch.h"
#include "bindings/world/component_life.h"
#include "bindings/world/component_state.h"
#include "bindings/world/hooks.h"
#include "bindings/world/players.h"
#include "bindings/world/queries.h"
#include "core/world/hierarchy.h"
#include "core/world/names.h"

/// Actors and their components. The core holds their state, and every package sees the same.
/// @module world

/// @class keel.ActorFilter
/// @field tag? string only actors with this tag or one below it
/// @field component? keel.ComponentType|string only actors with a component of this type or a derived one

/// The actor that has had this name longest.
/// @param name string
/// @return keel.Actor? actor
static int l_world_find(lua_State *L)
{
    const KeelActor *actor = keel_world_find(peek_world(L), check_text(L, 1));
    push_actor(L, actor ? actor->id : 0);
    return 1;
}

static KeelFilter check_filter(lua_State *L)
{
    lua_settop(L, 1);
    check_options(L, 1, (const char *const[]){"tag", "component", NULL});
    return option_filter(L, 1);
}

// The ids last until the running binding returns.
static KeelActorIds gather(lua_State *L)
{
    lua_settop(L, 1);
    KeelFilter filter = check_filter(L);
    KeelBuffer *owner = push_scratch(L);
    KeelActorIds ids = {0};
    check_memory(L, keel_world_gather(peek_world(L), owner->memory, filter, &ids));
    owner->bytes = (char *)ids.items;
    return ids;
}

/// How many actors there are, without inactive and state actors.
/// @param filter? keel.ActorFilter
/// @return integer count
static int l_world_count(lua_State *L)
{
    bool is_all = keel_filter_is_empty(check_filter(L));
    lua_pushinteger(L, (lua_Integer)(is_all ? peek_world(L)->listed_count : gather(L).count));
    return 1;
}

typedef struct Walk {
    size_t next;
    size_t count;
    KeelActorId ids[];
} Walk;

static int next_actor(lua_State *L)
{
    Walk *walk = lua_touserdata(L, lua_upvalueindex(1));
    while (walk->next < walk->count) {
        const KeelActor *actor = keel_world_actor(peek_world(L), walk->ids[walk->next++]);
        if (actor && keel_actor_is_listed(actor)) {
            push_actor(L, actor->id);
            return 1;
        }
    }
    return 0;
}

/// An iterator over the actors that match now, oldest first. It skips those that are destroyed
/// meanwhile, and does not reach new ones.
/// @param filter? keel.ActorFilter
/// @return fun(): keel.Actor? iterator
static int l_world_each(lua_State *L)
{
    KeelActorIds ids = gather(L);
    Walk *walk = lua_newuserdatauv(L, sizeof *walk + ids.count * sizeof *ids.items, 0);
    *walk = (Walk){.count = ids.count};
    for (size_t i = 0; i < ids.count; i++) {
        walk->ids[i] = ids.items[i];
    }
    lua_pushcclosure(L, next_actor, 1);
    return 1;
}

/// Calls `callback` for each actor that enters play, after `init` and before `begin_play`.
/// @param callback fun(actor: keel.Actor)
/// @return keel.Handle listener
static int l_world_on_spawn(lua_State *L)
{
    return callbacks_add(L, &runtime_of(L)->world->on_spawn);
}

/// Calls `callback` for each actor that leaves play, before its `end_play`. The actor is no longer
/// valid, but can still be read.
/// @param callback fun(actor: keel.Actor, reason: string)
/// @return keel.Handle listener
static int l_world_on_destroy(lua_State *L)
{
    return callbacks_add(L, &runtime_of(L)->world->on_destroy);
}

static const luaL_Reg own_functions[] = {
    {"hook", l_world_hook},
    {"state", l_world_state},
    {"find", l_world_find},
    {"count", l_world_count},
    {"each", l_world_each},
    {"on_spawn", l_world_on_spawn},
    {"on_destroy", l_world_on_destroy},
    {NULL, NULL},
};

// clang-format off
static const luaL_Reg *const function_lists[] = {
    own_functions,
    snapshot_functions,
    component_functions,
    spawn_functions,
    query_functions,
    bulk_functions,
    level_functions,
};
// clang-format on

static int open_world(lua_State *L)
{
    class_declare(L, &component_class);
    lua_newtable(L);
    for (size_t i = 0; i < KEEL_COUNT(function_lists); i++) {
        luaL_setfuncs(L, function_lists[i], 0);
    }
    return 1;
}

static bool find_dependants(lua_State *L, int argument, KeelList **dependants)
{
    KeelComponent *component = to_actor_id(L, argument) ? NULL : to_component(L, argument);
    if (!component && !to_actor_id(L, argument)) {
        return false;
    }
    KeelActor *actor = component ? component->actor : check_actor(L, argument);
    if (actor->flags & KEEL_ACTOR_ENDING) {
        *dependants = NULL;
    } else if (component) {
        *dependants = &component->dependants;
    } else {
        KeelActorExtras *extras = keel_actor_extras(actor);
        check_memory(L, extras != NULL);
        *dependants = &extras->dependants;
    }
    return true;
}

static void create_world(Runtime *runtime, void *state)
{
    runtime->world = state;
    keel_world_open(&runtime->world->core, runtime->memory);
}

static void move_actors(Runtime *runtime, void *state)
{
    if (runtime->clock.step > 0) {
        keel_world_integrate(&((World *)state)->core, runtime->clock.step);
    }
}

static void end_actors(Runtime *runtime, void *state)
{
    (void)state;
    actors_destroy_all(runtime, END_QUIT, 0);
}

static void destroy_world(Runtime *runtime, void *state)
{
    (void)runtime;
    World *world = state;
    keel_array_free(&world->queries.hits);
    keel_array_free(&world->queries.excluded);
    keel_world_close(&world->core);
}

const Module world_module = {
    .name = "world",
    .open = open_world,
    .state_size = sizeof(World),
    .prepare_state = reference_metatable_open,
    .find_dependants = find_dependants,
    .create = create_world,
    .step[PHASE_MOVEMENT] = move_actors,
    .end = end_actors,
    .destroy = destroy_world,
};
