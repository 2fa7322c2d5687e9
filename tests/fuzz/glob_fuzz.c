// The input is a glob, a line break and a path. A search may skip no folder above a match, and a
// glob without special characters matches just itself.
#include "core/base/array.h"
#include "core/base/glob.h"
#include "core/base/text.h"
#include "tests/fuzz/fuzz.h"

bool fuzz_seed(size_t index, KeelBuffer *out)
{
    static const char *const seeds[] = {"img/**/*.{png,jp{e,}g}\nimg/a/b/c.jpeg",
                                        "[!a-c]?/[*]\xC3\xA9*\nd\xC3\xA9/*\xC3\xA9s", "a/b\na/b"};
    if (index < KEEL_COUNT(seeds)) {
        keel_buffer_append_text(out, seeds[index]);
    }
    return index < KEEL_COUNT(seeds);
}

static void check_folders_above(const KeelGlob *glob, char *path)
{
    for (char *slash = strrchr(path, '/'); slash; slash = strrchr(path, '/')) {
        slash[1] = '\0';
        FUZZ_CHECK(keel_glob_may_start_with(glob, path));
        *slash = '\0';
    }
}

static void check(const char *text, char *path)
{
    KeelGlob glob;
    if (keel_glob_parse(text, &glob, NULL) != KEEL_OK) {
        return;
    }
    bool matches = keel_glob_matches(&glob, path);
    if (!keel_is_glob(text) && keel_text_is_utf8(text, strlen(text))) {
        FUZZ_CHECK(matches == (strcmp(text, path) == 0));
    }
    if (matches) {
        check_folders_above(&glob, path);
    }
}

void fuzz_run(KeelMemory *memory, const char *bytes, size_t size)
{
    KeelBuffer given = {.memory = memory};
    keel_buffer_append(&given, bytes, size);
    char *line_break = given.bytes ? strchr(given.bytes, '\n') : NULL;
    if (line_break) {
        *line_break = '\0';
        check(given.bytes, line_break + 1);
    }
    keel_buffer_free(&given);
}
