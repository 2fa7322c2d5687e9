#include "core/value/table.h"

#include "core/value/describe.h"
#include "core/value/entries.h"
#include "core/value/write.h"

#include <assert.h>
#include <math.h>

KeelStatus keel_table_new(KeelMemory *memory, KeelValue *table)
{
    KeelNode *node = keel_node_new(memory, KEEL_TABLE, 0);
    if (!node) {
        return KEEL_NO_MEMORY;
    }
    *table = keel_node_value(node);
    return KEEL_OK;
}

KeelStatus keel_table_reserve(KeelNode *table, size_t items, size_t keys)
{
    KeelMemory *memory = keel_memory_of(table);
    bool has_room = keel_array_reserve(memory, &table->list, items) &&
                    keel_entries_reserve(memory, &table->entries, keys);
    return has_room ? KEEL_OK : KEEL_NO_MEMORY;
}

size_t keel_table_length(const KeelNode *table)
{
    return table->list.count;
}

size_t keel_table_count(const KeelNode *table)
{
    return table->list.count - table->holes + table->entries.live;
}

bool keel_table_is_list(const KeelNode *table)
{
    return table->holes == 0 && table->entries.live == 0;
}

static KeelValue position_key(size_t position)
{
    return keel_integer((int64_t)position);
}

static bool is_position(KeelValue key, size_t last)
{
    return key.type == KEEL_INTEGER && key.integer >= 1 && (uint64_t)key.integer <= last;
}

// A slot of the list, which may be a hole, or a live entry's, or NULL.
static KeelSlot *find_slot(const KeelNode *table, KeelValue key)
{
    if (is_position(key, table->list.count)) {
        return &table->list.items[key.integer - 1];
    }
    KeelEntry *entry = keel_entries_find(&table->entries, key);
    return entry && entry->slot.value.type != KEEL_NIL ? &entry->slot : NULL;
}

KeelValue keel_table_get(const KeelNode *table, KeelValue key)
{
    const KeelSlot *slot = find_slot(table, keel_value_to_integer(key));
    return slot ? slot->value : (KeelValue){0};
}

KeelValue keel_table_get_named(const KeelNode *table, const char *name, size_t size)
{
    const KeelEntry *entry = keel_entries_find_named(&table->entries, name, size);
    return entry ? entry->slot.value : (KeelValue){0};
}

bool keel_table_is_overridden(const KeelNode *table, KeelValue key)
{
    const KeelSlot *slot = find_slot(table, keel_value_to_integer(key));
    return slot && slot->is_overridden;
}

// Adds an empty slot to the list, and after it the entries whose keys now follow on.
static KeelSlot *extend_list(KeelNode *table)
{
    size_t first = table->list.count + 1;
    size_t last = first;
    while (table->entries.live > 0 && find_slot(table, position_key(last + 1))) {
        last++;
    }
    if (!keel_array_reserve(keel_memory_of(table), &table->list, last)) {
        return NULL;
    }
    for (size_t position = first; position <= last; position++) {
        table->list.items[position - 1] =
            keel_entries_extract(&table->entries, position_key(position));
    }
    table->list.count = last;
    table->is_overridden = true;
    return &table->list.items[first - 1];
}

// A queue that is emptied from the front would otherwise grow for ever.
static bool should_spill(const KeelNode *table)
{
    enum { HARMLESS_HOLES = 32 };
    return table->list.count == table->list.capacity && table->holes > HARMLESS_HOLES &&
           table->holes > table->list.count / 4 * 3;
}

// Moves all that lies after the list's first hole to the entries, which must have room.
static void spill_list(KeelNode *table)
{
    size_t kept = 0;
    while (table->list.items[kept].value.type != KEEL_NIL) {
        kept++;
    }
    for (size_t i = kept; i < table->list.count; i++) {
        if (table->list.items[i].value.type != KEEL_NIL) {
            *keel_entries_add(&table->entries, position_key(i + 1)) = table->list.items[i];
        }
    }
    table->list.count = kept;
    table->holes = 0;
    table->is_overridden = true;
}

// An empty slot for a key that has none, or NULL when out of memory.
static KeelSlot *add_slot(KeelNode *table, KeelValue key)
{
    bool is_next = is_position(key, table->list.count + 1);
    if (is_next && !should_spill(table)) {
        return extend_list(table);
    }
    size_t spilled = is_next ? table->list.count - table->holes : 0;
    if (!keel_entries_reserve(keel_memory_of(table), &table->entries, spilled + 1)) {
        return NULL;
    }
    if (is_next) {
        spill_list(table);
    }
    // A patch could not tell such a key from an item that its list has lost.
    table->is_overridden |= table->list.count > 0 && is_position(key, SIZE_MAX);
    return keel_entries_add(&table->entries, key);
}

static void clear_key(KeelNode *table, KeelValue key)
{
    KeelSlot *slot = find_slot(table, key);
    if (!slot || slot->value.type == KEEL_NIL) {
        return;
    }
    KeelWrite write = {.node = table, .growth = -(int64_t)keel_key_size(key)};
    bool is_in_list = is_position(key, table->list.count);
    keel_write_clear(&write, slot);
    if (is_in_list) {
        table->holes++;
        keel_node_trim_list(table);
    } else {
        table->entries.live--;
    }
    keel_write_end(&write);
}

static bool is_key(KeelValue key)
{
    return key.type != KEEL_NIL && key.type != KEEL_PREFAB_REF && !keel_is_node(key) &&
           !(key.type == KEEL_FLOAT && isnan(key.number));
}

