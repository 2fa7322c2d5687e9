#include "core/space/corridor.h"

#include "core/space/kd_tree.h"

#include <math.h>

// Widens the corridor by more than its sums can round away.
static const double ROUNDING_MARGIN = 0x1p-48;

typedef struct Search {
    const KeelCorridor *corridor;
    KeelVec2 half;   // with the margin
    KeelVec2 normal; // to the segment, and no longer than 1 on either axis
    KeelVisitEntry visit;
    void *context;
} Search;

static bool spans_meet(double a, double b, double low, double high)
{
    return (a >= low || b >= low) && (a <= high || b <= high);
}

// Only X, Y or the normal can separate a box from the corridor.
static inline bool meets(const Search *search, KeelVec2 low, KeelVec2 high)
{
    KeelVec2 from = search->corridor->from;
    KeelVec2 to = search->corridor->to;
    low = (KeelVec2){low.x - search->half.x, low.y - search->half.y};
    high = (KeelVec2){high.x + search->half.x, high.y + search->half.y};
    if (!spans_meet(from.x, to.x, low.x, high.x) || !spans_meet(from.y, to.y, low.y, high.y)) {
        return false;
    }
    KeelVec2 normal = search->normal;
    double least = normal.x * ((normal.x > 0 ? low.x : high.x) - from.x) +
                   normal.y * ((normal.y > 0 ? low.y : high.y) - from.y);
    double most = normal.x * ((normal.x > 0 ? high.x : low.x) - from.x) +
                  normal.y * ((normal.y > 0 ? high.y : low.y) - from.y);
    return !(least > 0 || most < 0);
}

static void visit_point(const Search *search, KeelActorId actor, KeelVec2 point)
{
    if (meets(search, point, point)) {
        search->visit(search->context, actor, point);
    }
}

static void visit_node(const Search *search, const KeelKdNode *node)
{
    const KeelExtent *extent = &node->extent;
    if (!meets(search, (KeelVec2){extent->low[KEEL_CUT_X], extent->low[KEEL_CUT_Y]},
               (KeelVec2){extent->high[KEEL_CUT_X], extent->high[KEEL_CUT_Y]})) {
        return;
    }
    if (node->cut == KEEL_UNCUT) {
        const KeelLeaf *leaf = (const KeelLeaf *)node;
        for (uint32_t i = 0; i < leaf->count; i++) {
            visit_point(search, leaf->actors[i], leaf->points[i]);
        }
        return;
    }
    const KeelBranch *branch = (const KeelBranch *)node;
    KeelVec2 from = search->corridor->from;
    bool is_above = (node->cut == KEEL_CUT_X ? from.x : from.y) >= branch->middle;
    visit_node(search, branch->children[is_above]);
    visit_node(search, branch->children[!is_above]);
}

void keel_point_index_visit_corridor(const KeelPointIndex *index, const KeelCorridor *corridor,
                                     KeelVisitEntry visit, void *context)
{
    KeelVec2 way = {corridor->to.x - corridor->from.x, corridor->to.y - corridor->from.y};
    KeelVec2 half = corridor->half;
    double length = fabs(way.x) + fabs(way.y);
    double magnitude = fabs(corridor->from.x) + fabs(corridor->from.y) + length + half.x + half.y;
    double margin = magnitude * ROUNDING_MARGIN;
    Search search = {corridor, {half.x + margin, half.y + margin}, {0, 0}, visit, context};
    if (length > 0) {
        search.normal = (KeelVec2){-way.y / length, way.x / length};
    }
    if (index->root) {
        visit_node(&search, index->root);
    }
    for (size_t i = 0; i < index->strays.count; i++) {
        visit_point(&search, index->strays.items[i].actor, index->strays.items[i].point);
    }
}
