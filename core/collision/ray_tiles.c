#include "core/collision/ray_tiles.h"

#include "core/collision/ray_line.h"
#include "core/collision/ray_window.h"

#include <math.h>
#include <stdlib.h>

// Windows overlap, so that rounding can leave no gap between two.
enum { WINDOW_STEP = KEEL_CHUNK_SIDE - 4 };

static const Pair NOWHERE = {NAN, NAN};

// Each set of vector instructions has its own of these two.
typedef bool (*FindHit)(const KeelRayWindow *window, KeelCell *hit);
typedef Pair (*CastRest)(const KeelTilemap *map, Pair from, Pair to, int64_t columns_seen);

// A window's two by two chunks, by [y][x], and a row that it may read but makes no use of.
typedef const KeelChunk *ChunkTable[3 * 2];

static inline void open_on_table(const KeelTilemap *map, Frame frame, Cell cell, ChunkTable table,
                                 KeelRayWindow *window)
{
    for (int i = 0; i < 4; i++) {
        KeelCell place =
            in_map(frame, keel_chunk_of(cell[X]) + i % 2, keel_chunk_of(cell[Y]) + i / 2);
        table[i] = keel_tilemap_chunk(map, place.x, place.y);
    }
    table[4] = table[0];
    table[5] = table[0];
    window->chunks = table;
    window->chunk_step_x = 1;
    window->chunk_step_y = 2;
}

// Lets a window that starts at this cell of the map read its chunks from the middle, if it can.
static inline bool open_on_middle(const KeelTilemap *map, Frame frame, KeelCell place,
                                  KeelRayWindow *window)
{
    int64_t x = keel_chunk_of(place.x);
    int64_t y = keel_chunk_of(place.y);
    if (__builtin_expect(!map->chunks.middle || !keel_middle_covers(x, y, 2), false)) {
        return false;
    }
    int64_t swap = (1 ^ KEEL_MIDDLE_SIDE) & frame.is_swapped[X];
    window->chunks = keel_middle_place(map->chunks.middle, x, y);
    window->chunk_step_x = (1 ^ swap ^ frame.mirror[X]) - frame.mirror[X];
    window->chunk_step_y = (KEEL_MIDDLE_SIDE ^ swap ^ frame.mirror[Y]) - frame.mirror[Y];
    return true;
}

// From 0 to 128 columns in a window's fixed point. Adding the offset leaves a double with just
// that many bits of fraction, which are then the lowest bits of its mantissa.
static inline Cell with_fraction(Pair columns)
{
    const double offset = (double)(INT64_C(1) << (DBL_MANT_DIG - 1 - KEEL_WINDOW_FRACTION_BITS));
    return (Cell)(columns + offset) - (Cell)(Pair){offset, offset};
}

// Makes the window look at the 64 columns from a cell of the ray on.
static inline void lay_ray(const Line *line, Cell cell, KeelRayWindow *window)
{
    Frame frame = line->frame;
    int64_t lines = (frame.mirror[X] & KEEL_REVERSED) | (frame.is_swapped[X] & KEEL_COLUMNS);
    window->word_key = lines * KEEL_CHUNK_SIDE | (frame.mirror[Y] & KEEL_CHUNK_MASK);
    window->column = keel_chunk_offset(cell[X]);
    window->row = keel_chunk_offset(cell[Y]);
    const Pair near = {1.0 / (double)(INT64_C(1) << KEEL_WINDOW_FRACTION_BITS)};
    const Pair far = {2 * KEEL_CHUNK_SIDE, 2 * KEEL_CHUNK_SIDE};
    Cell left = line->last - cell;
    window->last_column = left[X];
    window->last_row = left[Y];
    Pair corner = corner_of(cell);
    Pair exits = line->start - corner + swapped(corner + 1 - line->start) * line->slope;
    // A ray never leaves its last row, so that test on Y decides the column, on X.
    Cell is_in_last_row = (Cell)swapped((Pair)(left == 0));
    Pair soonest = choose(is_in_last_row, far, near);
    // A cell owns its lower edge, which in a mirror is the far one.
    window->leaving = (with_fraction(lesser(greater(exits, soonest), far)) + line->frame.mirror)[X];
    window->stride = with_fraction(lesser(line->slope, far))[X];
}

// Looks at the window that starts at a cell of the ray. On a hit, the cell becomes that.
static inline bool moves_to_hit(const KeelTilemap *map, const Line *line, FindHit find_hit,
                                Cell *cell)
{
    KeelRayWindow window;
    ChunkTable table;
    if (!open_on_middle(map, line->frame, in_map(line->frame, (*cell)[X], (*cell)[Y]), &window)) {
        open_on_table(map, line->frame, *cell, table, &window);
    }
    lay_ray(line, *cell, &window);
    KeelCell hit;
    if (!find_hit(&window, &hit)) {
        return false;
    }
    *cell += (Cell){hit.x, hit.y};
    return true;
}

