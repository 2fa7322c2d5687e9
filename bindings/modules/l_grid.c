/// Square cells on X and Y, with 64-bit integer coordinates.
/// @module grid
#include "bindings/modules/l_grid.h"
#include "bindings/modules/l_streamer.h"
#include "bindings/modules/modules.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/interrupt.h"
#include "bindings/vm/scratch.h"
#include "core/grid/disk.h"

#include <inttypes.h>
#include <math.h>

/// @class keel.Cell
/// @field x integer
/// @field y integer

// Two arguments, cx and cy.
static KeelCell check_cell(lua_State *L, int argument)
{
    int64_t x = check_integer(L, argument);
    return (KeelCell){x, check_integer(L, argument + 1)};
}

static int64_t check_at_least(lua_State *L, int argument, int64_t least)
{
    int64_t count = check_integer(L, argument);
    if (count < least) {
        raise_argument(L, argument, "must be at least %" PRId64 ", got %" PRId64, least, count);
    }
    return count;
}

static uint64_t check_seed(lua_State *L, int argument)
{
    return lua_isnoneornil(L, argument) ? 0 : (uint64_t)check_integer(L, argument);
}

static int push_cell(lua_State *L, KeelCell cell)
{
    lua_pushinteger(L, cell.x);
    lua_pushinteger(L, cell.y);
    return 2;
}

static int push_position(lua_State *L, KeelVec2 position)
{
    lua_pushnumber(L, position.x);
    lua_pushnumber(L, position.y);
    return 2;
}

