#include "core/base/array.h"

#include <stdint.h>

bool keel_array_grow(KeelMemory *memory, void *items, size_t *capacity, size_t total,
                     size_t item_size)
{
    size_t doubled = *capacity * 2;
    size_t wanted = total > doubled ? total : doubled;
    if (wanted > PTRDIFF_MAX / item_size) {
        return false;
    }
    // Copied as bytes, because the caller's pointer is not a `void *`.
    void *block = NULL;
    memcpy(&block, items, sizeof block);
    block = keel_reallocate(memory, block, wanted * item_size);
    if (!block) {
        return false;
    }
    memcpy(items, &block, sizeof block);
    *capacity = wanted;
    return true;
}
