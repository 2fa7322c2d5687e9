#include "core/space/query.h"

#include "core/space/shortcuts.h"
#include "core/space/sieve.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { SWEEP_NODES = 96 };

// Up to a leaf's worth that waits, and one more that is being sieved.
enum { BATCH_SIZE = 2 * KEEL_LEAF_SIZE + KEEL_SIEVE_OVERRUN };

static const double NO_REACH = -1;

// These widen a radius by more than squaring can round away, or lose to underflow.
static const double ROUNDING_MARGIN = 1 + 0x1p-40;
static const double UNDERFLOW_MARGIN = 0x1p-500;

// nextafter for a finite number that is not negative, without its call.
static double next_number(double number)
{
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    bits++;
    memcpy(&number, &bits, sizeof number);
    return number;
}

double keel_reach_of(double radius)
{
    // Up to three neighbouring numbers have the same square root, and the square is not the last.
    double reach = radius * radius;
    while (reach < INFINITY) {
        double next = next_number(reach);
        if (sqrt(next) > radius) {
            break;
        }
        reach = next;
    }
    return reach;
}

KeelArea keel_area_circle(KeelVec2 center, double radius)
{
    return (KeelArea){.center = center, .reach = keel_reach_of(radius)};
}

KeelArea keel_area_box(KeelVec2 min, KeelVec2 max)
{
    KeelVec2 center = {keel_coordinate_clamp(min.x / 2 + max.x / 2),
                       keel_coordinate_clamp(min.y / 2 + max.y / 2)};
    return (KeelArea){center, INFINITY, true, min, max};
}

// It may lower the area's `reach`, which counts from the next batch on; below 0, that ends the
// search.
typedef void (*VisitHits)(void *context, const KeelHit *hits, size_t count);

typedef struct Walk {
    const KeelArea *area;
    VisitHits visit;
    void *context;
    KeelHit *batch;
} Walk;

// Takes up to a leaf's worth.
static void scan(Walk *walk, const KeelVec2 *points, const KeelActorId *actors, size_t count)
{
    size_t found = keel_sieve(walk->area, points, actors, count, walk->batch);
    if (found > 0) {
        walk->visit(walk->context, walk->batch, found);
    }
}

static void scan_leaves(Walk *walk, const KeelLeaf *const *leaves, size_t count)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        const KeelLeaf *leaf = leaves[i];
        found +=
            keel_sieve(walk->area, leaf->points, leaf->actors, leaf->count, walk->batch + found);
        if (found > KEEL_LEAF_SIZE || (i + 1 == count && found > 0)) {
            walk->visit(walk->context, walk->batch, found);
            found = 0;
        }
    }
}

static double gap_to(double value, double low, double high)
{
    return keel_clamp(value, low, high) - value;
}

static inline bool reaches(const KeelArea *area, const KeelKdNode *node)
{
    // All below a cut by slot are at one point. Being exact about it spares a search for the
    // nearest from reading the whole pile.
    const double *lows = node->extent.low;
    const double *highs = node->cut == KEEL_CUT_SLOT ? lows : node->extent.high;
    KeelVec2 low = {lows[KEEL_CUT_X], lows[KEEL_CUT_Y]};
    KeelVec2 high = {highs[KEEL_CUT_X], highs[KEEL_CUT_Y]};
    double x = gap_to(area->center.x, low.x, high.x);
    double y = gap_to(area->center.y, low.y, high.y);
    return x * x + y * y <= area->reach && (!area->has_box || keel_area_box_meets(area, low, high));
}

static void prefetch_entries(const KeelLeaf *leaf)
{
    keel_prefetch(leaf->points, KEEL_LEAF_USUAL_SIZE * sizeof *leaf->points);
    keel_prefetch(leaf->actors, KEEL_LEAF_USUAL_SIZE * sizeof *leaf->actors);
}

static void descend(Walk *walk, const KeelKdNode *node)
{
    const KeelArea *area = walk->area;
    while (reaches(area, node)) {
        if (node->cut == KEEL_UNCUT) {
            const KeelLeaf *leaf = (const KeelLeaf *)node;
            prefetch_entries(leaf);
            scan(walk, leaf->points, leaf->actors, leaf->count);
            return;
        }
        const KeelBranch *branch = (const KeelBranch *)node;
        const double gaps[] = {area->center.x - branch->middle, area->center.y - branch->middle, 0};
        double gap = gaps[node->cut];
        int near = gap > 0;
        if (gap * gap > area->reach) {
            node = branch->children[near];
        } else {
            keel_prefetch(branch->children[!near], sizeof(KeelBranch));
            descend(walk, branch->children[near]);
            node = branch->children[!near];
        }
    }
}

// What a search reads of a branch, which may lie in two lines. A leaf is at least as large.
static void prefetch_turn(const KeelKdNode *node)
{
    __builtin_prefetch(&node->cut);
    __builtin_prefetch((const char *)node + sizeof(KeelBranch) - 1);
}

