#include "core/prefab/overrides.h"

#include "core/base/text.h"
#include "core/prefab/recipe.h"
#include "core/prefab/refs.h"
#include "core/value/patch.h"

typedef struct Listing {
    const KeelWorld *world;
    const char *package;
    KeelBuffer path; // so far
    KeelValue table;
    KeelStatus status;
    KeelError *error;
} Listing;

static void list_patch(Listing *listing, const char *type, KeelValue patch)
{
    size_t size = strlen(listing->package);
    bool is_own = strncmp(type, listing->package, size) == 0 && type[size] == ':';
    KeelBuffer *path = &listing->path;
    size_t start = path->size;
    KeelPair pair;
    for (size_t cursor = 0; listing->status == KEEL_OK && keel_next_pair(patch, &cursor, &pair);) {
        keel_buffer_format(path, "%s.%s", is_own ? type + size + 1 : type, keel_text_of(pair.key));
        listing->status = path->failed
                              ? keel_fail_memory(listing->error)
                              : keel_put_named(path->memory, &listing->table, path->bytes,
                                               keel_value_retain(pair.value), listing->error);
        keel_buffer_truncate(path, start);
    }
}

static void list_patches(Listing *listing, KeelValue patches)
{
    KeelPair pair;
    for (size_t cursor = 0; keel_next_pair(patches, &cursor, &pair);) {
        list_patch(listing, keel_text_of(pair.key), pair.value);
    }
}

static void list_kept_part(Listing *listing, KeelValue name, KeelValue difference)
{
    size_t start = listing->path.size;
    keel_buffer_format(&listing->path, "%s/", keel_text_of(name));
    list_patches(listing, keel_named(difference, "overrides"));
    KeelPair part;
    for (size_t cursor = 0; keel_next_pair(keel_named(difference, "parts"), &cursor, &part);) {
        list_kept_part(listing, part.key, part.value);
    }
    keel_buffer_truncate(&listing->path, start);
}

static void list_actor(Listing *listing, const KeelActor *actor)
{
    const KeelOrigin *origin = keel_actor_origin(actor);
    list_patches(listing, origin ? origin->kept : (KeelValue){0});
    for (const KeelComponent *component = actor->components;
         listing->status == KEEL_OK && component; component = component->next) {
        KeelValue patch = {0};
        listing->status =
            keel_patch_collect(listing->path.memory, component->data.node, &component->overrides,
                               KEEL_PATCH_ALL, &patch, listing->error);
        list_patch(listing, keel_schema_name(component->type->schema), patch);
        keel_value_release(patch);
    }
    for (size_t i = 0; origin && i < origin->parts.count; i++) {
        const KeelPart *part = &origin->parts.items[i];
        const KeelActor *living = keel_part_actor(listing->world, part);
        if (!living) {
            list_kept_part(listing, part->name, part->kept);
            continue;
        }
        size_t start = listing->path.size;
        keel_buffer_format(&listing->path, "%s/", keel_text_of(part->name));
        list_actor(listing, living);
        keel_buffer_truncate(&listing->path, start);
    }
}

KeelStatus keel_actor_overrides(const KeelWorld *world, KeelMemory *memory, const KeelActor *actor,
                                const char *package, KeelValue *overrides, KeelError *error)
{
    Listing listing = {world, package, .path.memory = memory, .error = error};
    list_actor(&listing, actor);
    keel_buffer_free(&listing.path);
    if (listing.status != KEEL_OK) {
        keel_value_release(listing.table);
        return listing.status;
    }
    *overrides = listing.table;
    return KEEL_OK;
}

static KeelStatus find_component(const KeelWorld *world, const KeelActor *actor, const char *name,
                                 KeelComponent **found, KeelError *error)
{
    const KeelComponentType *type = keel_type_named(world, name);
    *found = type ? keel_component_find(actor, type) : NULL;
    if (*found) {
        return KEEL_OK;
    }
    KeelNearest nearest = {.wanted = name};
    for (const KeelComponent *other = actor->components; other; other = other->next) {
        keel_nearest_offer(&nearest, keel_schema_name(other->type->schema));
    }
    return keel_fail(error, KEEL_NOT_FOUND, "there is no component %s%s", name,
                     keel_nearest_hint(&nearest));
}

KeelStatus keel_actor_override(KeelPrefabs *prefabs, KeelActor *actor, const char *package,
                               const char *path, KeelValue value, KeelError *error)
{
    KeelOverridePath split;
    keel_override_path_split(package, path, &split);
    KeelActor *target = NULL;
    KeelStatus status = KEEL_OK;
    if (keel_text_starts_with(path, "../") || strstr(path, "/../")) {
        return keel_fail(error, KEEL_INVALID, "an override reaches only downwards, without '..'");
    }
    status = keel_actor_reach(prefabs->world, actor, path, split.actor_size, &target, error);
    if (status != KEEL_OK || !target) {
        return status;
    }
    KeelComponent *component = NULL;
    KeelValue bound = {0};
    status = find_component(prefabs->world, target, split.type.text, &component, error);
    if (status == KEEL_OK) {
        status = keel_refs_bind(prefabs, target, value, true, &bound, error);
    }
    if (status == KEEL_OK) {
        status =
            keel_patch_set(component->data.node, &component->overrides, split.field, bound, error);
    }
    keel_value_release(bound);
    return status;
}