// For a ray that is longer than the map has chunks. Tries those near it, in whatever order.
__attribute__((noinline)) static Pair try_every_chunk(const KeelTilemap *map, Pair from, Pair to)
{
    Line line = line_between(from, to, map->size);
    bool is_found = false;
    Cell hit = line.last;
    size_t cursor = 0;
    for (const KeelChunk *chunk; (chunk = keel_chunks_next(&map->chunks, &cursor));) {
        Cell place = in_frame(line.frame, (Cell){chunk->x, chunk->y});
        for (int64_t column = -1; column < KEEL_CHUNK_SIDE; column += WINDOW_STEP) {
            Cell cell = cell_in_column(&line, place[X] * KEEL_CHUNK_SIDE + column);
            if (llabs(keel_chunk_of(cell[Y]) - place[Y]) <= 2 &&
                moves_to_hit(map, &line, keel_window_hit, &cell) &&
                (!is_found || cell[X] + cell[Y] < hit[X] + hit[Y])) {
                hit = cell;
                is_found = true;
            }
        }
    }
    return is_found ? entry_point(&line, hit, map->size) : NOWHERE;
}

// Rounding may have passed by the very last cell.
static inline bool ends_in_solid(const KeelTilemap *map, Pair to)
{
    Cell last = cell_of(to, map->size);
    return keel_tilemap_is_solid(map, last[X], last[Y]);
}

// Window after window, from the first column that has not been seen to be clear.
static inline Pair cast_rest(const KeelTilemap *map, Pair from, Pair to, int64_t columns_seen,
                             FindHit find_hit)
{
    Line line = line_between(from, to, map->size);
    size_t windows = 0;
    for (int64_t x = line.first[X] + columns_seen; x <= line.last[X]; x += WINDOW_STEP) {
        if (windows++ > map->chunks.count && !keel_tile_set_has(&map->solid, 0)) {
            return try_every_chunk(map, from, to);
        }
        Cell cell = cell_in_column(&line, x);
        if (moves_to_hit(map, &line, find_hit, &cell)) {
            bool is_start = cell[X] == line.first[X] && cell[Y] == line.first[Y];
            return is_start ? from : entry_point(&line, cell, map->size);
        }
    }
    return ends_in_solid(map, to) ? entry_point(&line, line.last, map->size) : NOWHERE;
}

// For ends within the map's range. Returns where the ray stops, or NOWHERE. Most rays start in the
// middle and end in their first window, and all else is kept out of their way.
static inline Pair cast(const KeelTilemap *map, Pair from, Pair to, FindHit find_hit, CastRest rest)
{
    Cell place = cell_of(from, map->size); // sooner than in_map could give it
    Line line = line_between(from, to, map->size);
    KeelRayWindow window;
    if (!open_on_middle(map, line.frame, (KeelCell){place[X], place[Y]}, &window)) {
        return rest(map, from, to, 0);
    }
    lay_ray(&line, line.first, &window);
    KeelCell hit;
    if (__builtin_expect(find_hit(&window, &hit), true)) {
        Cell cell = line.first + (Cell){hit.x, hit.y};
        return hit.x + hit.y == 0 ? from : entry_point(&line, cell, map->size);
    }
    bool is_over = window.last_column < WINDOW_STEP && !ends_in_solid(map, to);
    return is_over ? NOWHERE : rest(map, from, to, WINDOW_STEP);
}

// Compiled as one function, with the instructions that it is marked for.
#define WHOLE __attribute__((flatten, noinline))

#ifdef KEEL_AVX512
KEEL_AVX512 WHOLE static Pair cast_rest_avx512(const KeelTilemap *map, Pair from, Pair to,
                                               int64_t columns_seen)
{
    return cast_rest(map, from, to, columns_seen, keel_window_hit_avx512);
}

KEEL_AVX512 WHOLE static Pair cast_avx512(const KeelTilemap *map, Pair from, Pair to)
{
    return cast(map, from, to, keel_window_hit_avx512, cast_rest_avx512);
}

KEEL_AVX2 WHOLE static Pair cast_rest_avx2(const KeelTilemap *map, Pair from, Pair to,
                                           int64_t columns_seen)
{
    return cast_rest(map, from, to, columns_seen, keel_window_hit_avx2);
}

KEEL_AVX2 WHOLE static Pair cast_avx2(const KeelTilemap *map, Pair from, Pair to)
{
    return cast(map, from, to, keel_window_hit_avx2, cast_rest_avx2);
}
#endif

WHOLE static Pair cast_rest_plainly(const KeelTilemap *map, Pair from, Pair to,
                                    int64_t columns_seen)
{
    return cast_rest(map, from, to, columns_seen, keel_window_hit);
}

WHOLE static Pair cast_plainly(const KeelTilemap *map, Pair from, Pair to)
{
    return cast(map, from, to, keel_window_hit, cast_rest_plainly);
}

// Cuts off what lies beyond `limit` on the longer axis, which also bounds the other.
__attribute__((noinline)) static Pair cast_from_afar(const KeelTilemap *map, Pair from, Pair to,
                                                     double limit)
{
    if (keel_tile_set_has(&map->solid, 0) && fmax(fabs(from[X]), fabs(from[Y])) > limit) {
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
    return is_in_range ? cast_plainly(map, ends[0], ends[1]) : NOWHERE;
}

static inline Pair cast_anywhere(const KeelTilemap *map, Pair from, Pair to)
{
    double limit = (KEEL_TILEMAP_MAX_CELL + 2.0) * map->size;
    Pair reach = absolute(from) + absolute(to);
    if (reach[X] + reach[Y] > limit) {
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
