// A hash map from ids or from byte strings to pointers. One map uses one kind of key.
// Zeroed is empty. Values are never NULL. The order of a walk is not defined: never let it show.
#pragma once

#include "core/base/memory.h"

#include <stdbool.h>
#include <stdint.h>

// A large map divides into parts that each grow alone, so that no put moves more than a few of its
// values: growing all of a million at once would hold up several frames.
typedef struct KeelMap {
    union {
        struct KeelMapSlot *slots;
        struct KeelMap *parts;
    };
    size_t count;
    size_t capacity; // zero or a power of two; SIZE_MAX once it has parts
} KeelMap;

// Putting replaces an earlier value, and is false when out of memory. Removing returns the value.
void *keel_map_get_id(const KeelMap *map, uint64_t id);
bool keel_map_put_id(KeelMemory *memory, KeelMap *map, uint64_t id, void *value);
void *keel_map_remove_id(KeelMap *map, uint64_t id);

// Puts a value that has just been removed, under any id. Out of memory, it takes the spare room.
void keel_map_put_back_id(KeelMemory *memory, KeelMap *map, uint64_t id, void *value);

// Puts a new, zeroed block under an id that has no value. NULL when out of memory.
void *keel_map_allocate_id(KeelMemory *memory, KeelMap *map, uint64_t id, size_t size);

// The map borrows the key for as long as it holds the value, which usually contains it.
void *keel_map_get(const KeelMap *map, const void *key, size_t size);
bool keel_map_put(KeelMemory *memory, KeelMap *map, const void *key, size_t size, void *value);
void *keel_map_remove(KeelMap *map, const void *key, size_t size);

// The next value, or NULL at the end. `cursor` starts at 0. The map must not change meanwhile.
void *keel_map_next(const KeelMap *map, size_t *cursor);

// Frees the map, but neither its keys nor its values.
void keel_map_free(KeelMap *map);

// The same, and passes each value to keel_free.
void keel_map_free_with_values(KeelMap *map);
