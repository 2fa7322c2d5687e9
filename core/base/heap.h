// A priority queue whose nodes live inside the items, so that adding cannot fail. Adding and
// removing take logarithmic time at worst. Zeroed is empty. An item may not move while in a heap.
#pragma once

#include <stdint.h>

typedef struct KeelHeapNode {
    // The highest priority comes first, and of equals the lowest order. Set both before adding.
    int64_t priority;
    uint64_t order;

    struct KeelHeapNode *parent;
    struct KeelHeapNode *left;
    struct KeelHeapNode *right;
    int rank; // nodes on the path down the right side; 0 while in no heap
} KeelHeapNode;

typedef struct KeelHeap {
    KeelHeapNode *first; // NULL while empty
} KeelHeap;

void keel_heap_add(KeelHeap *heap, KeelHeapNode *node);

// Harmless on a node that is in no heap.
void keel_heap_remove(KeelHeap *heap, KeelHeapNode *node);
