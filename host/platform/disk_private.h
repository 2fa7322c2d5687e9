// What the files behind disk.h share.
#pragma once

#include "core/base/file_system.h"

// Turns an errno into a status and "cannot <verb> <path>: <reason>".
KeelStatus disk_fail(int number, const char *verb, const char *path, KeelError *error);

// Opens a regular file for reading, and refuses anything else without waiting on it.
KeelStatus disk_open_file(const char *path, int *descriptor, uint64_t *size, KeelError *error);

// Reads until `size` bytes or the end of the file. Returns how many, or -1 with errno set.
int64_t disk_read_at(int descriptor, void *bytes, size_t size, uint64_t offset);

KeelStatus disk_replace(void *context, const char *path, const void *bytes, size_t size,
                        KeelError *error);

KeelStatus disk_replace_keeping(void *context, const char *path, const char *kept_path,
                                const void *bytes, size_t size, KeelError *error);

KeelStatus disk_remove(void *context, const char *path, KeelError *error);

KeelStatus disk_open_zip(void *context, KeelMemory *memory, const char *path, size_t entry_limit,
                         KeelArchive **archive, KeelError *error);
