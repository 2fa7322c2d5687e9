#include "core/packages/path.h"

#include "core/base/text.h"
#include "core/packages/files.h"

#include <string.h>

#define SEPARATORS "/\\"

static bool is_separator(char character)
{
    return character == '/' || character == '\\';
}

static bool is_absolute(const char *path)
{
    bool starts_with_letter = keel_lower(path[0]) >= 'a' && keel_lower(path[0]) <= 'z';
    return is_separator(path[0]) || (starts_with_letter && path[1] == ':' && is_separator(path[2]));
}

KeelStatus keel_path_clean(const char *path, KeelBuffer *out, KeelError *error)
{
    if (strlen(path) > KEEL_PATH_LIMIT) {
        return keel_fail(error, KEEL_TOO_LARGE, "the path '%.60s...' is longer than %d bytes", path,
                         KEEL_PATH_LIMIT);
    }
    if (is_absolute(path)) {
        return keel_fail(error, KEEL_REFUSED,
                         "the path '%s' is absolute; paths start at the package's folder", path);
    }
    size_t old_size = out->size;
    for (const char *name = path; *name != '\0'; name += strspn(name, SEPARATORS)) {
        size_t size = strcspn(name, SEPARATORS);
        if (size == 2 && name[0] == '.' && name[1] == '.') {
            keel_buffer_truncate(out, old_size);
            return keel_fail(error, KEEL_REFUSED,
                             "the path '%s' has '..' in it; paths start at the package's folder "
                             "and stay inside it",
                             path);
        }
        if (size > 1 || name[0] != '.') {
            keel_path_append(out, name, size);
        }
        name += size;
    }
    return out->failed ? keel_fail_memory(error) : KEEL_OK;
}

void keel_path_append(KeelBuffer *path, const char *name, size_t size)
{
    if (path->size > 0 && path->bytes[path->size - 1] != '/') {
        keel_buffer_append_byte(path, '/');
    }
    keel_buffer_append(path, name, size);
}

bool keel_path_is_hidden(const char *name)
{
    return name[0] == '.' || strcmp(name, "__MACOSX") == 0 || strcmp(name, "Icon\r") == 0;
}

bool keel_path_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && keel_text_equal_ignoring_case(dot, extension);
}
