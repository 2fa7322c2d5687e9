// The stretch of a ray over 64 columns of a tile map, in a frame where it goes along +X and rises
// by at most one row to a column. It crosses each row in a run of cells that one mask tests.
// A run starts in the column where the last one ended, which leaves no gap at a corner.
#pragma once

#include "core/base/vectorize.h"
#include "core/grid/grid.h"
#include "core/tiles/chunks.h"

enum { KEEL_WINDOW_FRACTION_BITS = 44 };

typedef struct KeelRayWindow {
    // The chunk in which it starts, within a table that goes on for one more along X and two
    // more along Y, at these steps.
    const KeelChunk *const *chunks;
    int64_t chunk_step_x;
    int64_t chunk_step_y;
    // `row ^ word_key` is the index of a row's word in a chunk's `solid`. The high bits pick the
    // bitmap that is laid out along the ray, and the low six reverse the order of the rows.
    int64_t word_key;
    int64_t column; // where it starts in the first of them
    int64_t row;

    // From here on, columns and rows count from that start.
    int64_t last_column; // of the ray, which may be far beyond the window
    int64_t last_row;
    int64_t leaving; // the column in which it leaves the first row, with a fraction
    int64_t stride;  // what each further row adds to that: at least one column
} KeelRayWindow;

// Some rows, as they lie in the two chunks that the window spans.
typedef struct KeelWindowRows {
    const uint64_t *near;
    const uint64_t *far;
} KeelWindowRows;

// The group of `count` rows, a power of two, that a row is in. No group lies in two chunks.
static inline KeelWindowRows keel_window_rows(const KeelRayWindow *window, int64_t row, int count)
{
    row += window->row;
    const KeelChunk *const *chunks = window->chunks + keel_chunk_of(row) * window->chunk_step_y;
    int64_t word = (row & (KEEL_CHUNK_SIDE - count)) ^ (window->word_key & -count);
    return (KeelWindowRows){(const uint64_t *)chunks[0]->solid + word,
                            (const uint64_t *)chunks[window->chunk_step_x]->solid + word};
}

// The solid cells of the run in a row.
static inline uint64_t keel_window_run(const KeelRayWindow *window, int64_t row)
{
    int64_t leaving = window->leaving + row * window->stride;
    int64_t entry = (leaving - window->stride) >> KEEL_WINDOW_FRACTION_BITS & -(int64_t)(row > 0);
    int64_t exit = leaving >> KEEL_WINDOW_FRACTION_BITS;
    KeelWindowRows rows = keel_window_rows(window, row, 1);
    uint64_t solid = *rows.near >> window->column | *rows.far << 1 << (63 - window->column);
    uint64_t beyond = ~UINT64_C(1) << (exit < 63 ? exit : 63);
    return solid & UINT64_MAX << entry & ~beyond;
}

static inline bool keel_window_reaches(const KeelRayWindow *window, int64_t row)
{
    int64_t entry = (window->leaving + (row - 1) * window->stride) >> KEEL_WINDOW_FRACTION_BITS;
    return row == 0 || (row <= window->last_row && entry < KEEL_CHUNK_SIDE);
}

static inline bool keel_window_is_on_ray(const KeelRayWindow *window, KeelCell cell)
{
    return cell.x <= window->last_column && cell.y <= window->last_row;
}

// Finds the ray's first solid cell.
static inline bool keel_window_hit(const KeelRayWindow *window, KeelCell *hit)
{
    for (int64_t row = 0; keel_window_reaches(window, row); row++) {
        uint64_t solid = keel_window_run(window, row);
        if (solid != 0) {
            *hit = (KeelCell){__builtin_ctzll(solid), row};
            return keel_window_is_on_ray(window, *hit);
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
    __m512i order = lanes ^ (window->word_key & 7);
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
            KeelWindowRows eight = keel_window_rows(window, first + lane, 8);
            __m512i solid = _mm512_srlv_epi64(_mm512_loadu_si512(eight.near), column) |
                            _mm512_sllv_epi64(_mm512_loadu_si512(eight.far), 64 - column);
            __m512i entry = _mm512_maskz_srai_epi64(has_entry, leaving - window->stride,
                                                    KEEL_WINDOW_FRACTION_BITS);
            __m512i beyond = _mm512_sllv_epi64(all + all, leaving >> KEEL_WINDOW_FRACTION_BITS);
            __m512i run = _mm512_sllv_epi64(all, entry) & ~beyond;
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
            return keel_window_is_on_ray(window, *hit);
        }
        first += 32;
    } while (keel_window_reaches(window, first));
    return false;
}

