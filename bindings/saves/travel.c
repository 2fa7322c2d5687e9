// The part of keel.world that defines levels and travels between them.
#include "bindings/prefabs/instances.h"
#include "bindings/saves/levels.h"
#include "bindings/values/convert.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/full_name.h"
#include "bindings/vm/options.h"
#include "core/value/schema.h"
#include "core/value/table.h"

/// @class keel.LevelOptions
/// @field assets? string[] paths and globs, in memory for as long as the level is the current one
/// @field prefab? string what to spawn

static KeelValue option_paths(lua_State *L, int argument, const char *name)
{
    if (!option_push(L, argument, name, LUA_TNONE)) {
        return (KeelValue){0};
    }
    KeelValue paths = check_named_value(L, -1, name);
    bool is_valid = paths.type == KEEL_TABLE && keel_table_is_list(paths.node);
    KeelPair pair;
    for (size_t cursor = 0; is_valid && keel_table_next(paths.node, &cursor, &pair);) {
        is_valid = pair.value.type == KEEL_STRING &&
                   strlen(pair.value.string->bytes) == pair.value.string->size;
    }
    if (!is_valid) {
        raise_argument(L, argument, "option '%s': list of paths expected", name);
    }
    return paths;
}

/// Defines a level. Its prefab and assets are looked for when it is travelled to.
/// @function world.level
/// @param name string
/// @param options? keel.LevelOptions
/// @return keel.Handle level
static int l_world_level(lua_State *L)
{
    static const char *const NAMES[] = {"assets", "prefab", NULL};
    lua_settop(L, 2);
    const char *bare_name = check_text(L, 1);
    KeelError error;
    if (keel_check_bare_name(bare_name, &error) != KEEL_OK) {
        raise_argument(L, 1, "%s", error.message);
    }
    const char *name = push_full_name(L, bare_name);
    check_options(L, 2, NAMES);
    const char *prefab = option_text(L, 2, "prefab", NULL);
    KeelValue assets = option_paths(L, 2, "assets");
    Runtime *runtime = runtime_of(L);
    Level *level = NULL;
    if (level_find(runtime, name, &level, NULL) == KEEL_OK) {
        raise_argument(L, 1, "the level '%s' is already defined at %s:%d", name,
                       level->entry.place.source, level->entry.place.line);
    }
    level = registry_add(L, &level_kind);
    level->assets = keel_value_retain(assets);
    level->name = keel_copy_text(vm_of(L)->memory, name);
    level->prefab = prefab ? keel_copy_text(vm_of(L)->memory, prefab) : NULL;
    if (!level->name || (prefab && !level->prefab)) {
        registry_release(&level->entry);
        check_memory(L, false);
    }
    keel_list_append(&levels_of(runtime)->defined, &level->link);
    return 1;
}

static void switch_root(Runtime *runtime, const KeelActorIds *ids, bool is_off)
{
    KeelWorld *world = &runtime->world->core;
    KeelActor *root = ids->count > 0 ? keel_world_actor(world, ids->items[0]) : NULL;
    if (root) {
        keel_actor_set_flag(world, root, KEEL_ACTOR_SWITCHED_OFF, is_off);
    }
}

static const KeelActorIds *settle(Runtime *runtime, void *ids)
{
    switch_root(runtime, ids, false);
    return ids;
}

// Takes away what the server sends, before any script has seen it.
static void remove_replicated(Runtime *runtime, KeelActorIds *ids)
{
    KeelWorld *world = &runtime->world->core;
    size_t kept = 0;
    for (size_t i = 0; i < ids->count; i++) {
        KeelActor *actor = keel_world_actor(world, ids->items[i]);
        if (actor && keel_actor_net(actor)) {
            keel_world_remove(world, actor);
        } else if (actor) {
            ids->items[kept++] = actor->id;
        }
    }
    ids->count = kept;
}

// The level is built before the old one ends, so that a failure leaves that as it is.
KeelStatus travel_arrive(Passage *passage, KeelError *error)
{
    Runtime *runtime = passage->entry.package->runtime;
    KeelActorIds ids = {0};
    Arrival arrival = {runtime->world->core.last_serial, false, settle, &ids};
    Level *level = NULL;
    KeelStatus status =
        passage->level ? level_find(runtime, passage->level, &level, error) : KEEL_OK;
    if (level && level->prefab) {
        status = prefab_build(level->entry.package, level->prefab, &ids, error);
    }
    if (status == KEEL_OK && levels_are_led(runtime)) {
        remove_replicated(runtime, &ids);
    }
    if (status == KEEL_OK) {
        switch_root(runtime, &ids, true);
        passage_arrive(passage, &arrival);
    } else {
        keel_error_set(error, "cannot spawn the level '%s': %s", passage->level, error->message);
    }
    keel_array_free(&ids);
    return status;
}

static const EntryKind travel_kind = {
    .name = "travel",
    .class = &awaitable_class,
    .size = sizeof(Passage),
    .release = passage_release,
};

/// Loads a level's assets under a hold, ends every actor that is not persistent, and spawns the
/// level. It cancels a travel or a read that is under way. `:wait()` gives true, or nil and a
/// message, and then the old level stays. Clients follow their server, and cannot travel alone.
/// @function world.travel
/// @param level string
/// @return keel.Awaitable travel
static int l_world_travel(lua_State *L)
{
    const char *name = push_full_name(L, check_text(L, 1));
    Runtime *runtime = runtime_of(L);
    Level *level = NULL;
    KeelError error;
    if (level_find(runtime, name, &level, &error) != KEEL_OK) {
        raise_argument(L, 1, "%s", error.message);
    }
    const char *reason = lua_pushfstring(L, "Travel to %s", name);
    Passage *passage = registry_add(L, &travel_kind);
    if (passage_refuse_if_led(passage, "travel")) {
        return 1;
    }
    if (passage_load(passage, name, travel_arrive, &error) == KEEL_OK) {
        passage_begin(passage, reason);
    } else {
        passage_fail(runtime, passage->entry.id, error.message);
    }
    return 1;
}

/// The level that the last travel or read led to, as `package:name`, or nil.
/// @function world.current_level
/// @return string? name
static int l_world_current_level(lua_State *L)
{
    lua_pushstring(L, levels_of(runtime_of(L))->current);
    return 1;
}

const luaL_Reg level_functions[] = {
    {"level", l_world_level},
    {"travel", l_world_travel},
    {"current_level", l_world_current_level},
    {NULL, NULL},
};
