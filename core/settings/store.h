// One settings file: what it last held, and the edits that have yet to reach it. Saving applies
// only those edits, to a fresh read, so that all else in the file survives.
#pragma once

#include "core/base/ini.h"
#include "core/packages/files.h"
#include "core/value/value.h"

enum { KEEL_STORE_LIMIT = 16 << 20 }; // bytes

// Strings, owned by the store.
typedef struct KeelStoreEdit {
    KeelValue section;
    KeelValue key;
    KeelValue text; // nil removes the key
} KeelStoreEdit;

// Start with the first five set and the rest zeroed.
typedef struct KeelStore {
    const KeelPlatform *platform;
    KeelMemory *memory;
    char *path;         // owned; with NULL, edits last only as long as the store
    KeelFiles *archive; // borrowed: the zip that holds the file, which is then never saved
    const KeelFile *archived;

    KeelIni ini;
    KEEL_ARRAY(KeelStoreEdit) edits; // at most one for a key
    KeelValue places; // nil, or the indexes of the first `placed` edits by their hashes
    size_t placed;
    bool has_news; // a read or a save has found the file changed by others; the caller clears it
    KeelStatus last_status; // the caller's, to report a failed read once
} KeelStore;

// A missing file is empty. After a failure, whose message names the file, `ini` is as it was.
KeelStatus keel_store_read(KeelStore *store, KeelError *error);

// Editing borrows its arguments, and cannot fail once room has been reserved.
bool keel_store_reserve(KeelStore *store);
void keel_store_edit(KeelStore *store, KeelStoreEdit edit);

// The unsaved edit with the same section and key, or NULL.
KeelStoreEdit *keel_store_find_edit(const KeelStore *store, KeelStoreEdit like);

// Edits stay until they are saved. A key is not removed while `below` (which may be NULL) has yet
// to save what takes its place.
KeelStatus keel_store_save(KeelStore *store, const KeelStore *below, KeelError *error);

void keel_store_free(KeelStore *store);
