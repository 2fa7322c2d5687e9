// A growable array of any type. Zeroed is empty. Growing moves the items.
#pragma once

#include "core/base/memory.h"

#include <stdbool.h>
#include <string.h>

#define KEEL_ARRAY(Type)                                                                           \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

// The number of items in a fixed-size C array.
#define KEEL_COUNT(items) (sizeof(items) / sizeof((items)[0]))

// Makes room for `total` items. False when out of memory.
#define keel_array_reserve(memory, array, total)                                                   \
    ((total) <= (array)->capacity ||                                                               \
     keel_array_grow((memory), &(array)->items, &(array)->capacity, (total),                       \
                     sizeof *(array)->items))

// Appends an item. False when out of memory.
#define keel_array_push(memory, array, ...)                                                        \
    (keel_array_reserve((memory), (array), (array)->count + 1) &&                                  \
     ((array)->items[(array)->count++] = (__VA_ARGS__), true))

// Removes the item at `index` and keeps the order of the rest.
#define keel_array_remove(array, index)                                                            \
    ((array)->count--, memmove((array)->items + (index), (array)->items + (index) + 1,             \
                               ((array)->count - (index)) * sizeof *(array)->items))

#define keel_array_free(array) (keel_free((array)->items), memset((array), 0, sizeof *(array)))

// Behind keel_array_reserve. `items` is the address of the array's pointer.
bool keel_array_grow(KeelMemory *memory, void *items, size_t *capacity, size_t total,
                     size_t item_size);
