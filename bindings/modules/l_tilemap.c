/// Sparse layers of small integers, one for each cell. Solid tiles block sliding and rays, and a
/// save holds every map.
/// @module tilemap
#include "bindings/modules/l_path.h"
#include "bindings/runtime/handles.h"
#include "bindings/tiles/tilemaps.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/full_name.h"
#include "bindings/vm/options.h"
#include "core/value/schema.h"

/// A tile map. Tiles run from 0 to 65535, and cells from -1,000,000,000 to 1,000,000,000. Only the
/// package that made it may release it, which discards its tiles.
/// @class keel.Tilemap: keel.Handle

/// @class keel.TilemapOptions
/// @field name string other packages know it as `package:name`
/// @field size number side of a cell, above 0
/// @field solid? integer[] the tiles that block, which may include 0

static KeelTile check_tile(lua_State *L, int argument)
{
    int64_t tile = check_integer(L, argument);
    if (tile < 0 || tile > KEEL_TILE_MAX) {
        raise_argument(L, argument, "a tile from 0 to %d expected, got %lld", KEEL_TILE_MAX,
                       (long long)tile);
    }
    return (KeelTile)tile;
}

/// The tile of a cell, which is 0 until it is set.
/// @method keel.Tilemap:get
/// @param cx integer
/// @param cy integer
/// @return integer tile
static int l_tilemap_get(lua_State *L)
{
    const KeelTilemap *map = check_tilemap(L, 1);
    int64_t x = check_integer(L, 2);
    lua_pushinteger(L, keel_tilemap_get(map, x, check_integer(L, 3)));
    return 1;
}

// From the cell at argument 2 to the one at `corner`, which the tile follows.
static int fill_to(lua_State *L, int corner)
{
    KeelTilemap *map = check_tilemap(L, 1);
    KeelCell a = check_tile_cell(L, 2);
    KeelCell b = check_tile_cell(L, corner);
    KeelTile tile = check_tile(L, corner + 2);
    if (KEEL_CONTAINER(map, NamedMap, core)->is_remote) {
        return 0; // the same script does it on the server, whose tiles count
    }
    KeelError error;
    check_result(L, keel_tilemap_fill(map, vm_of(L)->memory, a, b, tile, &error), &error);
    return 0;
}

/// Sets the tile of a cell. On a client, this and `fill` do nothing to a map that the server has.
/// @method keel.Tilemap:set
/// @param cx integer
/// @param cy integer
/// @param tile integer
static int l_tilemap_set(lua_State *L)
{
    return fill_to(L, 2);
}

/// Sets a rectangle of cells, with both corners, in any order. It may touch 8,192 chunks of 64 by
/// 64 cells. If it raises, no cell has changed.
/// @method keel.Tilemap:fill
/// @param cx1 integer
/// @param cy1 integer
/// @param cx2 integer
/// @param cy2 integer
/// @param tile integer
static int l_tilemap_fill(lua_State *L)
{
    return fill_to(L, 4);
}

static const luaL_Reg tilemap_methods[] = {
    {"fill", l_tilemap_fill}, {"get", l_tilemap_get}, {"path", l_tilemap_path},
    {"set", l_tilemap_set},   {NULL, NULL},
};

const Class tilemap_class = {
    .name = "keel.Tilemap",
    .parent = &handle_class,
    .methods = tilemap_methods,
};

static void read_solid_option(lua_State *L, KeelTileSet *solid)
{
    if (!option_push(L, 1, "solid", LUA_TTABLE)) {
        return;
    }
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        int is_integer = 0;
        lua_Integer tile = lua_type(L, -1) == LUA_TNUMBER ? lua_tointegerx(L, -1, &is_integer) : 0;
        if (!lua_isinteger(L, -2) || !is_integer || tile < 0 || tile > KEEL_TILE_MAX) {
            raise_argument(L, 1, "option 'solid' must list tiles from 0 to %d, such as { 1, 2 }",
                           KEEL_TILE_MAX);
        }
        keel_tile_set_add(solid, (KeelTile)tile);
    }
}

static const char *push_new_name(lua_State *L)
{
    const char *bare_name = option_text(L, 1, "name", "");
    KeelError error;
    if (keel_check_bare_name(bare_name, &error) != KEEL_OK) {
        raise_argument(L, 1, "option 'name': %s", error.message);
    }
    const char *name = push_full_name(L, bare_name);
    const NamedMap *map = named_map_find(runtime_of(L), name);
    if (map && map->definition && !map->definition->is_stand_in) {
        Place place = map->definition->entry.place;
        raise_argument(L, 1, "the tile map '%s' is already defined at %s:%d", name, place.source,
                       place.line);
    }
    return name;
}

/// Defines a map. It starts with the tiles that a save or a reload has left under its name, if any.
/// @param options keel.TilemapOptions
/// @return keel.Tilemap map
static int l_tilemap_new(lua_State *L)
{
    static const char *const NAMES[] = {"name", "size", "solid", NULL};
    luaL_checktype(L, 1, LUA_TTABLE);
    check_options(L, 1, NAMES);
    option_require(L, 1, "name");
    option_require(L, 1, "size");
    double size = option_number(L, 1, "size", 0);
    if (size <= 0) {
        raise_argument(L, 1, "option 'size' must be above 0, got %g", size);
    }
    KeelTileSet solid = {0};
    read_solid_option(L, &solid);
    const char *name = push_new_name(L);

    Runtime *runtime = runtime_of(L);
    TilemapEntry *definition = registry_add(L, &tilemap_kind);
    NamedMap *map = named_map_open(runtime, vm_of(L)->memory, name);
    if (!map) {
        registry_release(&definition->entry);
        raise_error(L, "not enough memory");
    }
    definition->size = size;
    definition->solid = solid;
    definition->is_on_trial = runtime->reload != NULL;
    named_map_define(map, definition);
    Handle *handle = lua_touserdata(L, -1);
    handle->id = definition->entry.id; // in a reload, that of the definition it replaces
    return 1;
}

/// A map of this package by its name, or of any package by `package:name`.
/// @param name string
/// @return keel.Tilemap? map nil if none is defined
static int l_tilemap_find(lua_State *L)
{
    const NamedMap *map = named_map_find(runtime_of(L), push_full_name(L, check_text(L, 1)));
    if (map && map->definition) {
        KeelHandle id = map->definition->entry.id;
        push_blank_handle(L, &tilemap_kind)->id = id;
    } else {
        lua_pushnil(L);
    }
    return 1;
}

static int open_tilemap(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"find", l_tilemap_find},
        {"new", l_tilemap_new},
        {NULL, NULL},
    };
    class_declare(L, &tilemap_class);
    luaL_newlib(L, functions);
    return 1;
}

const Module tilemap_module = {
    .name = "tilemap",
    .open = open_tilemap,
    .state_size = sizeof(Tilemaps),
    .refresh = tilemaps_end_trials,
    .destroy = tilemaps_destroy,
};
