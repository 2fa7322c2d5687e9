#include "bindings/saves/snapshots.h"

#include "bindings/prefabs/instances.h"
#include "bindings/runtime/package.h"
#include "bindings/values/convert.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/scratch.h"
#include "bindings/world/players.h"

KeelStage runtime_stage(Runtime *runtime, KeelMemory *memory)
{
    return (KeelStage){
        .memory = memory,
        .world = &runtime->world->core,
        .prefabs = prefabs_of(runtime),
        .players = runtime_players(runtime),
        .schemas = &runtime->schemas,
    };
}

// No two runs share both the instant at which they began and their place in memory. The number
// is kept to 52 bits, so that it survives any reader of JSON.
static KeelStage stage_of(lua_State *L)
{
    Runtime *runtime = runtime_of(L);
    uint64_t instant = 0;
    memcpy(&instant, &runtime->created_at, sizeof instant);
    KeelStage stage = runtime_stage(runtime, package_of(L)->vm.memory);
    stage.run = (int64_t)((instant ^ (uintptr_t)runtime) & ((UINT64_C(1) << 52) - 1)) | 1;
    return stage;
}

// The ids last until the running binding returns.
static KeelActorIds check_actor_list(lua_State *L, int argument)
{
    luaL_checktype(L, argument, LUA_TTABLE);
    KeelBuffer *scratch = push_scratch(L);
    size_t count = lua_rawlen(L, argument);
    for (size_t i = 1; i <= count; i++) {
        lua_rawgeti(L, argument, (lua_Integer)i);
        KeelActorId id = to_actor_id(L, -1);
        if (id == 0) {
            raise_argument(L, argument, "item %zu must be an actor, got %s", i,
                           luaL_typename(L, -1));
        }
        keel_buffer_append(scratch, &id, sizeof id);
        lua_pop(L, 1);
    }
    check_memory(L, !scratch->failed);
    return (KeelActorIds){.items = (KeelActorId *)(void *)scratch->bytes, .count = count};
}

/// These actors and all below them as plain data, which can be stored, saved and restored in any
/// run. It passes over those that are destroyed or say `save = false`.
/// @param actors keel.Actor[]
/// @return table snapshot
static int l_world_snapshot(lua_State *L)
{
    lua_settop(L, 1);
    KeelActorIds actors = check_actor_list(L, 1);
    KeelValue *snapshot = push_value_guard(L);
    KeelError error;
    if (keel_snapshot_take(stage_of(L), &actors, snapshot, &error) != KEEL_OK) {
        raise_error(L, "cannot take the snapshot: %s", error.message);
    }
    push_value(L, *snapshot);
    close_value_guard(L, -2);
    return 1;
}

/// Spawns the actors of a snapshot anew, all or none. Their components get `post_load`.
/// @param snapshot table what `world.snapshot` gave
/// @return keel.Actor[] actors those that stand for the ones it was given, in the same order
static int l_world_restore(lua_State *L)
{
    lua_settop(L, 1);
    KeelValue snapshot = check_value(L, 1);
    luaL_argexpected(L, snapshot.type == KEEL_TABLE, 1, "table");
    KeelValue *given = push_value_guard(L);
    Package *package = package_of(L);
    KeelRestore *restore = NULL;
    KeelError error;
    if (keel_snapshot_build(stage_of(L), snapshot, &restore, given, &error) != KEEL_OK) {
        raise_error(L, "cannot restore the snapshot: %s", error.message);
    }
    const KeelActorIds *ids = keel_restore_commit(restore);
    for (size_t i = 0; i < ids->count; i++) {
        (void)actor_note_spawner(package, ids->items[i]); // without it, a reload leaves the actor
    }
    actors_start(package->runtime, ids->items, ids->count, true);
    keel_restore_close(restore);
    close_value_guard(L, 2);
    push_value(L, *given);
    return 1;
}

const luaL_Reg snapshot_functions[] = {
    {"snapshot", l_world_snapshot},
    {"restore", l_world_restore},
    {NULL, NULL},
};
