#include "core/base/map.h"

#include "core/base/hash.h"

#include <assert.h>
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

enum { FIRST_CAPACITY = 8, LARGEST_WHOLE = 1 << 14, PART_BITS = 8, PART_COUNT = 1 << PART_BITS };

static const size_t DIVIDED = SIZE_MAX;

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

// A table is a map that has slots: an undivided one, or a part.
static size_t count_tables(const KeelMap *map)
{
    return map->capacity == DIVIDED ? PART_COUNT : 1;
}

static KeelMap *table_at(const KeelMap *map, size_t index)
{
    return map->capacity == DIVIDED ? &map->parts[index] : (KeelMap *)map;
}

// The top of the hash picks the table, and the bottom the slot.
static KeelMap *table_of(const KeelMap *map, Key key)
{
    return table_at(map, key.hash >> (64 - PART_BITS));
}

// The slot that holds the key, or the free one where it belongs.
static Slot *probe(const KeelMap *table, Key key)
{
    size_t mask = table->capacity - 1;
    size_t index = key.hash & mask;
    while (table->slots[index].value && !same_key(table->slots[index].key, key)) {
        index = (index + 1) & mask;
    }
    return &table->slots[index];
}

// The key's table must have room.
static void store(KeelMap *map, Key key, void *value)
{
    KeelMap *table = table_of(map, key);
    Slot *slot = probe(table, key);
    if (!slot->value) {
        map->count++;
        table->count += table != map; // an undivided map is its own table
    }
    *slot = (Slot){key, value};
}

static bool is_full(const KeelMap *table)
{
    return table->count * 4 >= table->capacity * 3;
}

static bool resize(KeelMemory *memory, KeelMap *table, size_t capacity)
{
    KeelMap larger = {.slots = keel_allocate(memory, capacity * sizeof(Slot)),
                      .capacity = capacity};
    if (!larger.slots) {
        return false;
    }
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->slots[i].value) {
            store(&larger, table->slots[i].key, table->slots[i].value);
        }
    }
    keel_free(table->slots);
    *table = larger;
    return true;
}

static bool make_room(KeelMemory *memory, KeelMap *table)
{
    return !is_full(table) ||
           resize(memory, table, table->capacity ? 2 * table->capacity : FIRST_CAPACITY);
}

static bool fill_parts(KeelMemory *memory, KeelMap *divided, const KeelMap *whole)
{
    for (size_t i = 0; i < PART_COUNT; i++) {
        if (!resize(memory, &divided->parts[i], 2 * LARGEST_WHOLE / PART_COUNT)) {
            return false;
        }
    }
    for (size_t i = 0; i < whole->capacity; i++) {
        Slot slot = whole->slots[i];
        if (!slot.value) {
            continue;
        }
        if (!make_room(memory, table_of(divided, slot.key))) {
            return false;
        }
        store(divided, slot.key, slot.value);
    }
    return true;
}

static bool divide(KeelMemory *memory, KeelMap *map)
{
    KeelMap divided = {.parts = keel_allocate(memory, PART_COUNT * sizeof *map),
                       .capacity = DIVIDED};
    if (!divided.parts) {
        return false;
    }
    if (!fill_parts(memory, &divided, map)) {
        keel_map_free(&divided);
        return false;
    }
    keel_map_free(map);
    *map = divided;
    return true;
}

static bool make_room_for(KeelMemory *memory, KeelMap *map, Key key)
{
    bool must_divide = map->capacity == LARGEST_WHOLE && is_full(map);
    return (!must_divide || divide(memory, map)) && make_room(memory, table_of(map, key));
}

static void *get(const KeelMap *map, Key key)
{
    return map->count > 0 ? probe(table_of(map, key), key)->value : NULL;
}

static bool put(KeelMemory *memory, KeelMap *map, Key key, void *value)
{
    if (is_full(table_of(map, key)) && !get(map, key) && !make_room_for(memory, map, key)) {
        return false;
    }
    store(map, key, value);
    return true;
}

// Moves later slots of the run back into the gap, so that no tombstone is needed.
static void close_gap(KeelMap *table, size_t gap)
{
    Slot *slots = table->slots;
    size_t mask = table->capacity - 1;
    for (size_t index = (gap + 1) & mask; slots[index].value; index = (index + 1) & mask) {
        size_t from_home = (index - slots[index].key.hash) & mask;
        if (from_home >= ((index - gap) & mask)) {
            slots[gap] = slots[index];
            gap = index;
        }
    }
    slots[gap] = (Slot){0};
}

static void *take(KeelMap *map, Key key)
{
    KeelMap *table = table_of(map, key);
    Slot *slot = map->count > 0 ? probe(table, key) : NULL;
    void *value = slot ? slot->value : NULL;
    if (value) {
        close_gap(table, (size_t)(slot - table->slots));
        map->count--;
        table->count -= table != map;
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

void keel_map_put_back_id(KeelMemory *memory, KeelMap *map, uint64_t id, void *value)
{
    Key key = id_key(id);
    if (!put(memory, map, key, value)) {
        assert(table_of(map, key)->count + 1 < table_of(map, key)->capacity);
        store(map, key, value);
    }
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

// A cursor is the index of a slot, and in its lowest bits that of the table.
void *keel_map_next(const KeelMap *map, size_t *cursor)
{
    for (;;) {
        size_t index = *cursor % PART_COUNT;
        const KeelMap *table = table_at(map, index);
        while (*cursor / PART_COUNT < table->capacity) {
            void *value = table->slots[*cursor / PART_COUNT].value;
            *cursor += PART_COUNT;
            if (value) {
                return value;
            }
        }
        if (index + 1 == count_tables(map)) {
            return NULL;
        }
        *cursor = index + 1;
    }
}

void keel_map_free(KeelMap *map)
{
    for (size_t i = 0; i < count_tables(map); i++) {
        keel_free(table_at(map, i)->slots);
    }
    if (map->capacity == DIVIDED) {
        keel_free(map->parts);
    }
    *map = (KeelMap){0};
}

void keel_map_free_with_values(KeelMap *map)
{
    void *value = NULL;
    for (size_t cursor = 0; (value = keel_map_next(map, &cursor));) {
        keel_free(value);
    }
    keel_map_free(map);
}
