// A leftist heap: the path down the right side is always the shortest, and merging follows it.
#include "core/base/heap.h"

#include <stdbool.h>
#include <stddef.h>

static bool precedes(const KeelHeapNode *a, const KeelHeapNode *b)
{
    return a->priority != b->priority ? a->priority > b->priority : a->order < b->order;
}

static int rank_of(const KeelHeapNode *node)
{
    return node ? node->rank : 0;
}

// Puts the shorter side on the right. True if that changed the node's rank.
static bool lean_left(KeelHeapNode *node)
{
    if (rank_of(node->left) < rank_of(node->right)) {
        KeelHeapNode *shorter = node->left;
        node->left = node->right;
        node->right = shorter;
    }
    int old_rank = node->rank;
    node->rank = rank_of(node->right) + 1;
    return node->rank != old_rank;
}

static KeelHeapNode *merge(KeelHeapNode *parent, KeelHeapNode *a, KeelHeapNode *b)
{
    KeelHeapNode *top = !a || (b && precedes(b, a)) ? b : a;
    if (a && b) {
        top->right = merge(top, top->right, top == a ? b : a);
        lean_left(top);
    }
    if (top) {
        top->parent = parent;
    }
    return top;
}

void keel_heap_add(KeelHeap *heap, KeelHeapNode *node)
{
    node->left = NULL;
    node->right = NULL;
    node->rank = 1;
    heap->first = merge(NULL, heap->first, node);
}

void keel_heap_remove(KeelHeap *heap, KeelHeapNode *node)
{
    if (node->rank == 0) {
        return;
    }
    KeelHeapNode *parent = node->parent;
    KeelHeapNode **place = &heap->first;
    if (parent) {
        place = parent->left == node ? &parent->left : &parent->right;
    }
    *place = merge(parent, node->left, node->right);
    node->rank = 0;
    while (parent && lean_left(parent)) {
        parent = parent->parent;
    }
}
