// A steep ray has its axes swapped, and reads the chunks' columns for their rows. So here a ray
// always goes further on X than on Y, and crosses each row in a run of cells that one mask tests.
// A run starts in the column where the last one ended, which leaves no gap at a corner.
#include "core/collision/ray_tiles.h"

#include <float.h>
#include <math.h>

// In cells.
typedef struct Line {
    KeelVec2 start;
    double rise; // Y for each X
    double run;  // X for each Y
    KeelCell first;
    KeelCell last;
    KeelCell step; // 1 or -1 on each axis
    bool is_swapped;
} Line;

typedef struct Span {
    int64_t low;
    int64_t high;
} Span;

static inline double clamp(double value, double low, double high)
{
    value = value > low ? value : low;
    return value < high ? value : high;
}

// Baseline x86-64 has no instruction for floor().
static inline int64_t round_down(double value)
{
    int64_t whole = (int64_t)value;
    return whole - (value < (double)whole);
}

static inline Span span_between(int64_t a, int64_t b)
{
    return (Span){a < b ? a : b, a < b ? b : a};
}

static inline Span span_common(Span a, Span b)
{
    return (Span){a.low > b.low ? a.low : b.low, a.high < b.high ? a.high : b.high};
}

static inline Span span_of_chunk(int64_t chunk)
{
    return (Span){chunk * KEEL_CHUNK_SIDE, chunk * KEEL_CHUNK_SIDE + KEEL_CHUNK_MASK};
}

static inline KeelVec2 swap_if(bool is_swapped, KeelVec2 point)
{
    return (KeelVec2){is_swapped ? point.y : point.x, is_swapped ? point.x : point.y};
}

// The quotient, moved into the cell that keel_axis_cell gives where rounding left it outside.
static inline double in_cells(double position, double size)
{
    double quotient = position / size;
    double cell = (double)round_down(quotient);
    if (cell * size > position) {
        return nextafter(cell, -INFINITY);
    }
    return (cell + 1) * size <= position ? cell + 1 : quotient;
}

// The edge by which a ray enters a cell.
static inline double near_edge(int64_t cell, int64_t step)
{
    return (double)(cell + (step < 0));
}

static inline double x_entering(const Line *line, int64_t row)
{
    return line->start.x + (near_edge(row, line->step.y) - line->start.y) * line->run;
}

static inline double y_at(const Line *line, double x)
{
    return line->start.y + (x - line->start.x) * line->rise;
}

// The column, kept within `columns`, in which the ray enters a row. Past the last row, its end.
static inline int64_t column_entering(const Line *line, int64_t row, Span columns)
{
    double x = x_entering(line, row);
    if (row == line->first.y) {
        x = (double)line->first.x;
    } else if (row == line->last.y + line->step.y) {
        x = (double)line->last.x;
    }
    return round_down(clamp(x, (double)columns.low, (double)columns.high));
}

// The rows that the ray may cross within these columns, with one to spare for rounding.
static inline Span rows_near(const Line *line, Span columns)
{
    Span rows = span_between(round_down(y_at(line, (double)columns.low)),
                             round_down(y_at(line, (double)columns.high + 1)));
    return span_common((Span){rows.low - 1, rows.high + 1},
                       span_between(line->first.y, line->last.y));
}

// The bits from `low` to `high`, of which either may lie just outside the word.
static inline uint64_t bits_of(Span span)
{
    uint64_t from_low = UINT64_MAX << (span.low < 0 ? 0 : span.low & KEEL_CHUNK_MASK);
    uint64_t to_high =
        UINT64_MAX >> (span.high > KEEL_CHUNK_MASK ? 0 : ~span.high & KEEL_CHUNK_MASK);
    return span.high < 0 || span.low > KEEL_CHUNK_MASK ? 0 : from_low & to_high;
}

// Finds the ray's first solid cell in the chunk at `place`. A NULL chunk is solid throughout.
static bool scan_chunk(const Line *line, const KeelChunk *chunk, KeelCell place, KeelCell *hit)
{
    Span own = span_of_chunk(place.x);
    Span rows = span_common(rows_near(line, own), span_of_chunk(place.y));
    Span columns =
        span_common((Span){own.low - 1, own.high + 1}, span_between(line->first.x, line->last.x));
    if (columns.low > columns.high) {
        return false;
    }
    const uint64_t *words = NULL;
    if (chunk) {
        words = line->is_swapped ? chunk->solid_columns : chunk->solid_rows;
    }
    int64_t row = line->step.y > 0 ? rows.low : rows.high;
    int64_t entry = column_entering(line, row, columns) - own.low;
    for (int64_t left = rows.high - rows.low; left >= 0; left--, row += line->step.y) {
        int64_t exit = column_entering(line, row + line->step.y, columns) - own.low;
        uint64_t solid = words ? words[keel_chunk_offset(row)] : UINT64_MAX;
        solid &= bits_of(span_between(entry, exit));
        if (solid != 0) {
            int bit = line->step.x > 0 ? __builtin_ctzll(solid) : 63 - __builtin_clzll(solid);
            *hit = (KeelCell){own.low + bit, row};
            return true;
        }
        entry = exit;
    }
    return false;
}

