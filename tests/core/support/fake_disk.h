// A platform whose files live in memory and whose log can be read back. It allocates outside the
// test's account, so that failing allocations affect only the code under test.
#pragma once

#include "core/base/platform.h"

typedef struct FakeDisk FakeDisk;

FakeDisk *fake_disk_new(void);
void fake_disk_free(FakeDisk *disk);

// Has an allocator, a log and files, but no zips. It lives as long as the disk.
const KeelPlatform *fake_disk_platform(FakeDisk *disk);

// Paths are absolute, and folders come into being above them. Adding replaces.
void fake_disk_write(FakeDisk *disk, const char *path, const char *text);
void fake_disk_add(FakeDisk *disk, const char *path, KeelPathInfo info);

// The target is an absolute path with no link in it, or another link.
void fake_disk_link(FakeDisk *disk, const char *path, const char *target);

// With all that is below it.
void fake_disk_remove(FakeDisk *disk, const char *path);

// From now on it cannot be read, written or listed.
void fake_disk_forbid(FakeDisk *disk, const char *path);

// A file's contents, or NULL.
const char *fake_disk_text(const FakeDisk *disk, const char *path);

// All that was logged, an entry to a line, and every folder that was listed, likewise.
const char *fake_disk_log(const FakeDisk *disk);
const char *fake_disk_listed(const FakeDisk *disk);