// A small area meets a handful of leaves. They are found level by level, without a branch on
// which way to go, and all are on their way from memory before the first is read.
static void sweep(Walk *walk, const KeelPointIndex *index)
{
    const KeelArea *area = walk->area;
    double radius = sqrt(area->reach) * ROUNDING_MARGIN + UNDERFLOW_MARGIN;
    const double center[] = {area->center.x, area->center.y};
    const KeelKdNode *nodes[SWEEP_NODES];
    const KeelLeaf *leaves[SWEEP_NODES];
    KeelVec2 margin = {radius + fabs(center[0]) * DBL_EPSILON,
                       radius + fabs(center[1]) * DBL_EPSILON};
    size_t end = keel_shortcuts_find(index, (KeelVec2){center[0] - margin.x, center[1] - margin.y},
                                     (KeelVec2){center[0] + margin.x, center[1] + margin.y}, nodes);
    size_t leaf_count = 0;
    for (size_t i = 0; i < end; i++) {
        const KeelKdNode *node = nodes[i];
        if (node->cut <= KEEL_CUT_Y && end + 2 <= SWEEP_NODES) {
            const KeelBranch *branch = (const KeelBranch *)node;
            double gap = center[node->cut] - branch->middle;
            prefetch_turn(branch->children[0]);
            prefetch_turn(branch->children[1]);
            nodes[end] = branch->children[0];
            end += gap <= radius;
            nodes[end] = branch->children[1];
            end += -gap <= radius;
        } else if (node->cut != KEEL_UNCUT) {
            descend(walk, node);
        } else {
            const KeelLeaf *leaf = (const KeelLeaf *)node;
            prefetch_entries(leaf);
            leaves[leaf_count] = leaf;
            leaf_count += reaches(area, node);
        }
    }
    scan_leaves(walk, leaves, leaf_count);
}

static void search_all(const KeelPointIndex *index, Walk *walk, bool may_shrink)
{
    if (index->root && (may_shrink || walk->area->has_box)) {
        descend(walk, index->root);
    } else if (index->root) {
        sweep(walk, index);
    }
    for (size_t i = 0; i < index->strays.count; i++) {
        scan(walk, &index->strays.items[i].point, &index->strays.items[i].actor, 1);
    }
}

typedef struct Search {
    KeelQuery query; // its reach shrinks as the answer becomes known
    KeelMemory *memory;
    KeelHits *hits;
    size_t count; // of those admitted since it last narrowed
    bool has_failed;
} Search;

static bool admits(const KeelQuery *query, KeelHit hit)
{
    return hit.distance_squared <= query->area.reach &&
           (!query->admits || query->admits(query->context, hit.actor));
}

static int compare_hits(const void *first, const void *second)
{
    const KeelHit *a = first;
    const KeelHit *b = second;
    if (a->distance_squared != b->distance_squared) {
        return a->distance_squared < b->distance_squared ? -1 : 1;
    }
    return keel_reference_serial(a->actor) < keel_reference_serial(b->actor) ? -1 : 1;
}

static void keep_nearest(KeelHits *hits, size_t max)
{
    if (hits->count > 1) {
        qsort(hits->items, hits->count, sizeof *hits->items, compare_hits);
    }
    hits->count = hits->count < max ? hits->count : max;
}

// For a search that has just gained another `max` hits. Only nearer ones can matter from now on.
static void narrow(Search *search)
{
    KeelQuery *query = &search->query;
    if (!query->is_sorted) {
        query->area.reach = NO_REACH;
        return;
    }
    keep_nearest(search->hits, query->max);
    query->area.reach = nextafter(search->hits->items[query->max - 1].distance_squared, NO_REACH);
    search->count = 0;
}

static void collect(void *context, const KeelHit *batch, size_t count)
{
    Search *search = context;
    KeelHits *hits = search->hits;
    if (!keel_array_reserve(search->memory, hits, hits->count + count)) {
        search->has_failed = true;
        search->query.area.reach = NO_REACH;
        return;
    }
    if (!search->query.admits && search->query.max == SIZE_MAX) {
        memcpy(hits->items + hits->count, batch, count * sizeof *batch);
        hits->count += count;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (admits(&search->query, batch[i])) {
            hits->items[hits->count++] = batch[i];
            if (++search->count == search->query.max) {
                narrow(search);
            }
        }
    }
}

static void run_search(const KeelPointIndex *index, Search *search, VisitHits visit)
{
    KeelHit batch[BATCH_SIZE];
    if (search->query.max > 0) {
        Walk walk = {&search->query.area, visit, search, batch};
        search_all(index, &walk, search->query.max != SIZE_MAX);
    }
}

bool keel_point_index_find(const KeelPointIndex *index, const KeelQuery *query, KeelHits *hits)
{
    Search search = {.query = *query, .memory = index->memory, .hits = hits};
    hits->count = 0;
    run_search(index, &search, collect);
    if (query->is_sorted) {
        keep_nearest(hits, query->max);
    }
    return !search.has_failed;
}

static void tally(void *context, const KeelHit *batch, size_t count)
{
    Search *search = context;
    for (size_t i = 0; i < count; i++) {
        if (admits(&search->query, batch[i]) && ++search->count == search->query.max) {
            search->query.area.reach = NO_REACH;
        }
    }
}

size_t keel_point_index_count(const KeelPointIndex *index, const KeelQuery *query)
{
    Search search = {.query = *query};
    run_search(index, &search, tally);
    return search.count;
}
