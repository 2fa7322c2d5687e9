#include "core/space/kd_tree.h"

#include "core/space/shortcuts.h"

#include <math.h>

// Well below a full leaf, so that an actor that paces over a border does not split and merge them.
enum { MERGE_SIZE = KEEL_LEAF_SIZE * 5 / 8 };

// Powers of two, so that every halving is exact.
static const KeelExtent EVERYWHERE = {{-0x1p500, -0x1p500, 0}, {0x1p500, 0x1p500, KEEL_SLOT_COUNT}};

// Branches are kept together, since every search passes through a dozen of them.
typedef struct KeelBranchBlock {
    struct KeelBranchBlock *next;
    KeelBranch branches[46]; // a page of memory
} KeelBranchBlock;

static double coordinate(KeelPointEntry entry, KeelCut cut)
{
    if (cut == KEEL_CUT_SLOT) {
        return keel_reference_slot(entry.actor);
    }
    return cut == KEEL_CUT_X ? entry.point.x : entry.point.y;
}

static bool contains(const KeelExtent *extent, KeelPointEntry entry)
{
    double slot = coordinate(entry, KEEL_CUT_SLOT);
    return keel_extent_covers(extent, entry.point) && slot >= extent->low[KEEL_CUT_SLOT] &&
           slot < extent->high[KEEL_CUT_SLOT];
}

static int side_of(const KeelBranch *branch, KeelPointEntry entry)
{
    return coordinate(entry, branch->node.cut) >= branch->middle;
}

static double middle_of(const KeelExtent *extent, KeelCut cut)
{
    return (extent->low[cut] + extent->high[cut]) / 2;
}

// 0 once it holds only one number.
static double width_of(const KeelExtent *extent, KeelCut cut)
{
    double middle = middle_of(extent, cut);
    bool is_divisible = middle > extent->low[cut] && middle < extent->high[cut];
    return is_divisible ? extent->high[cut] - extent->low[cut] : 0;
}

static KeelCut next_cut(const KeelExtent *extent)
{
    double width = width_of(extent, KEEL_CUT_X);
    double height = width_of(extent, KEEL_CUT_Y);
    if (width == 0 && height == 0) {
        return KEEL_CUT_SLOT;
    }
    return width >= height ? KEEL_CUT_X : KEEL_CUT_Y;
}

static KeelExtent half_of(const KeelBranch *branch, int side)
{
    KeelExtent half = branch->node.extent;
    (side ? half.low : half.high)[branch->node.cut] = branch->middle;
    return half;
}

// All that falls to the node's place in the tree.
static KeelExtent room_of(const KeelKdNode *node)
{
    return node->parent ? half_of(node->parent, node->parent->children[1] == node) : EVERYWHERE;
}

// Widens a span, which unlike other extents owns all its edges.
static void stretch(KeelExtent *span, KeelPointEntry entry)
{
    for (KeelCut cut = KEEL_CUT_X; cut < KEEL_UNCUT; cut++) {
        double value = coordinate(entry, cut);
        span->low[cut] = value < span->low[cut] ? value : span->low[cut];
        span->high[cut] = value > span->high[cut] ? value : span->high[cut];
    }
}

// Halves `room` until a cut goes through the span, and gives the branch that cut.
static void find_cut(KeelBranch *branch, KeelExtent room, const KeelExtent *span)
{
    for (;;) {
        KeelCut cut = next_cut(&room);
        double middle = middle_of(&room, cut);
        if (span->high[cut] < middle) {
            room.high[cut] = middle;
        } else if (span->low[cut] >= middle) {
            room.low[cut] = middle;
        } else {
            branch->node.extent = room;
            branch->node.cut = cut;
            branch->middle = middle;
            return;
        }
    }
}

static void hang(KeelPointIndex *index, KeelBranch *parent, int side, KeelKdNode *node)
{
    *(parent ? &parent->children[side] : &index->root) = node;
    node->parent = parent;
    if (node->cut == KEEL_UNCUT) {
        node->extent = room_of(node);
    }
}

static void replace(KeelPointIndex *index, const KeelKdNode *old, KeelKdNode *node)
{
    hang(index, old->parent, old->parent && old->parent->children[1] == old, node);
}

