// The platform's files and zips. Paths are the machine's, in UTF-8. Every error names its path.
#pragma once

#include "core/base/buffer.h"
#include "core/base/status.h"

#include <stdint.h>

typedef enum KeelPathKind {
    KEEL_PATH_FILE,
    KEEL_PATH_FOLDER,
    KEEL_PATH_LINK,
    KEEL_PATH_OTHER, // a pipe, a device or a socket
} KeelPathKind;

typedef struct KeelPathInfo {
    KeelPathKind kind;
    uint64_t size;       // of a file
    int64_t modified_at; // of a file on a disk, in nanoseconds since 1970
} KeelPathInfo;

// Hears of one name in a folder. Any status but KEEL_OK ends the listing with that status.
typedef struct KeelFolderVisitor {
    void *context;
    KeelStatus (*visit)(void *context, const char *name, KeelPathInfo info, KeelError *error);
} KeelFolderVisitor;

enum { KEEL_ZIP_STORED = 0, KEEL_ZIP_DEFLATED = 8 };

// What a zip's directory claims about an entry.
typedef struct KeelArchiveEntry {
    const char *name; // in UTF-8, and otherwise as it was written
    KeelPathInfo info;
    uint64_t packed_size;
    uint32_t crc;
    uint16_t method;
    bool is_encrypted;
} KeelArchiveEntry;

// An open zip. It owns its entries, which never change.
typedef struct KeelArchive {
    const KeelArchiveEntry *entries;
    size_t count;

    // Appends a stored or deflated entry, or a link's target, with its size and CRC checked.
    // KEEL_TOO_LARGE beyond `limit` bytes. From any number of threads at once.
    KeelStatus (*read)(struct KeelArchive *archive, size_t index, size_t limit, KeelBuffer *out,
                       KeelError *error);

    void (*close)(struct KeelArchive *archive);
} KeelArchive;

// Every call may come from any thread. None waits on a pipe or a device.
typedef struct KeelFileSystem {
    void *context;

    // Appends a whole file. KEEL_NOT_FOUND if there is none; KEEL_TOO_LARGE beyond `limit` bytes.
    KeelStatus (*read)(void *context, const char *path, size_t limit, KeelBuffer *out,
                       KeelError *error);

    // Writes a whole file, and makes the folders above it. Whatever happens meanwhile, a kill or
    // a full disk included, the path holds the old contents or the new ones.
    KeelStatus (*replace)(void *context, const char *path, const void *bytes, size_t size,
                          KeelError *error);

    // The same, and the old contents, if there are any, replace those of `kept_path`, which is in
    // the same folder. That happens only once the new ones are on the disk.
    KeelStatus (*replace_keeping)(void *context, const char *path, const char *kept_path,
                                  const void *bytes, size_t size, KeelError *error);

    // Removes a file or a link. KEEL_NOT_FOUND if there is none.
    KeelStatus (*remove)(void *context, const char *path, KeelError *error);

    // What is at the path, or KEEL_NOT_FOUND. A link at its end is not followed.
    KeelStatus (*inspect)(void *context, const char *path, KeelPathInfo *info, KeelError *error);

    // Visits the names in a folder, but for "." and "..", in any order.
    KeelStatus (*list)(void *context, const char *path, KeelFolderVisitor visitor,
                       KeelError *error);

    // Appends the one spelling of the path that has no link, "." or ".." in it. KEEL_NOT_FOUND if
    // it leads nowhere, and KEEL_REFUSED if its links go round in a circle.
    KeelStatus (*resolve)(void *context, const char *path, KeelBuffer *out, KeelError *error);

    // KEEL_DAMAGED if the file is not a whole zip, and KEEL_TOO_LARGE beyond `entry_limit`.
    KeelStatus (*open_archive)(void *context, KeelMemory *memory, const char *path,
                               size_t entry_limit, KeelArchive **archive, KeelError *error);
} KeelFileSystem;

// The failure of every `read` whose limit is passed.
#define keel_fail_size(error, path, limit)                                                         \
    keel_fail((error), KEEL_TOO_LARGE, "%s is larger than the limit of %zu bytes", (path),         \
              (size_t)(limit))
