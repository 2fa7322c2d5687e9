// The open list of a search on a grid. A step raises A*'s estimate of the whole path by one of only
// six amounts, and estimates are taken in rising order. So the cells that rose by one amount arrive
// sorted, and six plain lists do the work of a heap.
#pragma once

#include "core/base/array.h"
#include "core/grid/grid.h"

// What steps cost. Their ratio is so near the square root of 2 that sums of up to 500 million
// steps compare as the true lengths do, with no rounding.
#define KEEL_STRAIGHT_COST INT64_C(543339720)
#define KEEL_DIAGONAL_COST INT64_C(768398401)

enum { KEEL_PATH_RISES = 5 }; // apart from 0

typedef struct KeelOpenCell {
    int64_t estimate;
    struct KeelPathPage *page;
    int32_t x; // within the page
    int32_t y;
} KeelOpenCell;

typedef KEEL_ARRAY(KeelOpenCell) KeelOpenCells;

// Zeroed is empty.
typedef struct KeelPathQueue {
    int64_t least; // estimate
    // lists[0] has that estimate. It is taken newest first, which crosses open ground directly.
    KeelOpenCells lists[1 + KEEL_PATH_RISES];
    size_t taken[1 + KEEL_PATH_RISES]; // from the front of each other list
} KeelPathQueue;

// Empties it for a search whose first cell has this estimate, and keeps its memory.
void keel_path_queue_restart(KeelPathQueue *queue, int64_t estimate);
void keel_path_queue_free(KeelPathQueue *queue);

// For the first cell, or a neighbour of the one last taken. False when out of memory.
static inline bool keel_path_queue_add(KeelMemory *memory, KeelPathQueue *queue, KeelOpenCell cell)
{
    // The rises are 0, 2 - r, 2r - 2, r, 2 and 2r, where r is the square root of 2.
    int64_t rise = cell.estimate - queue->least;
    int list = (rise > 0) + (rise > 2 * KEEL_STRAIGHT_COST - KEEL_DIAGONAL_COST) +
               (rise >= KEEL_DIAGONAL_COST) + (rise > KEEL_DIAGONAL_COST) +
               (rise > 2 * KEEL_STRAIGHT_COST);
    KeelOpenCells *cells = &queue->lists[list];
    return keel_array_push(memory, cells, cell);
}

// Takes a cell with the least estimate. KEEL_NOT_FOUND when there is none.
KeelStatus keel_path_queue_take(KeelMemory *memory, KeelPathQueue *queue, KeelOpenCell *cell);
