// One axis of a grid: where its edges lie, and which cell holds a position.
//
// The lower edge of a cell is `cell * size` as doubles compute it, so that ten cells of 0.1 end at
// 1. Past 2^53 doubles can no longer count cells, and there the edge is the exact product.
// All else is derived from the edges, which is why no two rules of the grid can disagree.
//
// Every position is finite, and every size is finite and above 0.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// False, with `sum` untouched, if the result does not fit 64 bits.
bool keel_axis_add(int64_t a, int64_t b, int64_t *sum);
bool keel_axis_subtract(int64_t a, int64_t b, int64_t *difference);

// False if the cell lies outside 64 bits.
bool keel_axis_cell(double position, double size, int64_t *cell);

// These two speak of the cell `cell + shift`, which may lie outside 64 bits.

// The first double that is not below the cell.
double keel_axis_edge(int64_t cell, int32_t shift, double size);

// The distance from a position to the cell: 0 inside it and on both its edges.
double keel_axis_gap(double position, int64_t cell, int32_t shift, double size);
