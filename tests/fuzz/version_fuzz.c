// The input is three lines. Those that are versions must have one total order, which ranges follow,
// and the first is also read as a list of dependencies.
#include "core/packages/dependency.h"
#include "core/packages/version.h"
#include "tests/fuzz/fuzz.h"

enum { LINE_COUNT = 3 };

bool fuzz_seed(size_t index, KeelBuffer *out)
{
    static const char *const seeds[] = {"1.10\n1.9.0.1\n1.10.0-beta.2", "0-a.10\n0.0-a.9\n00-a.1x",
                                        "base >= 1.0 < 2.0-rc, ? weather!=3, ! old_raid\n1.5\n3"};
    if (index < KEEL_COUNT(seeds)) {
        keel_buffer_append_text(out, seeds[index]);
    }
    return index < KEEL_COUNT(seeds);
}

static void check_order(KeelMemory *memory, const char *a, const char *b, const char *c)
{
    int order = keel_version_compare(a, b);
    FUZZ_CHECK(keel_version_compare(a, a) == 0);
    FUZZ_CHECK((order < 0) == (keel_version_compare(b, a) > 0));
    FUZZ_CHECK(order > 0 || keel_version_compare(b, c) > 0 || keel_version_compare(a, c) <= 0);

    KeelBuffer range = {.memory = memory};
    keel_buffer_format(&range, ">= %s < %s", b, c);
    if (!range.failed) {
        FUZZ_CHECK(keel_range_check(range.bytes, NULL) == KEEL_OK);
        bool is_within = order >= 0 && keel_version_compare(a, c) < 0;
        FUZZ_CHECK(keel_range_has(range.bytes, a) == is_within);
    }
    keel_buffer_free(&range);
}

static void check_dependencies(KeelMemory *memory, const char *text, const char *version)
{
    KeelDependencies dependencies = {0};
    KeelError error;
    if (keel_dependencies_parse(memory, text, &dependencies, &error) != KEEL_OK) {
        return;
    }
    for (size_t i = 0; i < dependencies.count; i++) {
        const KeelDependency *dependency = &dependencies.items[i];
        FUZZ_CHECK(keel_package_name_is_valid(dependency->name));
        FUZZ_CHECK(keel_range_check(dependency->range, NULL) == KEEL_OK);
        FUZZ_CHECK(keel_dependency_allows(dependency, NULL) ==
                   (dependency->kind != KEEL_DEPENDENCY_REQUIRED));
        FUZZ_CHECK(keel_dependency_allows(dependency, version) ==
                   (keel_range_has(dependency->range, version) !=
                    (dependency->kind == KEEL_DEPENDENCY_CONFLICT)));
    }
    keel_dependencies_free(&dependencies);
}

void fuzz_run(KeelMemory *memory, const char *bytes, size_t size)
{
    KeelBuffer given = {.memory = memory};
    keel_buffer_append(&given, bytes, size);
    const char *versions[LINE_COUNT] = {"0", "0", "0"};
    char *line = given.bytes;
    for (size_t i = 0; i < LINE_COUNT && line; i++) {
        char *end = strchr(line, '\n');
        if (end) {
            *end = '\0';
        }
        versions[i] = keel_version_is_valid(line) ? line : versions[i];
        line = end ? end + 1 : NULL;
    }
    check_order(memory, versions[0], versions[1], versions[2]);
    check_dependencies(memory, keel_buffer_text(&given), versions[1]);
    keel_buffer_free(&given);
}
