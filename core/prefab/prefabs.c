#include "core/prefab/prefabs.h"

#include "core/base/hash.h"
#include "core/base/text.h"
#include "core/prefab/origin.h"
#include "core/prefab/tables.h"

void keel_prefabs_open(KeelPrefabs *prefabs, KeelWorld *world)
{
    prefabs->world = world;
    prefabs->generation = 1;
    world->release_origin = keel_origin_free;
}

void keel_prefabs_close(KeelPrefabs *prefabs)
{
    while (prefabs->origins.first) {
        keel_origin_free(KEEL_CONTAINER(prefabs->origins.first, KeelOrigin, in_prefabs));
    }
    size_t cursor = 0;
    for (KeelPrefab *prefab; (prefab = keel_map_next(&prefabs->by_name, &cursor));) {
        keel_value_release(prefab->name);
        keel_template_release(prefab->template);
        keel_array_free(&prefab->patches);
        keel_map_free(&prefab->users);
    }
    keel_map_free_with_values(&prefabs->by_name);
    keel_map_free(&prefabs->reported);
}

void keel_prefabs_invalidate(KeelPrefabs *prefabs)
{
    prefabs->generation++;
    prefabs->has_failures = false;
}

// A patch reaches only its prefab and those that are built from it, at any remove.
static void invalidate_patched(KeelPrefabs *prefabs, KeelPrefab *patched)
{
    KeelList reached = {0};
    keel_list_append(&reached, &patched->in_patched);
    for (KeelLink *link = reached.first; link; link = link->next) {
        KeelPrefab *prefab = KEEL_CONTAINER(link, KeelPrefab, in_patched);
        prefab->resolved_in = 0;
        prefab->failed_in = 0;
        size_t cursor = 0;
        for (KeelPrefab *user; (user = keel_map_next(&prefab->users, &cursor));) {
            if (user->in_patched.list != &reached) {
                keel_list_append(&reached, &user->in_patched);
            }
        }
    }
    while (reached.first) {
        keel_list_append(&prefabs->patched, reached.first);
    }
}

// NULL when out of memory.
static KeelPrefab *make_prefab(KeelPrefabs *prefabs, KeelValue name)
{
    KeelPrefab *prefab = keel_map_get(&prefabs->by_name, keel_text_of(name), name.string->size);
    if (prefab) {
        return prefab;
    }
    KeelMemory *memory = prefabs->world->memory;
    prefab = keel_allocate(memory, sizeof *prefab);
    if (!prefab ||
        !keel_map_put(memory, &prefabs->by_name, keel_text_of(name), name.string->size, prefab)) {
        keel_free(prefab);
        return NULL;
    }
    prefab->name = keel_value_retain(name);
    return prefab;
}

KeelStatus keel_prefabs_define(KeelPrefabs *prefabs, KeelPrefabSource *source, KeelError *error)
{
    KeelPrefab *prefab = make_prefab(prefabs, source->name);
    if (!prefab) {
        return keel_fail_memory(error);
    }
    if (prefab->definition) {
        return keel_fail(error, KEEL_REFUSED,
                         "the prefab %s is already defined; choose another name, or patch it",
                         keel_text_of(source->name));
    }
    prefab->definition = source;
    source->prefab = prefab;
    if (prefabs->has_failures || prefab->template) {
        keel_prefabs_invalidate(prefabs);
    }
    return KEEL_OK;
}

KeelStatus keel_prefabs_patch(KeelPrefabs *prefabs, KeelPrefabSource *source, KeelError *error)
{
    KeelPrefab *prefab = make_prefab(prefabs, source->name);
    if (!prefab || !keel_array_push(prefabs->world->memory, &prefab->patches, source)) {
        return keel_fail_memory(error);
    }
    KeelPrefabSource **patches = prefab->patches.items;
    for (size_t i = prefab->patches.count - 1; i > 0 && patches[i - 1]->rank > source->rank; i--) {
        patches[i] = patches[i - 1];
        patches[i - 1] = source;
    }
    source->prefab = prefab;
    invalidate_patched(prefabs, prefab);
    return KEEL_OK;
}

void keel_prefabs_remove(KeelPrefabs *prefabs, KeelPrefabSource *source)
{
    KeelPrefab *prefab = source->prefab;
    if (!prefab) {
        return;
    }
    source->prefab = NULL;
    if (prefab->definition == source) {
        prefab->definition = NULL;
        keel_prefabs_invalidate(prefabs);
        return;
    }
    for (size_t i = prefab->patches.count; i-- > 0;) {
        if (prefab->patches.items[i] == source) {
            keel_array_remove(&prefab->patches, i);
            break;
        }
    }
    invalidate_patched(prefabs, prefab);
}

KeelStatus keel_prefabs_find(KeelPrefabs *prefabs, const char *package, const char *name,
                             KeelPrefab **prefab, KeelError *error)
{
    KeelFullName full = keel_full_name(package, name);
    KeelPrefab *found = keel_map_get(&prefabs->by_name, full.text, strlen(full.text));
    if (found && found->definition) {
        *prefab = found;
        return KEEL_OK;
    }
    prefabs->has_failures = true;
    KeelNearest nearest = {.wanted = full.text};
    for (size_t cursor = 0; error && (found = keel_map_next(&prefabs->by_name, &cursor));) {
        if (found->definition) {
            keel_nearest_offer(&nearest, keel_text_of(found->name));
        }
    }
    return keel_fail(error, KEEL_NOT_FOUND, "no prefab '%s' is defined%s", full.text,
                     keel_nearest_hint(&nearest));
}

void keel_prefabs_report(KeelPrefabs *prefabs, const KeelPrefabSource *source, bool is_error,
                         const char *format, ...)
{
    KeelBuffer text = {.memory = prefabs->world->memory};
    va_list arguments;
    va_start(arguments, format);
    keel_buffer_format_list(&text, format, arguments);
    va_end(arguments);
    uint64_t hash = keel_hash_bytes(text.bytes, text.size);
    if (prefabs->report && !text.failed && !keel_map_get_id(&prefabs->reported, hash)) {
        (void)keel_map_put_id(text.memory, &prefabs->reported, hash, prefabs); // or it repeats
        prefabs->report(prefabs->context, source, is_error, keel_buffer_text(&text));
    }
    keel_buffer_free(&text);
}
