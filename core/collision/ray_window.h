// The stretch of a ray over 64 columns of a tile map, in a frame where it goes along +X and rises
// by at most one row to a column. It crosses each row in a run of cells that one mask tests.
// A run starts in the column where the last one ended, which leaves no gap at a corner.
#pragma once

#include "core/base/vectorize.h"
#include "core/grid/grid.h"
#include "core/tiles/chunks.h"

enum { KEEL_WINDOW_FRACTION_BITS = 48 };

typedef struct KeelRayWindow {
    // The bitmaps of the chunks under it, by [y][x]. The last two only spare a check.
    const uint64_t *words[3][2];
    int64_t row_mirror; // 63 if their rows are in reverse order, else 0
    int64_t column;     // where it starts in the first of them
    int64_t row;

    // From here on, columns and rows count from that start.
    uint64_t columns; // a bit for each that the ray reaches
    int64_t last_row;
    int64_t leaving; // the column in which it leaves the first row, with a fraction
    int64_t stride;  // what each further row adds to that
} KeelRayWindow;

// The solid cells of the run in a row.
static inline uint64_t keel_window_run(const KeelRayWindow *window, int64_t row)
{
    int64_t leaving = window->leaving + row * window->stride;
    int64_t entry = (leaving - window->stride) >> KEEL_WINDOW_FRACTION_BITS & -(int64_t)(row > 0);
    int64_t exit = leaving >> KEEL_WINDOW_FRACTION_BITS;
    const uint64_t *const *pair = window->words[keel_chunk_of(window->row + row)];
    int64_t line = keel_chunk_offset(window->row + row) ^ window->row_mirror;
    uint64_t solid = pair[0][line] >> window->column | pair[1][line] << 1 << (63 - window->column);
    uint64_t beyond = ~UINT64_C(1) << (exit < 63 ? exit : 63);
    return solid & window->columns & UINT64_MAX << entry & ~beyond;
}

static inline bool keel_window_reaches(const KeelRayWindow *window, int64_t row)
{
    int64_t entry = (window->leaving + (row - 1) * window->stride) >> KEEL_WINDOW_FRACTION_BITS;
    return row == 0 || (row <= window->last_row && entry < KEEL_CHUNK_SIDE);
}

// Finds the ray's first solid cell.
static inline bool keel_window_hit(const KeelRayWindow *window, KeelCell *hit)
{
    for (int64_t row = 0; keel_window_reaches(window, row); row++) {
        uint64_t solid = keel_window_run(window, row);
        if (solid != 0) {
            *hit = (KeelCell){__builtin_ctzll(solid), row};
            return true;
        }
    }
    return false;
}

#ifdef KEEL_AVX512
// The same, 32 rows at a time. That is enough for most rays, so its branches are well predicted.
KEEL_AVX512 static inline bool keel_window_hit_avx512(const KeelRayWindow *window, KeelCell *hit)
{
    const __m512i lanes = _mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7);
    const __m512i all = _mm512_set1_epi64(-1);
    __m512i order = lanes ^ (window->row_mirror & 7);
    __m512i column = _mm512_set1_epi64(window->column);
    int64_t first = -(window->row & 7); // so that no eight rows lie in two chunks
    __m512i rows = lanes + first;
    __m512i leaving = rows * window->stride + window->leaving;
    __mmask8 has_entry = _mm512_cmpgt_epi64_mask(rows, _mm512_setzero_si512());
    __mmask8 is_on_ray = _mm512_cmpge_epi64_mask(rows, _mm512_setzero_si512());
    do {
        uint32_t hit_rows = 0;
        __m512i hit_columns = _mm512_setzero_si512();
#pragma GCC unroll 4
        for (int lane = 0; lane < 32; lane += 8) {
            int64_t row = window->row + first + lane;
            const uint64_t *const *pair = window->words[keel_chunk_of(row)];
            int64_t line = (row ^ window->row_mirror) & (KEEL_CHUNK_SIDE - 8);
            __m512i solid = _mm512_srlv_epi64(_mm512_loadu_si512(pair[0] + line), column) |
                            _mm512_sllv_epi64(_mm512_loadu_si512(pair[1] + line), 64 - column);
            __m512i entry = _mm512_maskz_srai_epi64(has_entry, leaving - window->stride,
                                                    KEEL_WINDOW_FRACTION_BITS);
            __m512i beyond = _mm512_sllv_epi64(all + all, leaving >> KEEL_WINDOW_FRACTION_BITS);
            __m512i run = _mm512_sllv_epi64(all, entry) & ~beyond & (int64_t)window->columns;
            solid = _mm512_maskz_permutexvar_epi64(is_on_ray, order, solid) & run;
            hit_rows |= (uint32_t)_mm512_test_epi64_mask(solid, solid) << lane;
            hit_columns |= solid;
            leaving += 8 * window->stride;
            has_entry = is_on_ray = 0xff;
        }
        if (hit_rows != 0) {
            // Later rows have no earlier columns.
            hit->x = __builtin_ctzll((uint64_t)_mm512_reduce_or_epi64(hit_columns));
            hit->y = first + __builtin_ctz(hit_rows);
            return hit->y <= window->last_row;
        }
        first += 32;
    } while (keel_window_reaches(window, first));
    return false;
}