static int push_cells(lua_State *L, const KeelCell *cells, size_t count)
{
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        interrupt_poll(L);
        lua_createtable(L, 0, 2);
        push_cell(L, cells[i]);
        lua_setfield(L, -3, "y");
        lua_setfield(L, -2, "x");
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

int push_owned_cells(lua_State *L, KeelBuffer *scratch, KeelCells cells)
{
    scratch->bytes = (char *)cells.items;
    return push_cells(L, cells.items, cells.count);
}

/// The cell that holds a position. A cell owns its lower edges.
/// @param x number
/// @param y number
/// @param size number side of a cell, above 0
/// @return integer cx, integer cy
static int l_grid_cell(lua_State *L)
{
    KeelVec2 position = check_vec2(L, 1);
    double size = check_positive(L, 3);
    KeelCell cell;
    check_grid_status(L, keel_grid_cell(position, size, &cell));
    return push_cell(L, cell);
}

/// The lowest corner of a cell.
/// @param cx integer
/// @param cy integer
/// @param size number side of a cell, above 0
/// @return number x, number y
static int l_grid_cell_min(lua_State *L)
{
    KeelCell cell = check_cell(L, 1);
    return push_position(L, keel_grid_cell_min(cell, check_positive(L, 3)));
}

/// The middle of a cell.
/// @param cx integer
/// @param cy integer
/// @param size number side of a cell, above 0
/// @return number x, number y
static int l_grid_cell_center(lua_State *L)
{
    KeelCell cell = check_cell(L, 1);
    return push_position(L, keel_grid_cell_center(cell, check_positive(L, 3)));
}

/// The edges of a cell. The upper ones belong to its neighbours.
/// @param cx integer
/// @param cy integer
/// @param size number side of a cell, above 0
/// @return number min_x, number min_y, number max_x, number max_y
static int l_grid_cell_bounds(lua_State *L)
{
    KeelCell cell = check_cell(L, 1);
    double size = check_positive(L, 3);
    push_position(L, keel_grid_cell_min(cell, size));
    push_position(L, keel_grid_cell_max(cell, size));
    return 4;
}

/// The radius plus half a cell's diagonal: whatever is within the radius of any part of a cell is
/// within this distance of its centre.
/// @param size number side of a cell, above 0
/// @param radius number
/// @return number distance
static int l_grid_cull_distance(lua_State *L)
{
    double size = check_positive(L, 1);
    lua_pushnumber(L, keel_grid_cull_distance(size, check_non_negative(L, 2)));
    return 1;
}

/// The squared distance from a position to the nearest point of a cell; 0 inside it.
/// @param x number
/// @param y number
/// @param cx integer
/// @param cy integer
/// @param size number side of a cell, above 0
/// @return number distance_squared
static int l_grid_distance_squared_to_cell(lua_State *L)
{
    KeelVec2 position = check_vec2(L, 1);
    KeelCell cell = check_cell(L, 3);
    lua_pushnumber(L, keel_grid_distance_squared_to_cell(position, cell, check_positive(L, 5)));
    return 1;
}

/// The cells that touch a circle: the position's own first, then by distance, y and x. The cost
/// follows `max_cells`, whatever the radius. Raises for a list of more than 4 million cells.
/// @param x number
/// @param y number
/// @param radius number in world units; `math.huge` leaves the choice to `max_cells`
/// @param size number side of a cell, above 0
/// @param max_cells? integer keep only this many of the nearest
/// @return keel.Cell[] cells
static int l_grid_cells_in_radius(lua_State *L)
{
    KeelVec2 position = check_vec2(L, 1);
    bool is_unbounded = lua_type(L, 3) == LUA_TNUMBER && lua_tonumber(L, 3) == INFINITY;
    double radius = is_unbounded ? INFINITY : check_non_negative(L, 3);
    double size = check_positive(L, 4);
    size_t max_cells = lua_isnoneornil(L, 5) ? SIZE_MAX : (size_t)check_at_least(L, 5, 0);
    KeelBuffer *scratch = push_scratch(L);
    KeelCells cells;
    check_grid_status(
        L, keel_grid_cells_in_radius(scratch->memory, position, radius, size, max_cells, &cells));
    return push_owned_cells(L, scratch, cells);
}

/// The cells with `dx^2 + dy^2 <= radius^2`: the centre first, then by distance, y and x. Raises
/// for a list of more than 4 million cells.
/// @param cx integer
/// @param cy integer
/// @param radius number in cells
/// @return keel.Cell[] cells
static int l_grid_cells_in_disk(lua_State *L)
{
    KeelCell center = check_cell(L, 1);
    double radius = check_non_negative(L, 3);
    KeelBuffer *scratch = push_scratch(L);
    KeelCells cells;
    check_grid_status(L, keel_grid_cells_in_disk(scratch->memory, center, radius, &cells));
    return push_owned_cells(L, scratch, cells);
}

/// The cells that share an edge with a cell, or an edge or a corner, by y and then x.
/// @param cx integer
/// @param cy integer
/// @param count 4|8
/// @return keel.Cell[] cells
static int l_grid_neighbors(lua_State *L)
{
    KeelCell cell = check_cell(L, 1);
    int64_t count = check_integer(L, 3);
    if (count != KEEL_FOUR_NEIGHBORS && count != KEEL_EIGHT_NEIGHBORS) {
        raise_argument(L, 3, "must be 4 or 8, got %" PRId64, count);
    }
    KeelCell neighbors[KEEL_EIGHT_NEIGHBORS];
    check_grid_status(L, keel_grid_neighbors(cell, (KeelNeighbors)count, neighbors));
    return push_cells(L, neighbors, (size_t)count);
}

/// The squared distance between two cells, in cells. It stops at `math.maxinteger`.
/// @param ax integer
/// @param ay integer
/// @param bx integer
/// @param by integer
/// @return integer distance_squared
static int l_grid_cell_distance_squared(lua_State *L)
{
    KeelCell first = check_cell(L, 1);
    lua_pushinteger(L, keel_grid_cell_distance_squared(first, check_cell(L, 3)));
    return 1;
}

/// Scrambles 64 bits, the same way on every machine and in every release.
/// @param n integer
/// @return integer bits
static int l_grid_mix(lua_State *L)
{
    lua_pushinteger(L, (lua_Integer)keel_grid_mix((uint64_t)check_integer(L, 1)));
    return 1;
}

/// 64 bits for a cell, the same on every machine and in every release. It may be negative.
/// @param cx integer
/// @param cy integer
/// @param seed? integer 0 by default
/// @return integer hash
static int l_grid_hash_cell(lua_State *L)
{
    KeelCell cell = check_cell(L, 1);
    lua_pushinteger(L, (lua_Integer)keel_grid_hash_cell(cell, check_seed(L, 3)));
    return 1;
}

/// A float in [0, 1) for a cell, made from its hash.
/// @param cx integer
/// @param cy integer
/// @param seed? integer 0 by default
/// @return number fraction
static int l_grid_random(lua_State *L)
{
    KeelCell cell = check_cell(L, 1);
    lua_pushnumber(L, keel_grid_random(cell, check_seed(L, 3)));
    return 1;
}

/// The lowest cell of a square window around a cell: the centre minus `cells // 2`.
/// @param cx integer
/// @param cy integer
/// @param cells integer the window's width, at least 1
/// @return integer min_x, integer min_y
static int l_grid_window_min(lua_State *L)
{
    KeelCell center = check_cell(L, 1);
    KeelCell min;
    check_grid_status(L, keel_grid_window_min(center, check_at_least(L, 3, 1), &min));
    return push_cell(L, min);
}

/// How far to move a window so that it follows a cell: `0, 0` while the cell is within `slack`
/// cells of the window's centre on both axes, else the move that makes it the centre.
/// @param min_x integer the window's lowest cell
/// @param min_y integer
/// @param cx integer
/// @param cy integer
/// @param cells integer the window's width, at least 1
/// @param slack integer
/// @return integer dx, integer dy
static int l_grid_window_move(lua_State *L)
{
    KeelCell min = check_cell(L, 1);
    KeelCell center = check_cell(L, 3);
    int64_t cells = check_at_least(L, 5, 1);
    int64_t slack = check_at_least(L, 6, 0);
    KeelCell move;
    check_grid_status(L, keel_grid_window_move(min, center, cells, slack, &move));
    return push_cell(L, move);
}

static int open_grid(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"cell", l_grid_cell},
        {"cell_bounds", l_grid_cell_bounds},
        {"cell_center", l_grid_cell_center},
        {"cell_distance_squared", l_grid_cell_distance_squared},
        {"cell_min", l_grid_cell_min},
        {"cells_in_disk", l_grid_cells_in_disk},
        {"cells_in_radius", l_grid_cells_in_radius},
        {"cull_distance", l_grid_cull_distance},
        {"distance_squared_to_cell", l_grid_distance_squared_to_cell},
        {"hash_cell", l_grid_hash_cell},
        {"mix", l_grid_mix},
        {"neighbors", l_grid_neighbors},
        {"random", l_grid_random},
        {"streamer", l_grid_streamer},
        {"window_min", l_grid_window_min},
        {"window_move", l_grid_window_move},
        {NULL, NULL},
    };
    class_declare(L, &streamer_class);
    luaL_newlib(L, functions);
    return 1;
}

const Module grid_module = {.name = "grid", .open = open_grid};