static KeelStatus revert_component(KeelPrefabs *prefabs, KeelComponent *component,
                                   const char *field, KeelError *error)
{
    KeelValue base = {0};
    KeelStatus status = keel_component_base(prefabs, component, &base, error);
    if (status == KEEL_OK) {
        status =
            keel_patch_revert(&component->data, &component->overrides, base.node, field, error);
    }
    keel_value_release(base);
    return status;
}

// Removes the entries at and below `field`, or all with NULL. Removing does not allocate.
static void forget_entries(KeelValue patch, const char *field)
{
    KeelPair pair;
    for (size_t cursor = 0; keel_next_pair(patch, &cursor, &pair);) {
        const char *path = keel_text_of(pair.key);
        if (!field || (keel_text_starts_with(path, field) && strchr(".[ ", path[strlen(field)]))) {
            (void)keel_table_set(patch.node, pair.key, (KeelValue){0}, NULL);
        }
    }
}

// False if nothing is kept for the path's type.
static bool forget_in_patches(KeelValue patches, const char *package, const char *path)
{
    KeelOverridePath split;
    keel_override_path_split(package, path, &split);
    KeelValue patch = keel_named(patches, split.type.text);
    forget_entries(patch, split.field);
    return patch.type != KEEL_NIL;
}

// The path after its first name and slash, or NULL if that is all of it.
static const char *after_step(const char *path, size_t size)
{
    return path[size] == '\0' || path[size + 1] == '\0' ? NULL : path + size + 1;
}

static void forget_in_difference(KeelValue difference, const char *package, const char *path)
{
    size_t size = path ? strcspn(path, "/") : 0;
    KeelPair part;
    for (size_t cursor = 0; keel_next_pair(keel_named(difference, "parts"), &cursor, &part);) {
        if (!path) {
            forget_in_difference(part.value, package, NULL);
        } else if (part.key.string->size == size && !memcmp(keel_text_of(part.key), path, size)) {
            forget_in_difference(part.value, package, after_step(path, size));
            return;
        }
    }
    if (path) {
        forget_in_patches(keel_named(difference, "overrides"), package, path);
    } else {
        forget_entries(keel_named(difference, "overrides"), NULL);
    }
}

static KeelStatus revert_part(KeelPrefabs *prefabs, const KeelPart *part, const char *package,
                              const char *path, KeelError *error)
{
    KeelActor *actor = keel_part_actor(prefabs->world, part);
    forget_in_difference(part->kept, package, path);
    return actor ? keel_actor_revert(prefabs, actor, package, path, error) : KEEL_OK;
}

static KeelStatus revert_all(KeelPrefabs *prefabs, KeelActor *actor, KeelError *error)
{
    KeelStatus status = KEEL_OK;
    for (KeelComponent *component = actor->components; status == KEEL_OK && component;
         component = component->next) {
        status = revert_component(prefabs, component, NULL, error);
    }
    KeelOrigin *origin = keel_actor_origin(actor);
    for (size_t i = 0; status == KEEL_OK && origin && i < origin->parts.count; i++) {
        status = revert_part(prefabs, &origin->parts.items[i], "", NULL, error);
    }
    if (status == KEEL_OK && origin) {
        keel_value_assign(&origin->kept, (KeelValue){0});
    }
    return status;
}

static KeelStatus revert_own(KeelPrefabs *prefabs, KeelActor *actor, const char *package,
                             const char *path, KeelError *error)
{
    KeelOverridePath split;
    keel_override_path_split(package, path, &split);
    if (split.actor_size > 0) {
        KeelActor *unused = NULL;
        KeelStatus status =
            keel_actor_reach(prefabs->world, actor, path, strcspn(path, "/"), &unused, error);
        return status != KEEL_OK ? status
                                 : keel_fail(error, KEEL_NOT_FOUND,
                                             "'%.*s' was not spawned as a child of this actor",
                                             (int)strcspn(path, "/"), path);
    }
    const KeelOrigin *origin = keel_actor_origin(actor);
    bool was_kept = origin && forget_in_patches(origin->kept, package, path);
    KeelComponent *component = NULL;
    KeelStatus status = find_component(prefabs->world, actor, split.type.text, &component, error);
    if (status != KEEL_OK) {
        return was_kept ? KEEL_OK : status;
    }
    return revert_component(prefabs, component, split.field, error);
}

KeelStatus keel_actor_revert(KeelPrefabs *prefabs, KeelActor *actor, const char *package,
                             const char *path, KeelError *error)
{
    if (!path) {
        return revert_all(prefabs, actor, error);
    }
    size_t size = strcspn(path, "/");
    const KeelPart *part = keel_origin_part(keel_actor_origin(actor), path, size);
    return part ? revert_part(prefabs, part, package, after_step(path, size), error)
                : revert_own(prefabs, actor, package, path, error);
}
