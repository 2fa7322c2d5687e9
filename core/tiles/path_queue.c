#include "core/tiles/path_queue.h"

void keel_path_queue_restart(KeelPathQueue *queue, int64_t estimate)
{
    queue->least = estimate;
    for (int list = 0; list <= KEEL_PATH_RISES; list++) {
        queue->lists[list].count = 0;
        queue->taken[list] = 0;
    }
}

void keel_path_queue_free(KeelPathQueue *queue)
{
    for (int list = 0; list <= KEEL_PATH_RISES; list++) {
        keel_array_free(&queue->lists[list]);
    }
}

static int64_t first_estimate(const KeelPathQueue *queue, int list)
{
    size_t first = queue->taken[list];
    return first < queue->lists[list].count ? queue->lists[list].items[first].estimate : INT64_MAX;
}

// Once that is half of the list, so that memory follows the search's edge and not its area.
static void drop_taken(KeelOpenCells *cells, size_t *taken)
{
    if (*taken > cells->count / 2) {
        cells->count -= *taken;
        memmove(cells->items, cells->items + *taken, cells->count * sizeof *cells->items);
        *taken = 0;
    }
}

// Moves every cell with the next estimate into the first list.
static KeelStatus advance(KeelMemory *memory, KeelPathQueue *queue)
{
    queue->least = INT64_MAX;
    for (int list = 1; list <= KEEL_PATH_RISES; list++) {
        int64_t estimate = first_estimate(queue, list);
        queue->least = estimate < queue->least ? estimate : queue->least;
    }
    if (queue->least == INT64_MAX) {
        return KEEL_NOT_FOUND;
    }
    for (int list = 1; list <= KEEL_PATH_RISES; list++) {
        while (first_estimate(queue, list) == queue->least) {
            KeelOpenCell cell = queue->lists[list].items[queue->taken[list]++];
            if (!keel_array_push(memory, &queue->lists[0], cell)) {
                return KEEL_NO_MEMORY;
            }
        }
        drop_taken(&queue->lists[list], &queue->taken[list]);
    }
    return KEEL_OK;
}

KeelStatus keel_path_queue_take(KeelMemory *memory, KeelPathQueue *queue, KeelOpenCell *cell)
{
    KeelOpenCells *least = &queue->lists[0];
    KeelStatus status = least->count > 0 ? KEEL_OK : advance(memory, queue);
    if (status == KEEL_OK) {
        *cell = least->items[--least->count];
    }
    return status;
}
