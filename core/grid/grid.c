#include "core/grid/grid.h"

#include "core/grid/axis.h"

#include <math.h>
#include <string.h>

KeelStatus keel_grid_cell(KeelVec2 position, double size, KeelCell *cell)
{
    if (!isfinite(position.x) || !isfinite(position.y) || !isfinite(size) || size <= 0) {
        return KEEL_INVALID;
    }
    KeelCell found;
    if (!keel_axis_cell(position.x, size, &found.x) ||
        !keel_axis_cell(position.y, size, &found.y)) {
        return KEEL_OUT_OF_RANGE;
    }
    *cell = found;
    return KEEL_OK;
}

KeelVec2 keel_grid_cell_min(KeelCell cell, double size)
{
    return (KeelVec2){keel_axis_edge(cell.x, 0, size), keel_axis_edge(cell.y, 0, size)};
}

KeelVec2 keel_grid_cell_max(KeelCell cell, double size)
{
    return (KeelVec2){keel_axis_edge(cell.x, 1, size), keel_axis_edge(cell.y, 1, size)};
}

// Far out, rounding alone would carry it past an edge.
static double middle(int64_t cell, double size)
{
    double position = ((double)cell + 0.5) * size;
    return fmin(fmax(position, keel_axis_edge(cell, 0, size)), keel_axis_edge(cell, 1, size));
}

KeelVec2 keel_grid_cell_center(KeelCell cell, double size)
{
    return (KeelVec2){middle(cell.x, size), middle(cell.y, size)};
}

double keel_grid_cull_distance(double size, double radius)
{
    return radius + size * sqrt(0.5);
}

double keel_grid_distance_squared_to_cell(KeelVec2 position, KeelCell cell, double size)
{
    double x = keel_axis_gap(position.x, cell.x, 0, size);
    double y = keel_axis_gap(position.y, cell.y, 0, size);
    return x * x + y * y;
}

static uint64_t cells_between(int64_t a, int64_t b)
{
    return a > b ? (uint64_t)a - (uint64_t)b : (uint64_t)b - (uint64_t)a;
}

int64_t keel_grid_cell_distance_squared(KeelCell a, KeelCell b)
{
    const uint64_t largest_root = 3037000499; // of INT64_MAX
    uint64_t x = cells_between(a.x, b.x);
    uint64_t y = cells_between(a.y, b.y);
    if (x > largest_root || y > largest_root) {
        return INT64_MAX;
    }
    uint64_t sum = x * x + y * y;
    return sum > INT64_MAX ? INT64_MAX : (int64_t)sum;
}

bool keel_grid_add(KeelCell cell, KeelCell offset, KeelCell *sum)
{
    if (!keel_axis_add(cell.x, offset.x, &cell.x) || !keel_axis_add(cell.y, offset.y, &cell.y)) {
        return false;
    }
    *sum = cell;
    return true;
}

KeelStatus keel_grid_neighbors(KeelCell cell, KeelNeighbors count, KeelCell *neighbors)
{
    static const KeelCell four[] = {{0, -1}, {-1, 0}, {1, 0}, {0, 1}};
    static const KeelCell eight[] = {{-1, -1}, {0, -1}, {1, -1}, {-1, 0},
                                     {1, 0},   {-1, 1}, {0, 1},  {1, 1}};
    if (count != KEEL_FOUR_NEIGHBORS && count != KEEL_EIGHT_NEIGHBORS) {
        return KEEL_INVALID;
    }
    const KeelCell *offsets = count == KEEL_FOUR_NEIGHBORS ? four : eight;
    KeelCell found[KEEL_EIGHT_NEIGHBORS];
    for (size_t i = 0; i < count; i++) {
        if (!keel_grid_add(cell, offsets[i], &found[i])) {
            return KEEL_OUT_OF_RANGE;
        }
    }
    memcpy(neighbors, found, count * sizeof *found);
    return KEEL_OK;
}

// One step of SplitMix64.
uint64_t keel_grid_mix(uint64_t bits)
{
    bits += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

uint64_t keel_grid_hash_cell(KeelCell cell, uint64_t seed)
{
    uint64_t column = keel_grid_mix(keel_grid_mix(seed) ^ (uint64_t)cell.x);
    return keel_grid_mix(column ^ (uint64_t)cell.y);
}

double keel_grid_random(KeelCell cell, uint64_t seed)
{
    return (double)(keel_grid_hash_cell(cell, seed) >> 11) * 0x1p-53;
}

KeelStatus keel_grid_window_min(KeelCell center, int64_t cells, KeelCell *min)
{
    if (cells < 1) {
        return KEEL_INVALID;
    }
    KeelCell back = {-(cells / 2), -(cells / 2)};
    return keel_grid_add(center, back, min) ? KEEL_OK : KEEL_OUT_OF_RANGE;
}

KeelStatus keel_grid_window_move(KeelCell min, KeelCell center, int64_t cells, int64_t slack,
                                 KeelCell *move)
{
    if (cells < 1 || slack < 0) {
        return KEEL_INVALID;
    }
    KeelCell own;
    if (!keel_grid_add(min, (KeelCell){cells / 2, cells / 2}, &own)) {
        return KEEL_OUT_OF_RANGE;
    }
    if (cells_between(own.x, center.x) <= (uint64_t)slack &&
        cells_between(own.y, center.y) <= (uint64_t)slack) {
        *move = (KeelCell){0};
        return KEEL_OK;
    }
    KeelCell offset;
    if (!keel_axis_subtract(center.x, own.x, &offset.x) ||
        !keel_axis_subtract(center.y, own.y, &offset.y) || !keel_grid_add(min, offset, &min)) {
        return KEEL_OUT_OF_RANGE;
    }
    *move = offset;
    return KEEL_OK;
}
