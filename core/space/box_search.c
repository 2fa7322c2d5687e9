#include "core/space/box_search.h"

#include "core/base/vectorize.h"
#include "core/space/shortcuts.h"

typedef struct Search {
    const KeelVec2 *box;
    KeelActorId asker;
    KeelVisitEntry visit;
    void *context;
} Search;

static bool holds(const KeelVec2 box[2], KeelVec2 point)
{
    return (point.x >= box[0].x) & (point.x <= box[1].x) & (point.y >= box[0].y) &
           (point.y <= box[1].y);
}

#ifdef KEEL_AVX512
KEEL_AVX512 static uint64_t entries_within_avx512(const KeelLeaf *leaf, const KeelVec2 box[2])
{
    __m512d low = _mm512_setr4_pd(box[0].x, box[0].y, box[0].x, box[0].y);
    __m512d high = _mm512_setr4_pd(box[1].x, box[1].y, box[1].x, box[1].y);
    uint64_t within = 0;
    for (uint32_t first = 0; first < leaf->count; first += 16) {
        uint32_t axes = 0;
#pragma GCC unroll 4
        for (uint32_t i = 0; i < 16; i += 4) {
            __m512d points = _mm512_loadu_pd(leaf->points + first + i);
            __mmask8 above = _mm512_cmp_pd_mask(points, low, _CMP_GE_OQ);
            axes |= (uint32_t)_mm512_mask_cmp_pd_mask(above, points, high, _CMP_LE_OQ) << 2 * i;
        }
        within |= (uint64_t)_pext_u32(axes & axes >> 1, 0x55555555) << first;
    }
    return _bzhi_u64(within, leaf->count);
}
#endif

// A bit for each.
static uint64_t entries_within(const KeelLeaf *leaf, const KeelVec2 box[2])
{
#ifdef KEEL_AVX512
    if (keel_has_avx512()) {
        return entries_within_avx512(leaf, box);
    }
#endif
    uint64_t within = 0;
    for (uint32_t i = 0; i < leaf->count; i++) {
        within |= (uint64_t)holds(box, leaf->points[i]) << i;
    }
    return within;
}

static inline void visit_entries(const Search *search, const KeelLeaf *leaf, uint64_t entries)
{
    for (; entries != 0; entries &= entries - 1) {
        int offset = __builtin_ctzll(entries);
        if (leaf->actors[offset] != search->asker) {
            search->visit(search->context, leaf->actors[offset], leaf->points[offset]);
        }
    }
}

static void visit_node(const Search *search, const KeelKdNode *node)
{
    const KeelVec2 *box = search->box;
    const KeelExtent *extent = &node->extent;
    if (box[1].x < extent->low[KEEL_CUT_X] || box[0].x >= extent->high[KEEL_CUT_X] ||
        box[1].y < extent->low[KEEL_CUT_Y] || box[0].y >= extent->high[KEEL_CUT_Y]) {
        return;
    }
    if (node->cut == KEEL_UNCUT) {
        const KeelLeaf *leaf = (const KeelLeaf *)node;
        visit_entries(search, leaf, entries_within(leaf, box));
    } else {
        visit_node(search, ((const KeelBranch *)node)->children[0]);
        visit_node(search, ((const KeelBranch *)node)->children[1]);
    }
}

// False unless the asker's leaf holds all of the box. One of a pile at a single point does not.
static inline bool visit_own_leaf(const KeelPointIndex *index, const Search *search)
{
    uint32_t slot = keel_reference_slot(search->asker);
    if (search->asker == 0 || slot >= index->places.count || !index->places.items[slot].leaf) {
        return false;
    }
    KeelPointPlace place = index->places.items[slot];
    const KeelExtent *extent = &place.leaf->node.extent;
    keel_prefetch(place.leaf->points, KEEL_LEAF_USUAL_SIZE * sizeof(KeelVec2));
    if (!keel_extent_covers(extent, search->box[0]) ||
        !keel_extent_covers(extent, search->box[1]) ||
        extent->high[KEEL_CUT_SLOT] - extent->low[KEEL_CUT_SLOT] < KEEL_SLOT_COUNT) {
        return false;
    }
    uint64_t others = ~(UINT64_C(1) << place.offset);
    visit_entries(search, place.leaf, entries_within(place.leaf, search->box) & others);
    return true;
}

void keel_point_index_visit_box(const KeelPointIndex *index, KeelActorId asker,
                                const KeelVec2 box[2], KeelVisitEntry visit, void *context)
{
    Search search = {box, asker, visit, context};
    if (index->root && !visit_own_leaf(index, &search)) {
        const KeelKdNode *nodes[KEEL_MOST_SHORTCUTS];
        size_t count = keel_shortcuts_find(index, box[0], box[1], nodes);
        for (size_t i = 0; i < count; i++) {
            visit_node(&search, nodes[i]);
        }
    }
    for (size_t i = 0; i < index->strays.count; i++) {
        KeelPointEntry stray = index->strays.items[i];
        if (stray.actor != asker && holds(box, stray.point)) {
            visit(context, stray.actor, stray.point);
        }
    }
}
