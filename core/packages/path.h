// The rules for a path within a package, whether a script or a zip spelt it.
#pragma once

#include "core/base/buffer.h"

// Appends the plain spelling: names joined by single forward slashes, with no "." among them.
// KEEL_REFUSED for an absolute path and for "..", KEEL_TOO_LARGE beyond KEEL_PATH_LIMIT.
KeelStatus keel_path_clean(const char *path, KeelBuffer *out, KeelError *error);

// Appends a name to a path, after a slash unless the path is empty or ends with one.
void keel_path_append(KeelBuffer *path, const char *name, size_t size);

// Whether a name is no part of a package: dot files, and what macOS leaves behind.
bool keel_path_is_hidden(const char *name);

// Whether it ends with an extension such as ".lua", in any letter case.
bool keel_path_has_extension(const char *path, const char *extension);
