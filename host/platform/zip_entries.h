// What libzip does for us: it parses a zip's directory and finds each entry's raw bytes.
#pragma once

#include "core/base/file_system.h"

// Keeps the file open, so it reads on even if the name is given to another file.
typedef struct ZipEntries ZipEntries;

// Borrows the path.
KeelStatus zip_entries_open(KeelMemory *memory, const char *path, size_t limit,
                            ZipEntries **entries, KeelError *error);

// Harmless on NULL.
void zip_entries_close(ZipEntries *entries);

size_t zip_entries_count(const ZipEntries *entries);
uint64_t zip_entries_file_size(const ZipEntries *entries);

// Only before any read. The name is borrowed until the close.
KeelStatus zip_entries_describe(ZipEntries *entries, size_t index, KeelArchiveEntry *entry,
                                KeelError *error);

// Reads exactly `size` bytes of an entry as they are stored. From any number of threads at once.
bool zip_entries_read_raw(ZipEntries *entries, size_t index, char *bytes, size_t size);
