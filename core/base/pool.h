// Small blocks in classes of size, for one thread. They have no headers, blocks made together lie
// together, and freeing merges nothing. The pages of an arena serve any class, and an arena goes
// back to the source once it is empty.
#pragma once

#include "core/base/list.h"
#include "core/base/memory.h"

enum { KEEL_POOL_GRAIN = 16, KEEL_POOL_LARGEST = 256 };

// Set `source` and zero the rest. It must not move once it is used.
typedef struct KeelPool {
    KeelAllocator source;
    KeelList pages[KEEL_POOL_LARGEST / KEEL_POOL_GRAIN]; // those with room, by class
    KeelList arenas;                                     // those with a page to spare
} KeelPool;

// As a KeelAllocator's `resize`. Larger blocks come straight from the source. Shrinking can fail.
void *keel_pool_resize(KeelPool *pool, void *block, size_t old_size, size_t new_size);

// Gives back what was kept in reserve. Every block must have been freed.
void keel_pool_free(KeelPool *pool);
