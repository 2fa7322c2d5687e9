#include "bindings/tiles/tilemaps.h"

#include "bindings/runtime/handles.h"
#include "bindings/vm/arguments.h"
#include "bindings/world/actors.h"

Tilemaps *tilemaps_of(const Runtime *runtime)
{
    return runtime_state(runtime, &tilemap_module);
}

NamedMap *named_map_find(const Runtime *runtime, const char *name)
{
    return keel_map_get(&tilemaps_of(runtime)->by_name, name, strlen(name));
}

NamedMap *named_map_open(const Runtime *runtime, KeelMemory *memory, const char *name)
{
    NamedMap *map = named_map_find(runtime, name);
    if (map) {
        return map;
    }
    size_t size = strlen(name);
    map = keel_allocate(memory, sizeof *map + size + 1);
    if (!map) {
        return NULL;
    }
    memcpy(map->name, name, size + 1);
    Tilemaps *maps = tilemaps_of(runtime);
    if (!keel_map_put(runtime->memory, &maps->by_name, map->name, size, map)) {
        keel_free(map);
        return NULL;
    }
    map->core.version = maps->last_version;
    keel_list_append(&maps->all, &map->link);
    return map;
}

void named_map_prune(const Runtime *runtime, NamedMap *map)
{
    if (map->definition || map->set_aside) {
        return;
    }
    keel_list_remove(&map->core.in_world);
    if (map->core.chunks.count == 0 && map->incoming.count == 0 && !map->is_remote) {
        Tilemaps *maps = tilemaps_of(runtime);
        if (map->core.version > maps->last_version) {
            maps->last_version = map->core.version;
        }
        keel_map_remove(&maps->by_name, map->name, strlen(map->name));
        keel_list_remove(&map->link);
        keel_free(map);
    }
}

// For one that has just been unregistered.
static void register_as(Entry *entry, KeelHandle id)
{
    Runtime *runtime = entry->package->runtime;
    entry->id = id;
    keel_map_put_back_id(runtime->memory, &runtime->entries, id, entry);
}

static void unregister(const Entry *entry)
{
    keel_map_remove_id(&entry->package->runtime->entries, entry->id);
}

static void swap_ids(Entry *a, Entry *b)
{
    KeelHandle id = a->id;
    unregister(a);
    unregister(b);
    register_as(a, b->id);
    register_as(b, id);
}

void named_map_define(NamedMap *map, TilemapEntry *definition)
{
    TilemapEntry *stand_in = map->definition;
    TilemapEntry *former = map->set_aside ? map->set_aside : stand_in;
    if (former) {
        swap_ids(&former->entry, &definition->entry);
    }
    if (stand_in) {
        stand_in->map = NULL;
        registry_release(&stand_in->entry);
    }
    definition->map = map;
    map->definition = definition;
    if (!map->is_remote) {
        map->core.size = definition->size;
        map->core.solid = definition->solid;
        keel_tilemap_refresh(&map->core);
        map->defined_at = map->core.version;
    }
    if (!map->core.in_world.list) {
        Runtime *runtime = definition->entry.package->runtime;
        keel_list_append(&runtime->world->core.tilemaps, &map->core.in_world);
    }
}

void named_map_make_local(const Runtime *runtime, NamedMap *map)
{
    map->is_remote = false;
    if (map->definition && map->definition->is_stand_in) {
        keel_chunks_free(&map->core.chunks);
        registry_release(&map->definition->entry); // which prunes
    } else {
        named_map_prune(runtime, map);
    }
}

// Whether a script let it go, as opposed to a reload or the end of its package.
static bool was_discarded(const TilemapEntry *definition)
{
    const Package *package = definition->entry.package;
    if (package->runtime->reload) {
        return !package->is_released;
    }
    return !package->is_released && !definition->entry.is_set_aside && !definition->is_on_trial;
}

static void release_definition(Entry *entry)
{
    TilemapEntry *definition = (TilemapEntry *)entry;
    NamedMap *map = definition->map;
    if (!map) {
        return;
    }
    if (was_discarded(definition) && !map->is_remote) {
        keel_chunks_free(&map->core.chunks);
    }
    *(map->definition == definition ? &map->definition : &map->set_aside) = NULL;
    named_map_prune(entry->package->runtime, map);
}

static void set_definition_aside(Entry *entry)
{
    TilemapEntry *definition = (TilemapEntry *)entry;
    definition->id_before_reload = entry->id;
    definition->map->definition = NULL;
    definition->map->set_aside = definition;
}

static void put_definition_back(Entry *entry)
{
    TilemapEntry *definition = (TilemapEntry *)entry;
    NamedMap *map = definition->map;
    if (map->definition) {
        registry_release(&map->definition->entry); // from a file that the failed one required
    }
    map->set_aside = NULL;
    unregister(entry);
    register_as(entry, definition->id_before_reload);
    named_map_define(map, definition);
}

const EntryKind tilemap_kind = {
    .name = "tile map",
    .class = &tilemap_class,
    .size = sizeof(TilemapEntry),
    .release = release_definition,
    .set_aside = set_definition_aside,
    .put_back = put_definition_back,
    .is_shared = true,
};

void tilemaps_end_trials(Runtime *runtime, void *state)
{
    (void)runtime;
    const Tilemaps *maps = state;
    for (NamedMap *map = named_map_at(maps->all.first); map; map = named_map_at(map->link.next)) {
        if (map->definition) {
            map->definition->is_on_trial = false;
        }
    }
}

void tilemaps_destroy(Runtime *runtime, void *state)
{
    (void)runtime;
    Tilemaps *maps = state;
    for (NamedMap *map = named_map_at(maps->all.first); map; map = named_map_at(map->link.next)) {
        keel_chunks_free(&map->core.chunks);
    }
    keel_map_free_with_values(&maps->by_name);
    keel_path_finder_free(&maps->path_finder);
}

KeelTilemap *check_tilemap(lua_State *L, int argument)
{
    const TilemapEntry *definition = check_entry(L, argument, &tilemap_kind);
    return &definition->map->core;
}

static int64_t check_cell_coordinate(lua_State *L, int argument)
{
    int64_t coordinate = check_integer(L, argument);
    if (!keel_tilemap_in_range(coordinate)) {
        raise_argument(L, argument, "a cell from %d to %d expected, got %lld",
                       -KEEL_TILEMAP_MAX_CELL, KEEL_TILEMAP_MAX_CELL, (long long)coordinate);
    }
    return coordinate;
}

KeelCell check_tile_cell(lua_State *L, int argument)
{
    int64_t x = check_cell_coordinate(L, argument);
    return (KeelCell){x, check_cell_coordinate(L, argument + 1)};
}
