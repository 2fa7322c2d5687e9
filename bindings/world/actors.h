// A runtime's world, and actors as Lua sees them.
#pragma once

#include "bindings/runtime/registry.h"
#include "bindings/values/references.h"
#include "core/space/query.h"
#include "core/tiles/path_log.h"
#include "core/world/filter.h"

// What all queries share. No script can run in the middle of one but a __gc, for which runtime_of
// raises.
typedef struct QueryWorkspace {
    KeelHits hits;
    KeelActorId first_hit; // until a script uses it; see expect_hits
    KeelActorIds excluded; // sorted
    const void *last_list; // the last `into`, which is only ever compared
    size_t last_length;
} QueryWorkspace;

// The state of world_module.
typedef struct World {
    KeelWorld core;
    QueryWorkspace queries;
    KeelPathLog path_log;
    Callbacks on_spawn;
    Callbacks on_destroy;

    // Kept by lifecycle.c.
    KEEL_ARRAY(struct Ending) endings;
    int ending_depth;
    KeelHandle file_spawns;
} World;

// For a binding that changes the world. It raises inside a script's __gc.
static inline KeelWorld *world_of(lua_State *L)
{
    return &runtime_of(L)->world->core;
}

// For a hot binding that only reads.
static inline const KeelWorld *peek_world(lua_State *L)
{
    return &package_of_vm(vm_of(L))->runtime->world->core;
}

// Pushes nil for 0. Does not allocate.
static inline void push_actor(lua_State *L, KeelActorId id)
{
    push_reference(L, id);
}

// The id at the index, living or not; 0 if that is no actor.
static inline KeelActorId to_actor_id(lua_State *L, int index)
{
    KeelActorId id = (uintptr_t)lua_touserdata(L, index);
    return keel_reference_kind(id) == KEEL_ACTOR_REFERENCE ? id : 0;
}

// A script that uses a query's first hit is likely to loop over the rest. Fetching them together
// spares it a wait for memory at each.
void prefetch_hits(World *world);

static inline void expect_hits(lua_State *L, KeelActorId used)
{
    World *world = package_of_vm(vm_of(L))->runtime->world;
    if (used == world->queries.first_hit) {
        prefetch_hits(world);
    }
}

// Raises unless the argument is an actor, living or not.
KeelActorId check_actor_id(lua_State *L, int argument);

// Also raises, with its name, once it is gone. One that is still ending passes.
// The pointer is good until the next call into Lua.
KeelActor *check_actor(lua_State *L, int argument);

// The same for a hot binding. It gives the id, and spares a cache miss on the actor's record.
static inline KeelActorId check_present_actor(lua_State *L, int argument)
{
    const KeelSpace *space = &peek_world(L)->space;
    KeelActorId id = to_actor_id(L, argument);
    expect_hits(L, id);
    if (!keel_space_has(space, id)) {
        check_actor(L, argument);
    }
    return id;
}

// Whether `is_valid` would say so.
bool actor_is_valid(const KeelWorld *world, KeelActorId id);

// Like check_actor, but raises for one that is ending too.
KeelActor *check_valid_actor(lua_State *L, int argument);

// Raises if the actor is a client's copy of the server's. `verb` is "destroy", say.
void refuse_replica(lua_State *L, const KeelActor *actor, const char *verb);

// `x, y, z` from an argument on, within KEEL_COORDINATE_LIMIT. `z` may be left out.
KeelVec3 check_vec3(lua_State *L, int argument, double absent_z);
int push_vec3(lua_State *L, KeelVec3 vector);

__attribute__((cold)) _Noreturn void raise_bad_coordinate(lua_State *L, int argument);

// One of them.
static inline double check_coordinate(lua_State *L, int argument)
{
    double number = lua_type(L, argument) == LUA_TNUMBER ? lua_tonumber(L, argument) : NAN;
    if (!(fabs(number) <= KEEL_COORDINATE_LIMIT)) {
        raise_bad_coordinate(L, argument);
    }
    return number;
}

// Reads the options `tag` and `component` of the table, or nil, at `argument`.
KeelFilter option_filter(lua_State *L, int argument);
