#include "core/space/sieve.h"

#include "core/base/vectorize.h"

// Each is written and only hits are counted, as a branch on the distance would be mispredicted
// all the time. `has_box` is a constant in each of the two copies that inlining makes.
static inline size_t sieve(const KeelArea area, bool has_box, const KeelVec2 *points,
                           const KeelActorId *actors, size_t count, KeelHit *hits)
{
    KeelHit *next = hits;
    for (size_t i = 0; i < count; i++) {
        KeelVec2 point = points[i];
        double x = point.x - area.center.x;
        double y = point.y - area.center.y;
        double distance_squared = x * x + y * y;
        *next = (KeelHit){actors[i], distance_squared};
        next += distance_squared <= area.reach &&
                (!has_box || keel_area_box_meets(&area, point, point));
    }
    return (size_t)(next - hits);
}

#ifdef KEEL_AVX512
// Eight points at a time.
KEEL_AVX512 static size_t sieve_circle_avx512(const KeelArea *area, const KeelVec2 *points,
                                              const KeelActorId *actors, size_t count,
                                              KeelHit *hits)
{
    const __m512i evens = _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14);
    const __m512i odds = _mm512_setr_epi64(1, 3, 5, 7, 9, 11, 13, 15);
    const __m512i first_pairs = _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11);
    const __m512i last_pairs = _mm512_setr_epi64(4, 12, 5, 13, 6, 14, 7, 15);
    __m512d center_x = _mm512_set1_pd(area->center.x);
    __m512d center_y = _mm512_set1_pd(area->center.y);
    __m512d reach = _mm512_set1_pd(area->reach);
    KeelHit *next = hits;
    for (size_t i = 0; i < count; i += 8) {
        unsigned left = count - i < 8 ? (unsigned)(count - i) : 8;
        unsigned numbers = _bzhi_u32(0xffff, 2 * left);
        __m512d first = _mm512_maskz_loadu_pd((__mmask8)numbers, points + i);
        __m512d last = _mm512_maskz_loadu_pd((__mmask8)(numbers >> 8), points + i + 4);
        __m512d x = _mm512_permutex2var_pd(first, evens, last) - center_x;
        __m512d y = _mm512_permutex2var_pd(first, odds, last) - center_y;
        __m512d squares = x * x + y * y;
        __mmask8 present = (__mmask8)_bzhi_u32(0xff, left);
        __mmask8 inside = _mm512_mask_cmp_pd_mask(present, squares, reach, _CMP_LE_OQ);
        __m512i ids =
            _mm512_maskz_compress_epi64(inside, _mm512_maskz_loadu_epi64(present, actors + i));
        __m512i distances = _mm512_castpd_si512(_mm512_maskz_compress_pd(inside, squares));
        _mm512_storeu_si512(next, _mm512_permutex2var_epi64(ids, first_pairs, distances));
        _mm512_storeu_si512(next + 4, _mm512_permutex2var_epi64(ids, last_pairs, distances));
        next += __builtin_popcount(inside);
    }
    return (size_t)(next - hits);
}
#endif

size_t keel_sieve(const KeelArea *area, const KeelVec2 *points, const KeelActorId *actors,
                  size_t count, KeelHit *hits)
{
#ifdef KEEL_AVX512
    if (!area->has_box && keel_has_avx512()) {
        return sieve_circle_avx512(area, points, actors, count, hits);
    }
#endif
    return area->has_box ? sieve(*area, true, points, actors, count, hits)
                         : sieve(*area, false, points, actors, count, hits);
}
