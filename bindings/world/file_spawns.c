// What a file's top level spawns is replaced when the file is reloaded; see actor_note_spawner.
#include "bindings/runtime/handles.h"
#include "bindings/world/lifecycle.h"
#include "core/world/hierarchy.h"

// All that one run of a file's top level has spawned.
typedef struct FileSpawns {
    Entry entry;
    KeelActorIds ids;
} FileSpawns;

// The actors of a mod that is stopped stay, like any others, so that saves keep them.
static void release_spawns(Entry *entry)
{
    FileSpawns *spawns = (FileSpawns *)entry;
    Package *package = entry->package;
    bool do_stay = package->vm.is_stopped && package->has_loaded;
    for (size_t i = 0; !do_stay && i < spawns->ids.count; i++) {
        actor_destroy(package->runtime, spawns->ids.items[i], END_DESTROYED);
    }
    keel_array_free(&spawns->ids);
}

// So that the file's new version does not find the old one's actors.
static void follow_set_aside(Entry *entry)
{
    const FileSpawns *spawns = (FileSpawns *)entry;
    KeelWorld *world = &entry->package->runtime->world->core;
    for (size_t i = 0; i < spawns->ids.count; i++) {
        KeelActor *root = keel_world_actor(world, spawns->ids.items[i]);
        for (KeelActor *actor = root; actor; actor = keel_actor_walk(root, actor)) {
            keel_actor_set_flag(world, actor, KEEL_ACTOR_SET_ASIDE, entry->is_set_aside);
        }
    }
}

static const EntryKind file_spawns_kind = {
    .name = "actors",
    .class = &handle_class,
    .size = sizeof(FileSpawns),
    .release = release_spawns,
    .set_aside = follow_set_aside,
    .put_back = follow_set_aside,
};

// A lone script's top level may spawn and destroy for as long as the game runs.
static void forget_destroyed(const KeelWorld *world, KeelActorIds *ids)
{
    size_t kept = 0;
    for (size_t i = 0; i < ids->count; i++) {
        if (keel_world_actor(world, ids->items[i])) {
            ids->items[kept++] = ids->items[i];
        }
    }
    ids->count = kept;
}

bool actor_note_spawner(Package *package, KeelActorId id)
{
    if (!package->top_file) {
        return true;
    }
    World *world = package->runtime->world;
    FileSpawns *spawns = registry_find(package->runtime, world->file_spawns, &file_spawns_kind);
    if (!spawns || spawns->entry.package != package || spawns->entry.file != package->top_file ||
        spawns->entry.is_set_aside) {
        spawns = registry_add_for(package, &file_spawns_kind);
    }
    if (!spawns) {
        return false;
    }
    world->file_spawns = spawns->entry.id;
    KeelActorIds *ids = &spawns->ids;
    if (ids->count == ids->capacity) {
        forget_destroyed(&world->core, ids);
        (void)keel_array_reserve(package->vm.memory, ids, ids->count * 2);
    }
    return keel_array_push(package->vm.memory, ids, id);
}
