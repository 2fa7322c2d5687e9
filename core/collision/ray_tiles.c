// Axes are swapped and mirrored so that every ray goes along +X and rises by at most one row to a
// column. A ray's direction cannot be predicted, so that is done without branches.
#include "core/collision/ray_tiles.h"

#include "core/collision/pair.h"
#include "core/collision/ray_window.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

// Windows overlap, so that rounding can leave no gap between two.
enum { WINDOW_STEP = KEEL_CHUNK_SIDE - 4 };

typedef bool (*FindHit)(const KeelRayWindow *window, KeelCell *hit);

// In cells.
typedef struct Line {
    Pair start;
    Pair slope;  // X for each Y, and Y for each X
    Pair corner; // of the first cell
    Cell first;
    Cell last;
    Cell mirror; // a cell's number is turned by `^ mirror`, and back
    Cell is_swapped;
} Line;

static inline int64_t lower(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

// As keel_axis_cell, whose edges are the products of cell and size.
static inline Pair cell_of(Pair position, double size)
{
    const Pair rounder = {0x1.8p52, 0x1.8p52}; // a sum this large has no fraction
    Pair nearest = position / size + rounder - rounder;
    return choose(nearest * size > position, nearest - 1, nearest);
}

static inline Pair within_cell(Pair point, Pair corner)
{
    return lesser(greater(point, corner), corner + 1);
}

// The ray's X where it reaches the corner's Y, and its Y where it reaches the corner's X.
static inline Pair crossings(const Line *line, Pair corner)
{
    return line->start + swapped(corner - line->start) * line->slope;
}

// A cell or a chunk as the map numbers it.
static inline KeelCell in_map(const Line *line, int64_t x, int64_t y)
{
    x ^= line->mirror[X];
    y ^= line->mirror[Y];
    int64_t swap = (x ^ y) & line->is_swapped[X];
    return (KeelCell){x ^ swap, y ^ swap};
}

// The chunks where two rows cross two columns, by [y][x].
static inline void find_chunks(const KeelChunks *chunks, KeelCell a, KeelCell b,
                               const KeelChunk *found[2][2])
{
    KeelChunkMiddle *middle = chunks->middle;
    if (middle && keel_middle_covers(a.x, a.y) && keel_middle_covers(b.x, b.y)) {
        found[0][0] = *keel_middle_place(middle, a.x, a.y);
        found[0][1] = *keel_middle_place(middle, b.x, a.y);
        found[1][0] = *keel_middle_place(middle, a.x, b.y);
        found[1][1] = *keel_middle_place(middle, b.x, b.y);
        return;
    }
    found[0][0] = keel_chunks_find(chunks, a.x, a.y);
    found[0][1] = keel_chunks_find(chunks, b.x, a.y);
    found[1][0] = keel_chunks_find(chunks, a.x, b.y);
    found[1][1] = keel_chunks_find(chunks, b.x, b.y);
}

static inline void find_words(const KeelTilemap *map, const Line *line, Cell cell,
                              KeelRayWindow *window)
{
    KeelCell place = in_map(line, keel_chunk_of(cell[X]), keel_chunk_of(cell[Y]));
    KeelCell beyond = in_map(line, keel_chunk_of(cell[X]) + 1, keel_chunk_of(cell[Y]) + 1);
    const KeelChunk *chunks[2][2];
    find_chunks(&map->chunks, place, beyond, chunks);
    int64_t is_swapped = line->is_swapped[X] & 1;
    KeelLines lines = (line->mirror[X] & KEEL_REVERSED) | is_swapped;
    window->words[0][0] = keel_tilemap_lines(map, chunks[0][0], lines);
    window->words[is_swapped][!is_swapped] = keel_tilemap_lines(map, chunks[0][1], lines);
    window->words[!is_swapped][is_swapped] = keel_tilemap_lines(map, chunks[1][0], lines);
    window->words[1][1] = keel_tilemap_lines(map, chunks[1][1], lines);
    window->words[2][0] = window->words[0][0];
    window->words[2][1] = window->words[0][0];
}

static inline int64_t with_fraction(double columns)
{
    const double one = (double)(INT64_C(1) << KEEL_WINDOW_FRACTION_BITS);
    return (int64_t)(columns * one);
}

// Looks at the 64 columns from a cell of the ray on. On a hit, the cell becomes that.
static inline bool hits_in_window(const KeelTilemap *map, const Line *line, FindHit find_hit,
                                  Pair corner, Cell *cell)
{
    KeelRayWindow window;
    find_words(map, line, *cell, &window);
    Cell left = line->last - *cell;
    window.row_mirror = line->mirror[Y] & KEEL_CHUNK_MASK;
    window.column = keel_chunk_offset((*cell)[X]);
    window.row = keel_chunk_offset((*cell)[Y]);
    window.columns = ~(~UINT64_C(1) << lower(left[X], KEEL_CHUNK_MASK));
    window.last_row = lower(left[Y], KEEL_CHUNK_SIDE);
    const Pair far = {2 * KEEL_CHUNK_SIDE, 2 * KEEL_CHUNK_SIDE};
    Pair exits = line->start - corner + swapped(corner + 1 - line->start) * line->slope;
    // A cell owns its lower edge, which in a mirror is the far one.
    int64_t leaving =
        with_fraction(lesser(greater(exits, (Pair){0x1p-48, 0}), far)[X]) + line->mirror[X];
    window.leaving = leaving | (with_fraction(far[X]) & -(int64_t)(left[Y] == 0));
    window.stride = with_fraction(lesser(line->slope, far)[X]);
    KeelCell hit;
    if (!find_hit(&window, &hit)) {
        return false;
    }
    *cell += (Cell){hit.x, hit.y};
    return true;
}

static inline int64_t kept_within(const Line *line, int axis, int64_t value)
{
    return value < line->first[axis] ? line->first[axis] : lower(value, line->last[axis]);
}

// Where the ray enters a column, or else one of its ends.
static inline Cell cell_in_column(const Line *line, int64_t x)
{
    x = kept_within(line, X, x);
    double y = crossings(line, (Pair){(double)x, 0})[Y];
    return x == line->first[X] ? line->first : (Cell){x, kept_within(line, Y, keel_round_down(y))};
}

// For a ray that is longer than the map has chunks. Tries those near it, in whatever order.
__attribute__((noinline)) static bool hits_any_chunk(const KeelTilemap *map, const Line *line,
                                                     Cell *hit)
{
    bool is_found = false;
    size_t cursor = 0;
    for (const KeelChunk *chunk; (chunk = keel_chunks_next(&map->chunks, &cursor));) {
        Cell place = line->is_swapped[X] ? (Cell){chunk->y, chunk->x} : (Cell){chunk->x, chunk->y};
        place ^= line->mirror;
        for (int64_t column = -1; column < KEEL_CHUNK_SIDE; column += WINDOW_STEP) {
            Cell cell = cell_in_column(line, place[X] * KEEL_CHUNK_SIDE + column);
            if (llabs(keel_chunk_of(cell[Y]) - place[Y]) <= 2 &&
                hits_in_window(map, line, keel_window_hit, corner_of(cell), &cell) &&
                (!is_found || cell[X] + cell[Y] < (*hit)[X] + (*hit)[Y])) {
                *hit = cell;
                is_found = true;
            }
        }
    }
    return is_found;
}

static inline bool find_solid_cell(const KeelTilemap *map, const Line *line, FindHit find_hit,
                                   Cell *cell)
{
    *cell = line->first;
    if (__builtin_expect(hits_in_window(map, line, find_hit, line->corner, cell), true)) {
        return true;
    }
    for (size_t windows = 0; line->last[X] - (*cell)[X] >= WINDOW_STEP; windows++) {
        if (windows > map->chunks.count && keel_tilemap_empty_bits(map) == 0) {
            Line copy = *line; // which lets the originals stay in registers
            Cell hit = *cell;
            bool is_hit = hits_any_chunk(map, &copy, &hit);
            *cell = hit;
            return is_hit;
        }
        *cell = cell_in_column(line, (*cell)[X] + WINDOW_STEP);
        if (hits_in_window(map, line, find_hit, corner_of(*cell), cell)) {
            return true;
        }
    }
    // Rounding may have passed by the very last cell.
    *cell = line->last;
    KeelCell last = in_map(line, line->last[X], line->last[Y]);
    return keel_tilemap_is_solid(map, last.x, last.y);
}

static inline void aim(Line *line, Pair from, Pair to, double size)
{
    Pair length = (Pair)((Cell)(to - from) & INT64_MAX);
    Cell is_steep = swapped(length) > length;
    line->is_swapped = (Cell){is_steep[X], is_steep[X]};
    from = choose(line->is_swapped, swapped(from), from);
    to = choose(line->is_swapped, swapped(to), to);
    line->mirror = to < from;
    length = choose(line->is_swapped, swapped(length), length);
    Pair first = cell_of(from, size);
    line->corner = choose(line->mirror, -1 - first, first);
    line->start = within_cell(mirrored(from / size, line->mirror), line->corner);
    line->first = __builtin_convertvector(first, Cell) ^ line->mirror;
    line->last = __builtin_convertvector(cell_of(to, size), Cell) ^ line->mirror;
    line->slope = lesser(length / swapped(length), (Pair){DBL_MAX, 1});
}

// On each axis: the later of the cell's near edge and where the ray crosses the other near edge.
static inline Pair entry_point(const Line *line, Cell cell, double size)
{
    Pair corner = corner_of(cell);
    Pair point = within_cell(crossings(line, corner), corner);
    point = mirrored(point, line->mirror) * size + 0.0; // the sum turns -0 into 0
    return choose(line->is_swapped, swapped(point), point);
}

// For ends within the map's range. Returns where the ray stops, or NaN.
static inline Pair cast(const KeelTilemap *map, Pair from, Pair to, FindHit find_hit)
{
    Line line;
    aim(&line, from, to, map->size);
    Cell cell;
    if (!find_solid_cell(map, &line, find_hit, &cell)) {
        return (Pair){NAN, NAN};
    }
    Cell is_first = cell == line.first;
    is_first &= (Cell){is_first[Y], is_first[X]};
    return choose(is_first, from, entry_point(&line, cell, map->size));
}

#ifdef KEEL_AVX512
KEEL_AVX512 __attribute__((flatten)) static Pair cast_avx512(const KeelTilemap *map, Pair from,
                                                             Pair to)
{
    return cast(map, from, to, keel_window_hit_avx512);
}

KEEL_AVX2 __attribute__((flatten)) static Pair cast_avx2(const KeelTilemap *map, Pair from, Pair to)
{
    return cast(map, from, to, keel_window_hit_avx2);
}
#endif

__attribute__((flatten, noinline)) static Pair cast_plainly(const KeelTilemap *map, Pair from,
                                                            Pair to)
{
    return cast(map, from, to, keel_window_hit);
}

// Cuts off what lies beyond `limit` on the longer axis, which also bounds the other.
__attribute__((noinline)) static Pair cast_from_afar(const KeelTilemap *map, Pair from, Pair to,
                                                     double limit)
{
    if (keel_tilemap_empty_bits(map) != 0 && fmax(fabs(from[X]), fabs(from[Y])) > limit) {
        return from;
    }
    int x = fabs(to[Y] - from[Y]) > fabs(to[X] - from[X]);
    int y = !x;
    double rise = (to[y] - from[y]) / (to[x] - from[x]);
    Pair nearer = fabs(from[x]) < fabs(to[x]) ? from : to; // it has the finer digits
    Pair ends[] = {from, to};
    for (int i = 0; i < 2; i++) {
        if (fabs(ends[i][x]) > limit) {
            ends[i][x] = copysign(limit, ends[i][x]);
            ends[i][y] = nearer[y] - nearer[x] * rise + ends[i][x] * rise;
        }
    }
    bool is_in_range = fmin(from[x], to[x]) <= limit && fmax(from[x], to[x]) >= -limit &&
                       fabs(ends[0][y]) <= 3 * limit && fabs(ends[1][y]) <= 3 * limit;
    return is_in_range ? cast_plainly(map, ends[0], ends[1]) : (Pair){NAN, NAN};
}

static inline Pair cast_anywhere(const KeelTilemap *map, Pair from, Pair to)
{
    double limit = (KEEL_TILEMAP_MAX_CELL + 2.0) * map->size;
    if (fabs(from[X]) + fabs(from[Y]) + fabs(to[X]) + fabs(to[Y]) > limit) {
        return cast_from_afar(map, from, to, limit);
    }
#ifdef KEEL_AVX512
    if (keel_has_avx512()) {
        return cast_avx512(map, from, to);
    }
    if (keel_has_avx2()) {
        return cast_avx2(map, from, to);
    }
#endif
    return cast_plainly(map, from, to);
}

bool keel_ray_stop_at_tiles(const KeelTilemap *map, KeelVec2 from, KeelVec2 *to)
{
    Pair stop = cast_anywhere(map, (Pair){from.x, from.y}, (Pair){to->x, to->y});
    if (isnan(stop[X])) {
        return false;
    }
    *to = (KeelVec2){stop[X], stop[Y]};
    return true;
}