// Tries every chunk of the map, in whatever order they come.
static bool scan_all_chunks(const KeelTilemap *map, const Line *line, KeelCell *hit)
{
    bool is_found = false;
    size_t cursor = 0;
    for (const KeelChunk *chunk; (chunk = keel_chunks_next(&map->chunks, &cursor));) {
        KeelCell place = {chunk->x, chunk->y};
        KeelCell cell;
        if (scan_chunk(line, chunk, line->is_swapped ? (KeelCell){place.y, place.x} : place,
                       &cell) &&
            (!is_found ||
             (cell.x - hit->x) * line->step.x + (cell.y - hit->y) * line->step.y < 0)) {
            *hit = cell;
            is_found = true;
        }
    }
    return is_found;
}

// Follows the ray from chunk to chunk, until it has met more gaps than the map has chunks.
static bool find_solid_cell(const KeelTilemap *map, const Line *line, KeelCell *hit)
{
    Span columns = span_between(line->first.x, line->last.x);
    size_t gaps = 0;
    KeelCell place = {keel_chunk_of(line->first.x), keel_chunk_of(line->first.y)};
    for (;;) {
        const KeelChunk *chunk = keel_tilemap_chunk(map, line->is_swapped ? place.y : place.x,
                                                    line->is_swapped ? place.x : place.y);
        if (chunk || keel_tilemap_empty_bits(map) != 0) {
            if (scan_chunk(line, chunk, place, hit)) {
                return true;
            }
        } else if (++gaps > map->chunks.count) {
            return scan_all_chunks(map, line, hit);
        }
        bool is_last_band = place.y == keel_chunk_of(line->last.y);
        Span band = span_of_chunk(place.y + line->step.y);
        int64_t next_row = line->step.y > 0 ? band.low : band.high;
        int64_t exit = is_last_band ? line->last.x : column_entering(line, next_row, columns);
        if (place.x != keel_chunk_of(exit)) {
            place.x += line->step.x;
        } else if (is_last_band) {
            return false;
        } else {
            place.y += line->step.y;
        }
    }
}

// Cuts off what lies beyond `limit` on X, which also bounds Y. False if the rest is out of range.
static bool clip(KeelVec2 *from, KeelVec2 *to, double limit)
{
    if (fabs(from->x) > limit || fabs(to->x) > limit) {
        if (fmin(from->x, to->x) > limit || fmax(from->x, to->x) < -limit) {
            return false;
        }
        double rise = (to->y - from->y) / (to->x - from->x);
        KeelVec2 nearer = fabs(from->x) < fabs(to->x) ? *from : *to; // it has the finer digits
        double y_at_zero = nearer.y - nearer.x * rise;
        KeelVec2 *ends[] = {from, to};
        for (int i = 0; i < 2; i++) {
            if (fabs(ends[i]->x) > limit) {
                ends[i]->x = copysign(limit, ends[i]->x);
                ends[i]->y = y_at_zero + ends[i]->x * rise;
            }
        }
    }
    return fabs(from->y) <= 3 * limit && fabs(to->y) <= 3 * limit;
}

static Line line_between(KeelVec2 from, KeelVec2 to, double size, bool is_swapped)
{
    KeelVec2 start = {in_cells(from.x, size), in_cells(from.y, size)};
    KeelVec2 end = {in_cells(to.x, size), in_cells(to.y, size)};
    KeelVec2 way = {to.x - from.x, to.y - from.y};
    return (Line){
        .start = start,
        .rise = way.x == 0 ? 0 : clamp(way.y / way.x, -1, 1),
        .run = way.y == 0 ? 0 : clamp(way.x / way.y, -DBL_MAX, DBL_MAX),
        .first = {round_down(start.x), round_down(start.y)},
        .last = {round_down(end.x), round_down(end.y)},
        .step = {way.x < 0 ? -1 : 1, way.y < 0 ? -1 : 1},
        .is_swapped = is_swapped,
    };
}

// Where the ray enters a cell other than its first: by whichever near edge it crosses later.
static KeelVec2 entry_point(const Line *line, KeelCell cell, double size)
{
    double x = near_edge(cell.x, line->step.x);
    double y = near_edge(cell.y, line->step.y);
    double x_of_row = x_entering(line, cell.y);
    if (cell.y != line->first.y && (x_of_row - x) * (double)line->step.x >= 0) {
        x = clamp(x_of_row, (double)cell.x, (double)cell.x + 1);
    } else {
        y = clamp(y_at(line, x), (double)cell.y, (double)cell.y + 1);
    }
    return (KeelVec2){x * size, y * size};
}

bool keel_ray_stop_at_tiles(const KeelTilemap *map, KeelVec2 from, KeelVec2 *to)
{
    double limit = (KEEL_TILEMAP_MAX_CELL + 2.0) * map->size;
    if (keel_tilemap_empty_bits(map) != 0 && (fabs(from.x) > limit || fabs(from.y) > limit)) {
        *to = from;
        return true;
    }
    bool is_steep = fabs(to->y - from.y) > fabs(to->x - from.x);
    KeelVec2 start = swap_if(is_steep, from);
    KeelVec2 end = swap_if(is_steep, *to);
    if (!clip(&start, &end, limit)) {
        return false;
    }
    Line line = line_between(start, end, map->size, is_steep);
    KeelCell cell;
    if (!find_solid_cell(map, &line, &cell)) {
        return false;
    }
    bool is_first = cell.x == line.first.x && cell.y == line.first.y;
    *to = is_first ? from : swap_if(is_steep, entry_point(&line, cell, map->size));
    return true;
}
