#include "core/value/entries.h"

#include "core/base/hash.h"

enum { UNINDEXED_LIMIT = 8 };

// A key in a form that needs no KeelString.
typedef struct Key {
    KeelType type;
    uint64_t bits; // a string's size
    const char *bytes;
} Key;

static Key key_of(KeelValue value)
{
    Key key = {.type = value.type};
    if (value.type == KEEL_STRING) {
        key.bits = value.string->size;
        key.bytes = value.string->bytes;
    } else if (value.type == KEEL_BOOLEAN) {
        key.bits = value.boolean;
    } else {
        key.bits = (uint64_t)value.integer; // or the bits of a float or a reference
    }
    return key;
}

// Keys may come from the network. The secret only places them in the index, never in `items`, so
// their order does not depend on it.
static uint32_t hash(const KeelEntries *entries, Key key)
{
    uint64_t secret = keel_memory_secret(keel_memory_of(entries->items));
    return (uint32_t)(key.bytes ? keel_hash_secret_bytes(secret, key.bytes, key.bits)
                                : keel_hash_secret_integer(secret, key.bits));
}

static bool has_key(const KeelEntry *entry, Key key)
{
    if (entry->key.type != key.type) {
        return false;
    }
    Key own = key_of(entry->key);
    return own.bits == key.bits &&
           (!own.bytes || !key.bytes || memcmp(own.bytes, key.bytes, key.bits) == 0);
}

static KeelEntry *find(const KeelEntries *entries, Key key)
{
    if (!entries->index) {
        for (size_t i = 0; i < entries->count; i++) {
            if (has_key(&entries->items[i], key)) {
                return &entries->items[i];
            }
        }
        return NULL;
    }
    uint32_t mask = entries->index_mask;
    for (uint32_t at = hash(entries, key) & mask; entries->index[at]; at = (at + 1) & mask) {
        KeelEntry *entry = &entries->items[entries->index[at] - 1];
        if (has_key(entry, key)) {
            return entry;
        }
    }
    return NULL;
}

KeelEntry *keel_entries_find(const KeelEntries *entries, KeelValue key)
{
    return key.type == KEEL_NIL ? NULL : find(entries, key_of(key));
}

KeelEntry *keel_entries_find_named(const KeelEntries *entries, const char *name, size_t size)
{
    return find(entries, (Key){KEEL_STRING, size, name});
}

// Takes over the place of a dead entry in the index, or a key that comes and goes would lengthen
// its own run each time.
static KeelEntry *push(KeelEntries *entries, KeelEntry entry)
{
    if (entries->index) {
        uint32_t at = hash(entries, key_of(entry.key)) & entries->index_mask;
        while (entries->index[at] && entries->items[entries->index[at] - 1].key.type != KEEL_NIL) {
            at = (at + 1) & entries->index_mask;
        }
        entries->index[at] = entries->count + 1;
    }
    entries->items[entries->count] = entry;
    entries->live++;
    return &entries->items[entries->count++];
}

// The index shares a block with the items, and is at most half full.
static bool allocate(KeelMemory *memory, KeelEntries *entries, size_t capacity)
{
    size_t index_size = capacity > UNINDEXED_LIMIT ? 1 : 0;
    while (index_size > 0 && index_size < capacity * 2) {
        index_size *= 2;
    }
    entries->items =
        keel_allocate(memory, capacity * sizeof(KeelEntry) + index_size * sizeof(uint32_t));
    if (!entries->items) {
        return false;
    }
    entries->capacity = (uint32_t)capacity;
    if (index_size > 0) {
        entries->index = (uint32_t *)(entries->items + capacity);
        entries->index_mask = (uint32_t)index_size - 1;
    }
    return true;
}

static bool is_kept(const KeelEntry *entry)
{
    return entry->slot.value.type != KEEL_NIL || entry->slot.is_overridden;
}

bool keel_entries_reserve(KeelMemory *memory, KeelEntries *entries, size_t extra)
{
    if (extra <= entries->capacity - entries->count) {
        return true;
    }
    size_t kept = 0;
    for (size_t i = 0; i < entries->count; i++) {
        kept += is_kept(&entries->items[i]);
    }
    KeelEntries compact = {0};
    if (extra > KEEL_VALUE_SIZE_LIMIT || !allocate(memory, &compact, kept * 2 + extra)) {
        return false;
    }
    for (size_t i = 0; i < entries->count; i++) {
        if (is_kept(&entries->items[i])) {
            push(&compact, entries->items[i]);
        } else {
            keel_value_release(entries->items[i].key);
        }
    }
    compact.live = entries->live;
    keel_free(entries->items);
    *entries = compact;
    return true;
}

KeelSlot *keel_entries_add(KeelEntries *entries, KeelValue key)
{
    KeelEntry entry = {.key = keel_value_retain(key)};
    entry.slot.is_added = !keel_entries_extract(entries, key).is_overridden;
    return &push(entries, entry)->slot;
}

KeelSlot keel_entries_extract(KeelEntries *entries, KeelValue key)
{
    KeelEntry *entry = keel_entries_find(entries, key);
    if (!entry) {
        return (KeelSlot){0};
    }
    KeelSlot slot = entry->slot;
    entries->live -= slot.value.type != KEEL_NIL;
    keel_value_release(entry->key);
    *entry = (KeelEntry){0};
    return slot;
}

void keel_entries_free(KeelEntries *entries)
{
    for (size_t i = 0; i < entries->count; i++) {
        keel_value_release(entries->items[i].key);
    }
    keel_free(entries->items);
    *entries = (KeelEntries){0};
}
