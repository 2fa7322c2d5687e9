// Square cells on X and Y, with 64-bit coordinates. docs/grid.md has the rules.
// A call that returns a status checks its arguments. The others need finite positions, and a
// finite size above 0. KEEL_OUT_OF_RANGE means that a result lies outside 64 bits.
#pragma once

#include "core/base/status.h"
#include "core/base/vector.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct KeelCell {
    int64_t x;
    int64_t y;
} KeelCell;

typedef enum KeelNeighbors {
    KEEL_FOUR_NEIGHBORS = 4,
    KEEL_EIGHT_NEIGHBORS = 8,
} KeelNeighbors;

// The cell whose `min` is not above the position, and whose `max` is.
KeelStatus keel_grid_cell(KeelVec2 position, double size, KeelCell *cell);

KeelVec2 keel_grid_cell_min(KeelCell cell, double size);
KeelVec2 keel_grid_cell_max(KeelCell cell, double size);
KeelVec2 keel_grid_cell_center(KeelCell cell, double size);

// How far from a cell's centre a point may be that is within `radius` of some part of the cell.
double keel_grid_cull_distance(double size, double radius);

double keel_grid_distance_squared_to_cell(KeelVec2 position, KeelCell cell, double size);

// In cells. Stops at INT64_MAX.
int64_t keel_grid_cell_distance_squared(KeelCell a, KeelCell b);

// False, with `sum` untouched, if it lies outside 64 bits.
bool keel_grid_add(KeelCell cell, KeelCell offset, KeelCell *sum);

// Writes `count` cells, by y and then x.
KeelStatus keel_grid_neighbors(KeelCell cell, KeelNeighbors count, KeelCell *neighbors);

// Worlds are generated from these three, so their results may never change.
uint64_t keel_grid_mix(uint64_t bits);
uint64_t keel_grid_hash_cell(KeelCell cell, uint64_t seed);
double keel_grid_random(KeelCell cell, uint64_t seed);

// The lowest cell of a window that is `cells` wide.
KeelStatus keel_grid_window_min(KeelCell center, int64_t cells, KeelCell *min);

// The move that puts the window around `center`, or none while it is within `slack` cells of that.
KeelStatus keel_grid_window_move(KeelCell min, KeelCell center, int64_t cells, int64_t slack,
                                 KeelCell *move);