void keel_leaf_set_velocity(KeelPointIndex *index, KeelLeaf *leaf, uint32_t offset,
                            KeelVec2 velocity)
{
    leaf->velocities[offset] = velocity;
    if (!leaf->in_list.list && (velocity.x != 0 || velocity.y != 0)) {
        keel_list_append(&index->drifting, &leaf->in_list);
    }
}

static void store(KeelPointIndex *index, KeelLeaf *leaf, uint32_t offset, KeelPointEntry entry)
{
    leaf->points[offset] = entry.point;
    leaf->actors[offset] = entry.actor;
    keel_leaf_set_velocity(index, leaf, offset, entry.velocity);
    index->places.items[keel_reference_slot(entry.actor)] = (KeelPointPlace){leaf, offset, true};
}

static void append(KeelPointIndex *index, KeelLeaf *leaf, KeelPointEntry entry)
{
    store(index, leaf, leaf->count++, entry);
}

static KeelLeaf *new_leaf(KeelPointIndex *index)
{
    KeelLink *spare = index->spare_leaves.last;
    KeelLeaf *leaf = spare ? KEEL_CONTAINER(spare, KeelLeaf, in_list)
                           : keel_allocate(index->memory, sizeof *leaf);
    if (leaf) {
        keel_list_remove(&leaf->in_list);
        leaf->node.cut = KEEL_UNCUT;
        leaf->count = 0;
        index->leaf_count++;
    }
    return leaf;
}

// A spare node has no extent, so that no shortcut leads to it.
static void spare_leaf(KeelPointIndex *index, KeelLeaf *leaf)
{
    leaf->node.extent = (KeelExtent){0};
    keel_list_append(&index->spare_leaves, &leaf->in_list);
    index->leaf_count--;
}

static void spare_branch(KeelPointIndex *index, KeelBranch *branch)
{
    branch->node = (KeelKdNode){.parent = index->spare_branches};
    index->spare_branches = branch;
}

// Makes sure of a spare one. False when out of memory.
static bool reserve_branch(KeelPointIndex *index)
{
    if (index->spare_branches) {
        return true;
    }
    KeelBranchBlock *block = keel_allocate(index->memory, sizeof *block);
    if (!block) {
        return false;
    }
    block->next = index->branch_blocks;
    index->branch_blocks = block;
    for (size_t i = 0; i < KEEL_COUNT(block->branches); i++) {
        spare_branch(index, &block->branches[i]);
    }
    return true;
}

// Puts a branch that cuts the span in the node's place. The node goes on the side of its own
// lowest corner, and an empty leaf, which is returned, on the other. NULL when out of memory.
static KeelLeaf *fork_at(KeelPointIndex *index, KeelKdNode *node, const KeelExtent *span)
{
    KeelLeaf *leaf = reserve_branch(index) ? new_leaf(index) : NULL;
    if (!leaf) {
        return NULL;
    }
    KeelBranch *branch = index->spare_branches;
    index->spare_branches = branch->node.parent;
    *branch = (KeelBranch){0};
    find_cut(branch, room_of(node), span);
    int side = node->extent.low[branch->node.cut] >= branch->middle;
    replace(index, node, &branch->node);
    hang(index, branch, side, node);
    hang(index, branch, !side, &leaf->node);
    return leaf;
}

// Returns the branch that took the leaf's place, or NULL when out of memory.
static KeelKdNode *split(KeelPointIndex *index, KeelLeaf *lower)
{
    KeelExtent span = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (uint32_t i = 0; i < KEEL_LEAF_SIZE; i++) {
        stretch(&span, keel_leaf_entry(lower, i));
    }
    KeelLeaf *upper = fork_at(index, &lower->node, &span);
    if (!upper) {
        return NULL;
    }
    KeelBranch *branch = lower->node.parent;
    lower->count = 0;
    for (uint32_t i = 0; i < KEEL_LEAF_SIZE; i++) {
        KeelPointEntry entry = keel_leaf_entry(lower, i);
        append(index, side_of(branch, entry) ? upper : lower, entry);
    }
    keel_shortcuts_fit(index, upper);
    return &branch->node;
}

