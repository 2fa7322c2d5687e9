// The map part of a table. For this folder only. Keys come with whole floats made integers.
#pragma once

#include "core/value/layout.h"

// The entry with that key, even a cleared one, or NULL.
KeelEntry *keel_entries_find(const KeelEntries *entries, KeelValue key);
KeelEntry *keel_entries_find_named(const KeelEntries *entries, const char *name, size_t size);

// Makes room for `extra` additions, which may move every entry. False when out of memory.
bool keel_entries_reserve(KeelMemory *memory, KeelEntries *entries, size_t extra);

// Adds a key that has no live entry, and returns its empty slot. There must be room.
KeelSlot *keel_entries_add(KeelEntries *entries, KeelValue key);

// Forgets a key, and returns its slot with the value still in it, or an empty one.
KeelSlot keel_entries_extract(KeelEntries *entries, KeelValue key);

// Releases the keys, but not the values.
void keel_entries_free(KeelEntries *entries);