KeelStatus keel_table_take(KeelNode *table, KeelValue key, KeelValue value, KeelError *error)
{
    if (!is_key(key)) {
        keel_error_set(error,
                       "a key must be a string, a number, a boolean, an actor or a player, got %s",
                       keel_value_brief(key).text);
        keel_value_release(value);
        return KEEL_INVALID;
    }
    key = keel_value_to_integer(key);
    if (value.type == KEEL_NIL) {
        clear_key(table, key);
        return KEEL_OK;
    }
    KeelSlot *slot = find_slot(table, key);
    KeelWrite write = {.node = table, .key = key, .value = value};
    write.growth = slot ? 0 : (int64_t)keel_key_size(key);
    KeelStatus status = keel_write_admit(&write, slot ? slot->value : (KeelValue){0}, error);
    if (status != KEEL_OK) {
        return status;
    }
    if (slot) {
        table->holes -= slot->value.type == KEEL_NIL;
    } else {
        slot = add_slot(table, key);
    }
    if (!slot) {
        return keel_write_refuse_memory(&write, error);
    }
    keel_write_commit(&write, slot);
    return KEEL_OK;
}

KeelStatus keel_table_set(KeelNode *table, KeelValue key, KeelValue value, KeelError *error)
{
    return keel_table_take(table, key, keel_value_retain(value), error);
}

KeelStatus keel_table_take_named(KeelNode *table, const char *name, KeelValue value,
                                 KeelError *error)
{
    KeelValue key;
    if (keel_string_new(keel_memory_of(table), name, strlen(name), &key) != KEEL_OK) {
        keel_value_release(value);
        return keel_fail_memory(error);
    }
    KeelStatus status = keel_table_take(table, key, value, error);
    keel_value_release(key);
    return status;
}

KeelStatus keel_table_append(KeelNode *table, KeelValue value, KeelError *error)
{
    return keel_table_take(table, position_key(table->list.count + 1), value, error);
}

KeelStatus keel_table_insert(KeelNode *table, size_t position, KeelValue value, KeelError *error)
{
    size_t length = table->list.count;
    assert(position >= 1 && position <= length + 1 && value.type != KEEL_NIL);
    if (position > length) {
        return keel_table_append(table, value, error);
    }
    KeelWrite write = {.node = table, .key = position_key(position), .value = value};
    KeelStatus status = keel_write_admit(&write, (KeelValue){0}, error);
    if (status != KEEL_OK) {
        return status;
    }
    if (!extend_list(table)) {
        return keel_write_refuse_memory(&write, error);
    }
    KeelSlot *slot = &table->list.items[position - 1];
    memmove(slot + 1, slot, (length + 1 - position) * sizeof *slot);
    *slot = (KeelSlot){0};
    keel_write_commit(&write, slot);
    return KEEL_OK;
}

void keel_table_remove(KeelNode *table, size_t position)
{
    assert(position >= 1 && position <= table->list.count);
    KeelWrite write = {.node = table};
    KeelSlot *slot = &table->list.items[position - 1];
    table->holes -= slot->value.type == KEEL_NIL;
    keel_write_clear(&write, slot);
    keel_array_remove(&table->list, position - 1);
    keel_node_trim_list(table);
    keel_write_end(&write);
}

void keel_table_reorder(KeelNode *table, size_t *order)
{
    KeelWrite write = {.node = table};
    KeelSlot *items = table->list.items;
    for (size_t first = 0; first < table->list.count; first++) {
        // Follows one cycle of the permutation.
        KeelSlot held = items[first];
        size_t index = first;
        while (order[index] != first) {
            size_t source = order[index];
            items[index] = items[source];
            order[index] = index;
            index = source;
            write.is_change = true;
        }
        items[index] = held;
        order[index] = index;
    }
    keel_node_trim_list(table);
    table->is_overridden = true;
    keel_write_end(&write);
}

// The entries' cursors start beyond any list's, so that the list may shrink during a walk.
static const size_t FIRST_ENTRY = KEEL_VALUE_SIZE_LIMIT * (size_t)16;

bool keel_table_next(const KeelNode *table, size_t *cursor, KeelPair *pair)
{
    while (*cursor < table->list.count) {
        KeelValue value = table->list.items[(*cursor)++].value;
        if (value.type != KEEL_NIL) {
            *pair = (KeelPair){position_key(*cursor), value};
            return true;
        }
    }
    if (*cursor < FIRST_ENTRY) {
        *cursor = FIRST_ENTRY;
    }
    while (*cursor - FIRST_ENTRY < table->entries.count) {
        const KeelEntry *entry = &table->entries.items[(*cursor)++ - FIRST_ENTRY];
        if (entry->slot.value.type != KEEL_NIL) {
            *pair = (KeelPair){entry->key, entry->slot.value};
            return true;
        }
    }
    return false;
}

static bool cursor_after_entry(const KeelNode *table, const KeelEntry *entry, size_t *cursor)
{
    if (entry) {
        *cursor = FIRST_ENTRY + (size_t)(entry - table->entries.items) + 1;
    }
    return entry != NULL;
}

bool keel_table_cursor_after_named(const KeelNode *table, const char *name, size_t size,
                                   size_t *cursor)
{
    return cursor_after_entry(table, keel_entries_find_named(&table->entries, name, size), cursor);
}

bool keel_table_cursor_after(const KeelNode *table, KeelValue key, size_t *cursor)
{
    key = keel_value_to_integer(key);
    if (!is_position(key, table->list.count) &&
        cursor_after_entry(table, keel_entries_find(&table->entries, key), cursor)) {
        return true;
    }
    // The list may have ended at this key or later before it was cleared.
    if (is_position(key, table->list.capacity)) {
        *cursor = (size_t)key.integer;
        return true;
    }
    return false;
}
