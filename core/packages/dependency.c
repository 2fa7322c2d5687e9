#include "core/packages/dependency.h"

#include "core/packages/version.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
#define BLANKS " \t"

enum { NAME_LIMIT = 64, QUOTE_LIMIT = 100 };

bool keel_package_name_is_valid(const char *text)
{
    size_t size = strspn(text, NAME_LETTERS);
    return size > 0 && text[size] == '\0' && size <= NAME_LIMIT && text[0] != '-';
}

static char *copy_trimmed(KeelMemory *memory, const char *start, const char *end)
{
    start += strspn(start, BLANKS);
    while (end > start && strchr(BLANKS, end[-1])) {
        end--;
    }
    return keel_copy_bytes(memory, start, (size_t)(end - start));
}

// Reads the text from `start` to `end`, a comma or the NUL. The copies stay even if it fails.
static KeelStatus parse_one(KeelMemory *memory, const char *start, const char *end,
                            KeelDependency *dependency, KeelError *error)
{
    const char *name = start;
    if (*name == '?' || *name == '!') {
        dependency->kind = *name == '?' ? KEEL_DEPENDENCY_OPTIONAL : KEEL_DEPENDENCY_CONFLICT;
        name += 1 + strspn(name + 1, BLANKS);
    }
    size_t name_size = strspn(name, NAME_LETTERS);
    dependency->name = keel_copy_bytes(memory, name, name_size);
    dependency->range = copy_trimmed(memory, name + name_size, end);
    if (!dependency->name || !dependency->range) {
        return keel_fail_memory(error);
    }
    if (!keel_package_name_is_valid(dependency->name) ||
        keel_range_check(dependency->range, NULL) != KEEL_OK) {
        return keel_fail(error, KEEL_INVALID,
                         "'%.*s' is not a dependency; write a name and perhaps a range, with "
                         "commas only between dependencies, as in base >= 1.0 < 2.0, ? weather, "
                         "! old_raid",
                         end - start < QUOTE_LIMIT ? (int)(end - start) : QUOTE_LIMIT, start);
    }
    return KEEL_OK;
}

KeelStatus keel_dependencies_parse(KeelMemory *memory, const char *text,
                                   KeelDependencies *dependencies, KeelError *error)
{
    KeelDependencies parsed = {0};
    text += strspn(text, BLANKS ",");
    while (*text) {
        const char *end = text + strcspn(text, ",");
        if (!keel_array_push(memory, &parsed, (KeelDependency){0})) {
            keel_dependencies_free(&parsed);
            return keel_fail_memory(error);
        }
        KeelStatus status = parse_one(memory, text, end, &parsed.items[parsed.count - 1], error);
        if (status != KEEL_OK) {
            keel_dependencies_free(&parsed);
            return status;
        }
        text = end + strspn(end, BLANKS ",");
    }
    *dependencies = parsed;
    return KEEL_OK;
}

void keel_dependencies_free(KeelDependencies *dependencies)
{
    for (size_t i = 0; i < dependencies->count; i++) {
        keel_free(dependencies->items[i].name);
        keel_free(dependencies->items[i].range);
    }
    keel_array_free(dependencies);
}

bool keel_dependency_allows(const KeelDependency *dependency, const char *version)
{
    if (!version) {
        return dependency->kind != KEEL_DEPENDENCY_REQUIRED;
    }
    bool is_in_range = keel_range_has(dependency->range, version);
    return dependency->kind == KEEL_DEPENDENCY_CONFLICT ? !is_in_range : is_in_range;
}

bool keel_dependencies_include(const KeelDependencies *dependencies, const char *name)
{
    for (size_t i = 0; i < dependencies->count; i++) {
        const KeelDependency *dependency = &dependencies->items[i];
        if (dependency->kind != KEEL_DEPENDENCY_CONFLICT && strcmp(dependency->name, name) == 0) {
            return true;
        }
    }
    return false;
}