// A new leaf for an entry that falls to the branch's place, and outside its extent.
static KeelLeaf *leaf_beside(KeelPointIndex *index, KeelKdNode *node, KeelPointEntry entry)
{
    KeelExtent span = node->extent;
    memcpy(span.high, span.low, sizeof span.high);
    stretch(&span, entry);
    return fork_at(index, node, &span);
}

// One with room for the entry, or NULL when out of memory.
static KeelLeaf *leaf_for(KeelPointIndex *index, KeelPointEntry entry)
{
    KeelKdNode *node = index->root;
    while (node) {
        if (node->cut == KEEL_UNCUT) {
            KeelLeaf *leaf = (KeelLeaf *)node;
            if (leaf->count < KEEL_LEAF_SIZE) {
                return leaf;
            }
            node = split(index, leaf);
        } else if (contains(&node->extent, entry)) {
            KeelBranch *branch = (KeelBranch *)node;
            node = branch->children[side_of(branch, entry)];
        } else {
            return leaf_beside(index, node, entry);
        }
    }
    return NULL;
}

bool keel_kd_tree_add(KeelPointIndex *index, KeelPointEntry entry)
{
    KeelLeaf *leaf = index->root ? leaf_for(index, entry) : new_leaf(index);
    if (!leaf) {
        return false;
    }
    if (!index->root) {
        hang(index, NULL, 0, &leaf->node);
    }
    append(index, leaf, entry);
    return true;
}

// Frees the leaf and its parent if its sibling can stand for both. Returns the sibling if that is
// a leaf, which may then go the same way.
static KeelLeaf *merge(KeelPointIndex *index, KeelLeaf *leaf)
{
    KeelBranch *parent = leaf->node.parent;
    KeelKdNode *sibling = parent->children[parent->children[0] == &leaf->node];
    KeelLeaf *heir = sibling->cut == KEEL_UNCUT ? (KeelLeaf *)sibling : NULL;
    if (leaf->count > 0 && (!heir || leaf->count + heir->count > MERGE_SIZE)) {
        return NULL;
    }
    for (uint32_t i = 0; i < leaf->count; i++) {
        append(index, heir, keel_leaf_entry(leaf, i));
    }
    replace(index, &parent->node, sibling);
    spare_branch(index, parent);
    spare_leaf(index, leaf);
    return heir;
}

void keel_kd_tree_remove(KeelPointIndex *index, KeelLeaf *leaf, uint32_t offset)
{
    leaf->count--;
    if (offset < leaf->count) {
        store(index, leaf, offset, keel_leaf_entry(leaf, leaf->count));
    }
    while (leaf && leaf->node.parent) {
        leaf = merge(index, leaf);
    }
    if (leaf && leaf->count == 0) {
        spare_leaf(index, leaf);
        index->root = NULL;
    }
}

static void free_leaves(KeelKdNode *node)
{
    while (node && node->cut != KEEL_UNCUT) {
        free_leaves(((KeelBranch *)node)->children[0]);
        node = ((KeelBranch *)node)->children[1];
    }
    keel_free(node);
}

bool keel_kd_tree_step(KeelPointIndex *index, KeelPointPlace from, KeelPointEntry entry)
{
    KeelKdNode *node = &from.leaf->node;
    while (node->parent && !keel_extent_covers(&node->extent, entry.point)) {
        node = &node->parent->node;
    }
    while (node->cut <= KEEL_CUT_Y) {
        KeelBranch *branch = (KeelBranch *)node;
        node = branch->children[(node->cut == KEEL_CUT_X ? entry.point.x : entry.point.y) >=
                                branch->middle];
    }
    KeelLeaf *leaf = (KeelLeaf *)node;
    if (node->cut != KEEL_UNCUT || leaf->count == KEEL_LEAF_SIZE ||
        !contains(&node->extent, entry)) {
        return false;
    }
    append(index, leaf, entry);
    keel_kd_tree_remove(index, from.leaf, from.offset);
    return true;
}

void keel_kd_tree_free(KeelPointIndex *index)
{
    free_leaves(index->root);
    while (index->branch_blocks) {
        KeelBranchBlock *block = index->branch_blocks;
        index->branch_blocks = block->next;
        keel_free(block);
    }
    while (index->spare_leaves.first) {
        keel_free(new_leaf(index));
    }
    keel_free(index->shortcuts.nodes);
}
