// A ray in cells. Axes are swapped and mirrored so that it goes along +X and rises by at most one
// row to a column. A ray's direction cannot be predicted, so that is done without branches.
// For the ray's source file alone, which is why the names are short.
#pragma once

#include "core/collision/pair.h"
#include "core/grid/grid.h"

#include <float.h>

// Each half is all ones or 0.
typedef struct Frame {
    Cell mirror; // a cell's number is turned by `^ mirror`, and back
    Cell is_swapped;
} Frame;

typedef struct Line {
    Frame frame;
    Pair start;
    Pair slope; // X for each Y, and Y for each X
    Cell first;
    Cell last;
} Line;

// A cell or a chunk as the map numbers it.
static inline KeelCell in_map(Frame frame, int64_t x, int64_t y)
{
    x ^= frame.mirror[X];
    y ^= frame.mirror[Y];
    int64_t swap = (x ^ y) & frame.is_swapped[X];
    return (KeelCell){x ^ swap, y ^ swap};
}

static inline Cell in_frame(Frame frame, Cell cell)
{
    return (Cell)swapped_if(frame.is_swapped, (Pair)cell) ^ frame.mirror;
}

// As keel_axis_cell, whose edges are the products of cell and size.
static inline Cell cell_of(Pair position, double size)
{
    Pair in_cells = position / size;
    return nearest_cell(in_cells) + (nearest_corner(in_cells) * size > position);
}

static inline Pair within_cell(Pair point, Pair corner)
{
    return lesser(greater(point, corner), corner + 1);
}

static inline Line line_between(Pair from, Pair to, double size)
{
    Line line;
    Pair length = absolute(to - from);
    Cell is_steep = swapped(length) > length;
    Cell is_swapped = {is_steep[X], is_steep[X]};
    line.frame = (Frame){(Cell)swapped_if(is_swapped, (Pair)(to < from)), is_swapped};
    line.first = in_frame(line.frame, cell_of(from, size));
    Pair start = mirrored(swapped_if(is_swapped, from / size), line.frame.mirror);
    line.start = within_cell(start, corner_of(line.first));
    length = swapped_if(is_swapped, length);
    line.slope = lesser(length / swapped(length), (Pair){DBL_MAX, 1});
    line.last = in_frame(line.frame, cell_of(to, size));
    return line;
}

// The ray's X where it reaches the corner's Y, and its Y where it reaches the corner's X.
static inline Pair crossings(const Line *line, Pair corner)
{
    return line->start + swapped(corner - line->start) * line->slope;
}

static inline int64_t kept_within(const Line *line, int axis, int64_t value)
{
    value = value < line->last[axis] ? value : line->last[axis];
    return value > line->first[axis] ? value : line->first[axis];
}

// Where the ray enters a column, or else one of its ends.
static inline Cell cell_in_column(const Line *line, int64_t x)
{
    x = kept_within(line, X, x);
    double y = crossings(line, (Pair){(double)x, 0})[Y];
    return x == line->first[X] ? line->first : (Cell){x, kept_within(line, Y, keel_round_down(y))};
}

// In the world. On each axis: the later of the cell's near edge and where the ray crosses the
// other near edge.
static inline Pair entry_point(const Line *line, Cell cell, double size)
{
    Pair corner = corner_of(cell);
    Pair point = within_cell(crossings(line, corner), corner);
    point = mirrored(point, line->frame.mirror) * size + 0.0; // the sum turns -0 into 0
    return swapped_if(line->frame.is_swapped, point);
}
