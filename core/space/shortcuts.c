#include "core/space/shortcuts.h"

#include <float.h>
#include <math.h>

// A smaller tree is quickly walked.
enum { FEWEST_LEAVES = 16, MANTISSA_BITS = 52 };

// Within these, the edges of cells are exact.
static const double MOST_CELLS = 0x1p50;
static const double SMALLEST_CELL = 0x1p-400;
static const double LARGEST_CELL = 0x1p400;

static uint64_t bits_of(double number)
{
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static double power_of_two_above(double number)
{
    uint64_t bits = ((bits_of(number) >> MANTISSA_BITS) + 1) << MANTISSA_BITS;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static double width_of(const KeelKdNode *node, KeelCut cut)
{
    return node->extent.high[cut] - node->extent.low[cut];
}

static inline bool covers(const KeelKdNode *node, KeelVec2 corner, double size)
{
    return keel_extent_covers(&node->extent, corner) && width_of(node, KEEL_CUT_Y) >= size;
}

// A leaf may be larger than the cell. A branch is the very cell: a square, and so cut on X.
static inline bool stands_for(const KeelKdNode *node, KeelVec2 corner, double size)
{
    double width = width_of(node, KEEL_CUT_X);
    bool is_whole =
        node->cut == KEEL_UNCUT ? width >= size : width == size && node->cut == KEEL_CUT_X;
    return is_whole && covers(node, corner, size);
}

// NULL if no node stands for the cell, as where halvings were skipped.
__attribute__((noinline)) static const KeelKdNode *look_up(const KeelKdNode *node, double x,
                                                           double y, double size)
{
    while (!stands_for(node, (KeelVec2){x, y}, size)) {
        if (node->cut > KEEL_CUT_Y || !covers(node, (KeelVec2){x, y}, size)) {
            return NULL;
        }
        const KeelBranch *branch = (const KeelBranch *)node;
        node = branch->children[(node->cut == KEEL_CUT_X ? x : y) >= branch->middle];
    }
    return node;
}

// The table is a square that wraps around, so cells that are near each other never share a place.
static inline const KeelKdNode *node_of(const KeelPointIndex *index, int64_t x, int64_t y,
                                        double size)
{
    const KeelShortcuts *shortcuts = &index->shortcuts;
    uint64_t mask = shortcuts->side - 1;
    uint64_t shift = (bits_of(size) >> MANTISSA_BITS) * (mask / 3);
    const KeelKdNode **place =
        &shortcuts->nodes[(((uint64_t)y + shift) & mask) * shortcuts->side + ((uint64_t)x & mask)];
    KeelVec2 corner = {(double)x * size, (double)y * size};
    if (!*place || !stands_for(*place, corner, size)) {
        *place = look_up(index->root, corner.x, corner.y, size);
    }
    return *place;
}

size_t keel_shortcuts_find(const KeelPointIndex *index, KeelVec2 low, KeelVec2 high,
                           const KeelKdNode **nodes)
{
    nodes[0] = index->root;
    double span = keel_greater(high.x - low.x, high.y - low.y);
    if (!index->shortcuts.nodes || !(span >= 0 && span < LARGEST_CELL)) {
        return 1;
    }
    double size = keel_greater(power_of_two_above(span), index->shortcuts.leaf_size);
    double scale = 1 / size;
    if (!((fabs(low.x) + fabs(low.y)) * scale < MOST_CELLS)) {
        return 1;
    }
    // A product may underflow to 0 from below.
    int64_t left = keel_round_down(low.x * scale - DBL_MIN);
    int64_t right = keel_round_down(high.x * scale);
    int64_t bottom = keel_round_down(low.y * scale - DBL_MIN);
    int64_t top = keel_round_down(high.y * scale);
    if (((left ^ right) | (bottom ^ top)) == 0) {
        const KeelKdNode *node = node_of(index, left, bottom, size);
        nodes[0] = node ? node : index->root;
        return 1;
    }
    const KeelKdNode *corners[] = {
        node_of(index, left, bottom, size), node_of(index, right, bottom, size),
        node_of(index, left, top, size), node_of(index, right, top, size)};
    if (!corners[0] || !corners[1] || !corners[2] || !corners[3]) {
        return 1;
    }
    // Without branches, which would be mispredicted.
    size_t count = 1;
    nodes[0] = corners[0];
    nodes[count] = corners[1];
    count += corners[1] != corners[0];
    nodes[count] = corners[2];
    count += corners[2] != corners[0];
    nodes[count] = corners[3];
    count += (corners[3] != corners[1]) & (corners[3] != corners[2]);
    return count;
}

void keel_shortcuts_fit(KeelPointIndex *index, const KeelLeaf *leaf)
{
    KeelShortcuts *shortcuts = &index->shortcuts;
    double size = keel_lesser(width_of(&leaf->node, KEEL_CUT_X), width_of(&leaf->node, KEEL_CUT_Y));
    shortcuts->leaf_size = keel_lesser(keel_greater(size, SMALLEST_CELL), LARGEST_CELL);
    if (index->leaf_count < FEWEST_LEAVES ||
        shortcuts->side * shortcuts->side >= 2 * index->leaf_count) {
        return;
    }
    size_t side = shortcuts->side ? 2 * shortcuts->side : 8;
    const KeelKdNode **nodes = keel_allocate(index->memory, side * side * sizeof(KeelKdNode *));
    if (nodes) {
        keel_free(shortcuts->nodes);
        shortcuts->nodes = nodes;
        shortcuts->side = side;
    }
}
