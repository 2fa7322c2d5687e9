// Tile maps by name. Tiles belong to the name rather than to the script that defines it, so they
// outlive a reload or a stopped mod, and can come from a save before any script asks for them.
#pragma once

#include "bindings/runtime/registry.h"
#include "core/tiles/path_finder.h"
#include "core/tiles/tilemap.h"

typedef struct TilemapEntry TilemapEntry;

// Among the world's maps while it has a definition, current or set aside.
typedef struct NamedMap {
    KeelLink link;
    TilemapEntry *definition;
    TilemapEntry *set_aside;
    KeelChunks incoming; // of a save that is being read
    uint64_t defined_at; // the core's version when it was last given a definition
    bool is_remote;      // its tiles are a server's, and scripts here cannot change them
    KeelTilemap core;
    char name[];
} NamedMap;

// One call of tilemap.new.
struct TilemapEntry {
    Entry entry;
    NamedMap *map;
    KeelHandle id_before_reload;
    bool is_on_trial; // made during a reload, which may yet fail
    bool is_stand_in; // for a server's map, until a script here defines it
    double size;
    KeelTileSet solid;
};

// The state of tilemap_module.
typedef struct Tilemaps {
    KeelList all; // oldest first
    KeelMap by_name;
    uint64_t last_version; // of the maps that have gone, so that no name has a version twice
    KeelPathFinder path_finder;
} Tilemaps;

extern const Module tilemap_module;
extern const Class tilemap_class;
extern const EntryKind tilemap_kind;

Tilemaps *tilemaps_of(const Runtime *runtime);

static inline NamedMap *named_map_at(KeelLink *link)
{
    return link ? KEEL_CONTAINER(link, NamedMap, link) : NULL;
}

static inline NamedMap *named_map_first(const Runtime *runtime)
{
    return named_map_at(tilemaps_of(runtime)->all.first);
}

// By `package:name`, defined or not. NULL if there is none.
NamedMap *named_map_find(const Runtime *runtime, const char *name);

// The same, but makes it if need be. NULL when out of memory.
NamedMap *named_map_open(const Runtime *runtime, KeelMemory *memory, const char *name);

// Frees it if it has neither a definition nor tiles.
void named_map_prune(const Runtime *runtime, NamedMap *map);

// Gives this definition to a map that has no current one, or a stand-in. It takes the id of a
// stand-in or of one that is set aside, so the handles that scripts hold stay good.
void named_map_define(NamedMap *map, TilemapEntry *definition);

// Takes a map back from a server. It loses a stand-in, and is pruned.
void named_map_make_local(const Runtime *runtime, NamedMap *map);

// The module's hooks.
void tilemaps_end_trials(Runtime *runtime, void *state);
void tilemaps_destroy(Runtime *runtime, void *state);

// The map behind a handle, good until the next call into Lua. Raises if it has been released.
KeelTilemap *check_tilemap(lua_State *L, int argument);

// Two arguments, cx and cy, within the range of a tile map.
KeelCell check_tile_cell(lua_State *L, int argument);