// The solid cells of a group of four rows, in the order of their bitmap.
KEEL_AVX2 static inline __m256i keel_window_four_rows(const KeelRayWindow *window, int64_t first)
{
    KeelWindowRows four = keel_window_rows(window, first, 4);
    __m256i column = _mm256_set1_epi64x(window->column);
    return _mm256_srlv_epi64(_mm256_loadu_si256((const void *)four.near), column) |
           _mm256_sllv_epi64(_mm256_loadu_si256((const void *)four.far), 64 - column);
}

// The bits from the column of `entering` to that of `leaving`, in each lane.
KEEL_AVX2 static inline __m256i keel_window_four_runs(__m256i entering, __m256i leaving)
{
    const __m256i one = _mm256_set1_epi64x(1);
    return _mm256_sllv_epi64(one + one, _mm256_srli_epi64(leaving, KEEL_WINDOW_FRACTION_BITS)) -
           _mm256_sllv_epi64(one, _mm256_srli_epi64(entering, KEEL_WINDOW_FRACTION_BITS));
}

KEEL_AVX2 static inline uint64_t keel_bits_of_any_lane(__m256i lanes)
{
    __m128i halves = _mm256_castsi256_si128(lanes) | _mm256_extracti128_si256(lanes, 1);
    return (uint64_t)(halves | _mm_unpackhi_epi64(halves, halves))[0];
}

// Of numbers that fit in 32 bits.
KEEL_AVX2 static inline int64_t keel_least_lane(__m256i lanes)
{
    __m128i halves =
        _mm_min_epi32(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256(lanes, 1));
    return _mm_cvtsi128_si32(_mm_min_epi32(halves, _mm_unpackhi_epi64(halves, halves)));
}

// AVX2 multiplies only 32 bits by 32, so the number is taken in two parts.
KEEL_AVX2 static inline __m256i keel_multiples(int64_t number, __m256i factors)
{
    __m256i whole = _mm256_set1_epi64x(number);
    __m256i high = _mm256_mul_epi32(_mm256_srli_epi64(whole, 24), factors);
    return _mm256_slli_epi64(high, 24) + _mm256_mul_epi32(whole & 0xffffff, factors);
}

// The same, 20 rows at a time.
KEEL_AVX2 static inline bool keel_window_hit_avx2(const KeelRayWindow *window, KeelCell *hit)
{
    enum { ROWS = 20 };
    int64_t first = -(window->row & 3); // so that no four rows lie in two chunks
    __m256i order = _mm256_setr_epi64x(0, 1, 2, 3) ^ (window->word_key & 3);
    __m256i rows = order + first;
    __m256i stride = _mm256_set1_epi64x(window->stride);
    __m256i leaving = keel_multiples(window->stride, rows) + window->leaving;
    __m256i has_entry = rows > 0;
    __m256i is_on_ray = rows > -1;
    do {
        __m256i hit_columns = _mm256_setzero_si256();
        __m256i clear_groups = _mm256_setzero_si256(); // before each lane's first hit
#pragma GCC unroll 8
        for (int lane = 0; lane < ROWS; lane += 4) {
            __m256i runs = keel_window_four_runs((leaving - stride) & has_entry, leaving);
            hit_columns |= keel_window_four_rows(window, first + lane) & runs & is_on_ray;
            clear_groups -= hit_columns == 0;
            leaving += stride * 4;
            has_entry = is_on_ray = _mm256_set1_epi64x(-1);
        }
        if (__builtin_expect(!_mm256_testz_si256(hit_columns, hit_columns), true)) {
            hit->x = __builtin_ctzll(keel_bits_of_any_lane(hit_columns));
            hit->y = first + keel_least_lane(order + clear_groups * 4);
            return keel_window_is_on_ray(window, *hit);
        }
        first += ROWS;
    } while (keel_window_reaches(window, first));
    return false;
}
#endif
