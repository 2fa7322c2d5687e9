// The platform's files and zips. Paths are the machine's, in UTF-8. Every error names its path.
#pragma once

#include "core/base/buffer.h"
#include "core/base/status.h"

typedef struct KeelFileSystem {
    void *context;

    // Appends a whole file. KEEL_NOT_FOUND if there is none; KEEL_TOO_LARGE beyond `limit` bytes.
    KeelStatus (*read)(void *context, const char *path, size_t limit, KeelBuffer *out,
                       KeelError *error);

    // Writes a whole file, and makes the folders above it. Whatever happens meanwhile, a kill or
    // a full disk included, the path holds the old contents or the new ones.
    KeelStatus (*replace)(void *context, const char *path, const void *bytes, size_t size,
                          KeelError *error);
} KeelFileSystem;
