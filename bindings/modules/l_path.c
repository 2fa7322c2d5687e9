#include "bindings/modules/l_path.h"

#include "bindings/modules/l_grid.h"
#include "bindings/tiles/tilemaps.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/options.h"
#include "bindings/world/actors.h"

/// @class keel.PathOptions
/// @field diagonal? boolean allow diagonal steps, which cost the square root of 2 and cut no corner
/// @field max_cells? integer cells the search may visit: 262,144 by default, 1,000,000 at most

static KeelPathRequest check_request(lua_State *L)
{
    static const char *const NAMES[] = {"diagonal", "max_cells", NULL};
    KeelPathRequest request;
    request.start = check_tile_cell(L, 2);
    request.goal = check_tile_cell(L, 4);
    check_options(L, 6, NAMES);
    request.is_diagonal = option_boolean(L, 6, "diagonal", false);
    request.max_cells = option_integer(L, 6, "max_cells", KEEL_PATH_DEFAULT_CELLS);
    return request;
}

/// A shortest path over cells that are not solid, with both ends, and the same on every run.
/// @method keel.Tilemap:path
/// @param ax integer the start's cell
/// @param ay integer
/// @param bx integer the goal's cell
/// @param by integer
/// @param options? keel.PathOptions
/// @return keel.Cell[]? cells, string? message
int l_tilemap_path(lua_State *L)
{
    (void)check_tilemap(L, 1);
    KeelPathRequest request = check_request(L);
    KeelBuffer *scratch = push_scratch(L);
    const KeelTilemap *map = check_tilemap(L, 1);
    Runtime *runtime = runtime_of(L);

    // All packages share the finder, so the runtime's account holds it.
    KeelPathFinder *finder = &tilemaps_of(runtime)->path_finder;
    KeelCells cells;
    KeelError error;
    KeelStatus status = keel_path_find(runtime->memory, finder, map, request, &cells, &error);
    if (status == KEEL_NOT_FOUND) {
        return push_failure(L, error.message);
    }
    check_result(L, status, &error);
    keel_path_log_add(&runtime->world->path_log, cells.items, cells.count, map->size);
    return push_owned_cells(L, scratch, cells);
}
