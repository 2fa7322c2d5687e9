// keel_point_index_drift.
#include "core/base/vectorize.h"
#include "core/space/kd_tree.h"

static KeelVec2 drifted(KeelVec2 point, KeelVec2 velocity, double seconds)
{
    return (KeelVec2){point.x + velocity.x * seconds, point.y + velocity.y * seconds};
}

static KeelVec2 clamped(KeelVec2 point)
{
    return (KeelVec2){keel_coordinate_clamp(point.x), keel_coordinate_clamp(point.y)};
}

// Moves the points that stay within the box, and returns a bit for each of the others.
static uint64_t drift_plainly(KeelLeaf *leaf, const KeelVec2 box[2], double seconds)
{
    KeelVec2 low = box[0];
    KeelVec2 high = box[1];
    uint64_t leavers = 0;
    for (uint32_t i = 0; i < leaf->count; i++) {
        KeelVec2 to = drifted(leaf->points[i], leaf->velocities[i], seconds);
        if (to.x >= low.x && to.x < high.x && to.y >= low.y && to.y < high.y) {
            leaf->points[i] = to;
        } else {
            leavers |= UINT64_C(1) << i;
        }
    }
    return leavers;
}

#ifdef KEEL_AVX512
// The same, four points at a time. What it does past the leaf's count is harmless.
KEEL_AVX512 static uint64_t drift_avx512(KeelLeaf *leaf, const KeelVec2 box[2], double seconds)
{
    __m512d low = _mm512_setr4_pd(box[0].x, box[0].y, box[0].x, box[0].y);
    __m512d high = _mm512_setr4_pd(box[1].x, box[1].y, box[1].x, box[1].y);
    uint32_t count = leaf->count;
    uint64_t stayers = 0;
    for (uint32_t i = 0; i < count; i += 4) {
        __m512d from = _mm512_loadu_pd(leaf->points + i);
        __m512d to = from + _mm512_loadu_pd(leaf->velocities + i) * seconds;
        unsigned axes =
            _mm512_mask_cmp_pd_mask(_mm512_cmp_pd_mask(to, low, _CMP_GE_OQ), to, high, _CMP_LT_OQ);
        unsigned both = axes & axes >> 1 & 0x55;
        _mm512_storeu_pd(leaf->points + i, _mm512_mask_blend_pd((__mmask8)(both * 3), from, to));
        stayers |= (uint64_t)_pext_u32(both, 0x55) << i;
    }
    return _bzhi_u64(~stayers, count);
}
#endif

static uint64_t drift_inside(KeelLeaf *leaf, const KeelVec2 box[2], double seconds)
{
#ifdef KEEL_AVX512
    if (keel_has_avx512()) {
        return drift_avx512(leaf, box, seconds);
    }
#endif
    return drift_plainly(leaf, box, seconds);
}

// Those that would leave the leaf, or pass the limit, stay for now: the tree may not change yet.
static void drift_within(KeelPointIndex *index, KeelLeaf *leaf, double seconds)
{
    const KeelExtent *extent = &leaf->node.extent;
    const KeelVec2 box[] = {
        clamped((KeelVec2){extent->low[KEEL_CUT_X], extent->low[KEEL_CUT_Y]}),
        clamped((KeelVec2){extent->high[KEEL_CUT_X], extent->high[KEEL_CUT_Y]})};
    for (uint64_t leavers = drift_inside(leaf, box, seconds); leavers; leavers &= leavers - 1) {
        uint32_t slot = keel_reference_slot(leaf->actors[__builtin_ctzll(leavers)]);
        __builtin_prefetch(&index->places.items[slot]);
        index->leavers.items[index->leavers.count++] = slot;
    }
}

static bool has_velocity(const KeelLeaf *leaf)
{
    for (uint32_t i = 0; i < leaf->count; i++) {
        if (leaf->velocities[i].x != 0 || leaf->velocities[i].y != 0) {
            return true;
        }
    }
    return false;
}

// In a large world, a leaver's leaf has long left the cache. Its place is fetched first, then the
// leaf that the place leads to.
__attribute__((always_inline)) static inline void prefetch_leavers(const KeelPointIndex *index,
                                                                   size_t current)
{
    const size_t lead = 4;
    if (current + 2 * lead >= index->leavers.count) {
        return;
    }
    __builtin_prefetch(&index->places.items[index->leavers.items[current + 2 * lead]]);
    KeelPointPlace place = index->places.items[index->leavers.items[current + lead]];
    if (place.leaf) {
        keel_prefetch(place.leaf, offsetof(KeelLeaf, points));
        __builtin_prefetch(&place.leaf->points[place.offset]);
        __builtin_prefetch(&place.leaf->actors[place.offset]);
        __builtin_prefetch(&place.leaf->velocities[place.offset]);
    }
}

static void move_leavers(KeelPointIndex *index, double seconds)
{
    for (size_t i = 0; i < index->leavers.count; i++) {
        prefetch_leavers(index, i);
        KeelPointPlace place = index->places.items[index->leavers.items[i]];
        KeelPointEntry entry = keel_leaf_entry(place.leaf, place.offset);
        KeelVec2 to = clamped(drifted(entry.point, entry.velocity, seconds));
        keel_point_index_put(index, entry.actor, to.x, to.y);
    }
    index->leavers.count = 0;
}

void keel_point_index_drift(KeelPointIndex *index, double seconds)
{
    for (size_t i = 0; i < index->strays.count; i++) {
        KeelPointEntry *stray = &index->strays.items[i];
        stray->point = clamped(drifted(stray->point, stray->velocity, seconds));
    }
    for (KeelLink *link = index->drifting.first; link;) {
        KeelLeaf *leaf = KEEL_CONTAINER(link, KeelLeaf, in_list);
        link = link->next;
        if (link) {
            const KeelLeaf *next = KEEL_CONTAINER(link, KeelLeaf, in_list);
            keel_prefetch(next,
                          offsetof(KeelLeaf, points) + KEEL_LEAF_USUAL_SIZE * sizeof(KeelVec2));
            keel_prefetch(next->velocities, KEEL_LEAF_USUAL_SIZE * sizeof(KeelVec2));
        }
        drift_within(index, leaf, seconds);
        if (!has_velocity(leaf)) {
            keel_list_remove(&leaf->in_list);
        }
    }
    move_leavers(index, seconds);
}
