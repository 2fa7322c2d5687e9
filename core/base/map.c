#include "core/base/map.h"

#include "core/base/hash.h"

#include <string.h>

// The hash of an id is a bijection, so it stands for the id and such a key has no bytes.
typedef struct Key {
    uint64_t hash;
    const void *bytes;
    size_t size;
} Key;

typedef struct KeelMapSlot {
    Key key;
    void *value; // NULL while the slot is free
} Slot;

enum { FIRST_CAPACITY = 8 };

static Key id_key(uint64_t id)
{
    return (Key){.hash = keel_hash_integer(id)};
}

static Key bytes_key(const void *bytes, size_t size)
{
    return (Key){keel_hash_bytes(bytes, size), bytes, size};
}

static bool same_key(Key a, Key b)
{
    return a.hash == b.hash && a.size == b.size &&
           (a.size == 0 || memcmp(a.bytes, b.bytes, a.size) == 0);
}

// The slot that holds the key, or the free one where it belongs.
static Slot *probe(const KeelMap *map, Key key)
{
    size_t mask = map->capacity - 1;
    size_t index = key.hash & mask;
    while (map->slots[index].value && !same_key(map->slots[index].key, key)) {
        index = (index + 1) & mask;
    }
    return &map->slots[index];
}

static bool grow(KeelMemory *memory, KeelMap *map)
{
    KeelMap larger = {.count = map->count};
    larger.capacity = map->capacity ? map->capacity * 2 : FIRST_CAPACITY;
    larger.slots = keel_allocate(memory, larger.capacity * sizeof(Slot));
    if (!larger.slots) {
        return false;
    }
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].value) {
            *probe(&larger, map->slots[i].key) = map->slots[i];
        }
    }
    keel_free(map->slots);
    *map = larger;
    return true;
}

static void *get(const KeelMap *map, Key key)
{
    return map->count > 0 ? probe(map, key)->value : NULL;
}

static bool put(KeelMemory *memory, KeelMap *map, Key key, void *value)
{
    bool is_full = map->count * 4 >= map->capacity * 3;
    if (is_full && !get(map, key) && !grow(memory, map)) {
        return false;
    }
    Slot *slot = probe(map, key);
    map->count += slot->value == NULL;
    *slot = (Slot){key, value};
    return true;
}

// Moves later slots of the run back into the gap, so that no tombstone is needed.
static void close_gap(KeelMap *map, size_t gap)
{
    size_t mask = map->capacity - 1;
    for (size_t index = (gap + 1) & mask; map->slots[index].value; index = (index + 1) & mask) {
        size_t from_home = (index - map->slots[index].key.hash) & mask;
        if (from_home >= ((index - gap) & mask)) {
            map->slots[gap] = map->slots[index];
            gap = index;
        }
    }
    map->slots[gap] = (Slot){0};
}

static void *take(KeelMap *map, Key key)
{
    Slot *slot = map->count > 0 ? probe(map, key) : NULL;
    void *value = slot ? slot->value : NULL;
    if (value) {
        close_gap(map, (size_t)(slot - map->slots));
        map->count--;
    }
    return value;
}

void *keel_map_get_id(const KeelMap *map, uint64_t id)
{
    return get(map, id_key(id));
}

bool keel_map_put_id(KeelMemory *memory, KeelMap *map, uint64_t id, void *value)
{
    return put(memory, map, id_key(id), value);
}

void *keel_map_allocate_id(KeelMemory *memory, KeelMap *map, uint64_t id, size_t size)
{
    void *value = keel_allocate(memory, size);
    if (!value || !keel_map_put_id(memory, map, id, value)) {
        keel_free(value);
        return NULL;
    }
    return value;
}

void *keel_map_remove_id(KeelMap *map, uint64_t id)
{
    return take(map, id_key(id));
}

void *keel_map_get(const KeelMap *map, const void *key, size_t size)
{
    return get(map, bytes_key(key, size));
}

bool keel_map_put(KeelMemory *memory, KeelMap *map, const void *key, size_t size, void *value)
{
    return put(memory, map, bytes_key(key, size), value);
}

void *keel_map_remove(KeelMap *map, const void *key, size_t size)
{
    return take(map, bytes_key(key, size));
}

void *keel_map_next(const KeelMap *map, size_t *cursor)
{
    while (*cursor < map->capacity) {
        void *value = map->slots[(*cursor)++].value;
        if (value) {
            return value;
        }
    }
    return NULL;
}

void keel_map_free(KeelMap *map)
{
    keel_free(map->slots);
    *map = (KeelMap){0};
}

void keel_map_free_with_values(KeelMap *map)
{
    for (size_t i = 0; i < map->capacity; i++) {
        keel_free(map->slots[i].value);
    }
    keel_map_free(map);
}
