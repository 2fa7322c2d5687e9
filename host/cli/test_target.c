#include "host/cli/test_target.h"

#include "core/base/text.h"
#include "core/packages/path.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

// The names of tests begin with "test". So may a path, but then it exists or looks like one.
static bool is_test_name(const char *word)
{
    return strncasecmp(word, "test", strlen("test")) == 0 && access(word, F_OK) != 0 &&
           !strchr(word, '/') && !keel_path_has_extension(word, ".lua") &&
           !keel_path_has_extension(word, ".zip");
}

// The slash that follows the nearest folder with a manifest, in an absolute path. NULL if none has.
static const char *find_package_end(const char *path)
{
    for (const char *slash = strrchr(path, '/'); slash;
         slash = memrchr(path, '/', (size_t)(slash - path))) {
        char manifest[PATH_MAX + sizeof "/mod.ini"];
        (void)snprintf(manifest, sizeof manifest, "%.*s/mod.ini", (int)(slash - path), path);
        if (access(manifest, F_OK) == 0) {
            return slash;
        }
    }
    return NULL;
}

// A file that lies in no package is a lone script, which is its own test.
static bool aim_at_file(KeelMemory *memory, const char *path, TestTarget *target)
{
    const char *end = find_package_end(path);
    if (end) {
        target->package_path = keel_copy_bytes(memory, path, (size_t)(end - path));
    } else {
        target->package_path = keel_copy_text(memory, path);
        end = strrchr(path, '/');
    }
    target->only_file = keel_copy_text(memory, end + 1);
    return target->package_path && target->only_file;
}

bool test_target_find(const CommandLine *line, TestTarget *target)
{
    bool has_path = line->operands.count > 0 && !is_test_name(line->operands.items[0]);
    const char *path = has_path ? line->operands.items[0] : ".";
    *target = (TestTarget){.names = words_from(&line->operands, has_path ? 1 : 0)};
    char absolute[PATH_MAX];
    if (keel_text_ends_with(path, "_test.lua") && realpath(path, absolute)) {
        return aim_at_file(line->memory, absolute, target);
    }
    target->package_path = keel_copy_text(line->memory, path);
    return target->package_path != NULL;
}

void test_target_free(TestTarget *target)
{
    keel_free(target->package_path);
    keel_free(target->only_file);
}
