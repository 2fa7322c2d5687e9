// The files under scripts/keel/, which tools/embed.lua compiles into the program.
#pragma once

#include "core/packages/files.h"

#include <stddef.h>

// Sorted by path, which is relative to scripts/keel/. A zero byte, not counted in the size, follows
// each file's bytes. All of it is static.
extern const KeelEmbeddedFile builtin_files[];
extern const size_t builtin_file_count;
