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

// Of four points, keeps those that are inside and have a bit in `wanted`. Returns the next hit.
KEEL_AVX2 static inline KeelHit *sieve_four(__m256d center, __m256d reach, const KeelVec2 *points,
                                            const KeelActorId *actors, unsigned wanted,
                                            KeelHit *next)
{
    __m256d first = _mm256_loadu_pd(&points[0].x) - center;
    __m256d last = _mm256_loadu_pd(&points[2].x) - center;
    // The lanes now hold points 0, 2, 1 and 3, which unpacking puts in order again.
    __m256d squares = _mm256_hadd_pd(first * first, last * last);
    __m256d ids = _mm256_permute4x64_pd(_mm256_loadu_pd((const double *)actors), 0xd8);
    unsigned inside =
        wanted & (unsigned)_mm256_movemask_pd(_mm256_cmp_pd(squares, reach, _CMP_LE_OQ));
    KeelHit *second = next + (inside & 1);
    KeelHit *third = second + (inside >> 2 & 1);
    KeelHit *fourth = third + (inside >> 1 & 1);
    __m256d first_hits = _mm256_unpacklo_pd(ids, squares);
    __m256d last_hits = _mm256_unpackhi_pd(ids, squares);
    _mm_storeu_pd((double *)next, _mm256_castpd256_pd128(first_hits));
    _mm_storeu_pd((double *)second, _mm256_extractf128_pd(first_hits, 1));
    _mm_storeu_pd((double *)third, _mm256_castpd256_pd128(last_hits));
    _mm_storeu_pd((double *)fourth, _mm256_extractf128_pd(last_hits, 1));
    return fourth + (inside >> 3);
}

// The last four overlap those before them, so that no loop over the rest is mispredicted.
KEEL_AVX2 size_t keel_sieve_circle_avx2(const KeelArea *area, const KeelVec2 *points,
                                        const KeelActorId *actors, size_t count, KeelHit *hits)
{
    static const unsigned LAST_LANES[] = {0xf, 0x8, 0xa, 0xe};
    __m256d center = _mm256_setr_pd(area->center.x, area->center.y, area->center.x, area->center.y);
    __m256d reach = _mm256_set1_pd(area->reach);
    KeelHit *next = hits;
    size_t last = count - 4;
    for (size_t i = 0; i < last; i += 4) {
        next = sieve_four(center, reach, points + i, actors + i, 0xf, next);
    }
    next = sieve_four(center, reach, points + last, actors + last, LAST_LANES[count % 4], next);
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
    if (!area->has_box && count >= 4 && keel_has_avx2()) {
        return keel_sieve_circle_avx2(area, points, actors, count, hits);
    }
#endif
    return area->has_box ? sieve(*area, true, points, actors, count, hits)
                         : sieve(*area, false, points, actors, count, hits);
}