// The solid cells of four rows that lie in one chunk.
KEEL_AVX2 static inline __m256i keel_window_four_rows(const KeelRayWindow *window, int64_t first)
{
    const __m256i halves = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    int64_t row = window->row + first;
    const uint64_t *const *pair = window->words[keel_chunk_of(row)];
    int64_t line = (row ^ window->row_mirror) & (KEEL_CHUNK_SIDE - 4);
    __m256i column = _mm256_set1_epi64x(window->column);
    __m256i solid =
        _mm256_srlv_epi64(_mm256_loadu_si256((const void *)(pair[0] + line)), column) |
        _mm256_sllv_epi64(_mm256_loadu_si256((const void *)(pair[1] + line)), 64 - column);
    return _mm256_permutevar8x32_epi32(solid,
                                       halves ^ _mm256_set1_epi32((int)window->row_mirror & 6));
}

// The bits from the column of `entering` to that of `leaving`, in each lane.
KEEL_AVX2 static inline __m256i keel_window_four_runs(__m256i entering, __m256i leaving)
{
    const __m256i one = _mm256_set1_epi64x(1);
    return _mm256_sllv_epi64(one + one, _mm256_srli_epi64(leaving, KEEL_WINDOW_FRACTION_BITS)) -
           _mm256_sllv_epi64(one, _mm256_srli_epi64(entering, KEEL_WINDOW_FRACTION_BITS));
}

// The same, 16 rows at a time.
KEEL_AVX2 static inline bool keel_window_hit_avx2(const KeelRayWindow *window, KeelCell *hit)
{
    enum { ROWS = 16 };
    const __m256i lanes = _mm256_setr_epi64x(0, 1, 2, 3);
    int64_t first = -(window->row & 3); // so that no four rows lie in two chunks
    __m256i stride = _mm256_set1_epi64x(window->stride);
    __m256i leaving = lanes * stride + (window->leaving + first * window->stride);
    __m256i has_entry = lanes + first > 0;
    __m256i is_on_ray = lanes + first > -1;
    do {
        uint32_t clear_rows = 0;
        __m256i hit_columns = _mm256_setzero_si256();
#pragma GCC unroll 8
        for (int lane = 0; lane < ROWS; lane += 4) {
            __m256i solid = keel_window_four_rows(window, first + lane) & is_on_ray &
                            keel_window_four_runs((leaving - stride) & has_entry, leaving);
            clear_rows |= (uint32_t)_mm256_movemask_pd((__m256d)(solid == 0)) << lane;
            hit_columns |= solid;
            leaving += stride * 4;
            has_entry = is_on_ray = _mm256_set1_epi64x(-1);
        }
        if (clear_rows != (1U << ROWS) - 1) {
            __m128i halves =
                _mm256_castsi256_si128(hit_columns) | _mm256_extracti128_si256(hit_columns, 1);
            hit->x = __builtin_ctzll((uint64_t)(halves[0] | halves[1]));
            hit->y = first + __builtin_ctz(~clear_rows);
            return (window->columns >> hit->x & 1) && hit->y <= window->last_row;
        }
        first += ROWS;
    } while (keel_window_reaches(window, first));
    return false;
}
#endif
