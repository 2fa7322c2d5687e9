#include "core/grid/axis.h"

#include <math.h>

static const int64_t LAST_COUNTABLE = INT64_C(1) << 53;

// A cell's number as the sum of two doubles. `rest` is 0 unless it is far.
typedef struct Index {
    double rounded;
    double rest;
    bool is_far;
} Index;

bool keel_axis_add(int64_t a, int64_t b, int64_t *sum)
{
    if (b > 0 ? a > INT64_MAX - b : a < INT64_MIN - b) {
        return false;
    }
    *sum = a + b;
    return true;
}

bool keel_axis_subtract(int64_t a, int64_t b, int64_t *difference)
{
    if (b > 0 ? a < INT64_MIN + b : a > INT64_MAX + b) {
        return false;
    }
    *difference = a - b;
    return true;
}

static Index index_of(int64_t cell, int64_t shift)
{
    if (keel_axis_add(cell, shift, &cell)) {
        shift = 0;
    }
    double rounded = (double)cell;
    if (cell >= -LAST_COUNTABLE && cell <= LAST_COUNTABLE) {
        return (Index){.rounded = rounded};
    }
    // Without its low 11 bits, any 64-bit integer is a double.
    int64_t low = cell % 2048;
    double rest = ((double)(cell - low) - rounded) + (double)(low + shift);
    return (Index){rounded, rest, .is_far = true};
}

// How far the cell's lower edge lies above a position. The sign is exact: whenever the two terms
// come close to cancelling, the inner one is small enough to need no rounding.
static double edge_above(Index index, double size, double position)
{
    if (index.is_far) {
        return fma(index.rest, size, fma(index.rounded, size, -position));
    }
    return index.rounded * size - position;
}

bool keel_axis_cell(double position, double size, int64_t *cell)
{
    double quotient = floor(position / size);
    if (fabs(quotient) > 0x1p63) {
        return false;
    }
    int64_t guess = quotient == 0x1p63 ? INT64_MAX : (int64_t)quotient;
    Index index = index_of(guess, 0);
    // Rounding put the guess a cell off at most, or, far out, up to a thousand.
    int64_t shift = index.is_far ? (int64_t)(-edge_above(index, size, position) / size) : 0;
    while (edge_above(index_of(guess, shift), size, position) > 0) {
        shift--;
    }
    while (edge_above(index_of(guess, shift + 1), size, position) <= 0) {
        shift++;
    }
    return keel_axis_add(guess, shift, cell);
}

double keel_axis_edge(int64_t cell, int32_t shift, double size)
{
    Index index = index_of(cell, shift);
    double edge = index.rounded * size;
    if (!index.is_far || isinf(edge)) {
        return edge;
    }
    while (edge_above(index, size, edge) <= 0) {
        edge = nextafter(edge, -INFINITY);
    }
    while (edge_above(index, size, edge) > 0) {
        edge = nextafter(edge, INFINITY);
    }
    return edge;
}

double keel_axis_gap(double position, int64_t cell, int32_t shift, double size)
{
    double before = edge_above(index_of(cell, shift), size, position);
    if (before >= 0) {
        return before;
    }
    double after = -edge_above(index_of(cell, (int64_t)shift + 1), size, position);
    return after > 0 ? after : 0;
}
