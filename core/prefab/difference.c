#include "core/prefab/difference.h"

#include "core/base/tags.h"
#include "core/prefab/builder.h"
#include "core/prefab/recipe.h"
#include "core/value/patch.h"
#include "core/world/hierarchy.h"
#include "core/world/tagging.h"

// After a failure, it does nothing more.
typedef struct Taker {
    KeelPrefabs *prefabs;
    KeelMemory *memory;
    KeelPatchScope scope;
    bool is_whole;
    KeelStatus status;
    KeelError *error;
} Taker;

static KeelValue take(Taker *taker, KeelActor *actor);

// Takes the value.
static void put(Taker *taker, KeelValue *table, const char *name, KeelValue value)
{
    if (taker->status == KEEL_OK && value.type != KEEL_NIL) {
        taker->status = keel_put_named(taker->memory, table, name, value, taker->error);
    } else {
        keel_value_release(value);
    }
}

static void put_copy(Taker *taker, KeelValue *table, const char *name, KeelValue value)
{
    KeelValue copy = {0};
    if (keel_value_copy(taker->memory, value, &copy) != KEEL_OK) {
        taker->status = keel_fail_memory(taker->error);
    }
    put(taker, table, name, copy);
}

static void take_traits(Taker *taker, const KeelOrigin *origin, KeelValue *difference)
{
    for (KeelTraitIndex trait = 0; trait < KEEL_TRAIT_COUNT; trait++) {
        if (!(origin->own_traits & 1U << trait)) {
            continue;
        }
        KeelTraitValue value;
        KeelValue written = {0};
        if (keel_trait_get(taker->prefabs->world, origin->actor, trait, &value) != KEEL_OK ||
            !keel_trait_write(taker->memory, trait, value, &written)) {
            taker->status = keel_fail_memory(taker->error);
        }
        keel_value_release(value.value);
        put(taker, difference, keel_trait_key(trait), written);
    }
}

static KeelValue take_components(Taker *taker, const KeelOrigin *origin)
{
    KeelValue components = {0};
    KeelPair note;
    for (size_t cursor = 0; keel_next_pair(origin->components, &cursor, &note);) {
        bool is_added = note.value.integer != KEEL_COMPONENT_REMOVED;
        put(taker, &components, keel_text_of(note.key), keel_boolean(is_added));
    }
    return components;
}

static KeelValue take_overrides(Taker *taker, const KeelOrigin *origin)
{
    KeelValue overrides = {0};
    KeelPair kept;
    for (size_t cursor = 0; keel_next_pair(origin->kept, &cursor, &kept);) {
        if (!keel_component_named(origin->actor, keel_text_of(kept.key))) {
            put_copy(taker, &overrides, keel_text_of(kept.key), kept.value);
        }
    }
    for (const KeelComponent *component = origin->actor->components;
         taker->status == KEEL_OK && component; component = component->next) {
        KeelValue patch = {0};
        taker->status =
            keel_patch_collect(taker->memory, component->data.node, &component->overrides,
                               taker->scope, &patch, taker->error);
        put(taker, &overrides, keel_schema_name(component->type->schema), patch);
    }
    return overrides;
}

static KeelValue take_parts(Taker *taker, const KeelOrigin *origin)
{
    KeelValue parts = {0};
    for (size_t i = 0; taker->status == KEEL_OK && i < origin->parts.count; i++) {
        const KeelPart *part = &origin->parts.items[i];
        const char *name = keel_text_of(part->name);
        KeelActor *actor = keel_part_actor(taker->prefabs->world, part);
        if (actor) {
            put(taker, &parts, name,
                taker->is_whole ? take(taker, actor) : keel_reference(actor->id));
        } else {
            bool is_kept = part->kept.type != KEEL_NIL;
            put_copy(taker, &parts, name, is_kept ? part->kept : keel_boolean(false));
        }
    }
    return parts;
}

static KeelValue take(Taker *taker, KeelActor *actor)
{
    KeelOrigin plain = {.actor = actor};
    KeelOrigin *origin = keel_actor_origin(actor) ? keel_actor_origin(actor) : &plain;
    KeelValue difference = {0};
    taker->status = keel_origin_note_changes(taker->prefabs->world, origin, taker->error);
    if (taker->status == KEEL_OK && keel_table_new(taker->memory, &difference) != KEEL_OK) {
        taker->status = keel_fail_memory(taker->error);
    }
    put_copy(taker, &difference, "prefab", origin->address);
    take_traits(taker, origin, &difference);
    put_copy(taker, &difference, "tags",
             keel_is_empty(origin->tags) ? (KeelValue){0} : origin->tags);
    put(taker, &difference, "components", take_components(taker, origin));
    put(taker, &difference, "overrides", take_overrides(taker, origin));
    put(taker, &difference, "parts", take_parts(taker, origin));
    put_copy(taker, &difference, "active", origin->active);
    put_copy(taker, &difference, "groups", origin->groups);
    put_copy(taker, &difference, "default_groups", origin->default_groups);
    KeelPair pair;
    for (size_t cursor = 0; keel_next_pair(origin->unknown, &cursor, &pair);) {
        put_copy(taker, &difference, keel_text_of(pair.key), pair.value);
    }
    if (taker->is_whole) {
        keel_report_kept(taker->prefabs, origin, NULL, keel_named(difference, "overrides"));
    }
    keel_value_release(plain.tags);
    keel_value_release(plain.components);
    return difference;
}

static KeelStatus run(Taker taker, KeelActor *actor, KeelValue *difference)
{
    KeelValue taken = take(&taker, actor);
    if (taker.status == KEEL_OK) {
        *difference = taken;
    } else {
        keel_value_release(taken);
    }
    return taker.status;
}

KeelStatus keel_difference_take(KeelPrefabs *prefabs, KeelMemory *memory, KeelActor *actor,
                                bool is_for_save, KeelValue *difference, KeelError *error)
{
    KeelPatchScope scope = is_for_save ? KEEL_PATCH_SAVED : KEEL_PATCH_ALL;
    return run((Taker){prefabs, memory, scope, .error = error}, actor, difference);
}

KeelStatus keel_difference_take_whole(KeelPrefabs *prefabs, KeelActor *actor, KeelValue *difference,
                                      KeelError *error)
{
    Taker taker = {prefabs, keel_memory_of(actor), KEEL_PATCH_ALL, true, .error = error};
    return run(taker, actor, difference);
}

static bool is_sound(KeelValue difference);

static bool is_tag(KeelPair pair)
{
    return pair.value.type == KEEL_BOOLEAN &&
           keel_tag_check(keel_text_of(pair.key), pair.key.string->size, NULL) == KEEL_OK;
}

static bool is_flag(KeelPair pair)
{
    return pair.value.type == KEEL_BOOLEAN;
}

// Whether it is a table with strings for keys, and each pair passes. `passes` may be NULL.
static bool has_only(KeelValue table, bool (*passes)(KeelPair pair))
{
    bool is_good = table.type == KEEL_TABLE;
    KeelPair pair;
    for (size_t cursor = 0; is_good && keel_next_pair(table, &cursor, &pair);) {
        is_good = keel_is_text(pair.key) && (!passes || passes(pair));
    }
    return is_good;
}

static bool is_patch(KeelPair pair)
{
    return has_only(pair.value, NULL);
}

static bool is_part(KeelPair pair)
{
    return keel_prefab_check_name(pair.key, NULL) == KEEL_OK &&
           (pair.value.type == KEEL_ACTOR || is_flag(pair) || is_sound(pair.value));
}

// A key that a later release adds may hold anything.
static bool is_sound_key(KeelPair pair)
{
    static const struct {
        const char *key;
        bool (*passes)(KeelPair pair);
    } tables[] = {
        {"tags", is_tag}, {"components", is_flag}, {"overrides", is_patch}, {"parts", is_part}};
    const char *key = keel_text_of(pair.key);
    for (size_t i = 0; i < KEEL_COUNT(tables); i++) {
        if (strcmp(key, tables[i].key) == 0) {
            return has_only(pair.value, tables[i].passes);
        }
    }
    bool is_of_recipe = keel_trait_find(key) < KEEL_TRAIT_COUNT || strcmp(key, "prefab") == 0 ||
                        strcmp(key, "active") == 0 || strcmp(key, "groups") == 0 ||
                        strcmp(key, "default_groups") == 0;
    return !is_of_recipe || keel_recipe_check_key(key, pair.value, NULL) == KEEL_OK;
}

static bool is_sound(KeelValue difference)
{
    return has_only(difference, is_sound_key);
}

// From "id" on, these are what a snapshot's record has besides the difference.
static bool is_known(KeelPair pair)
{
    const char *key = keel_text_of(pair.key);
    static const char *const keys[] = {"prefab", "tags",        "components", "overrides",
                                       "parts",  "active",      "groups",     "default_groups",
                                       "id",     "children",    "parent",     "instigator",
                                       "owner",  "switched_off"};
    for (size_t i = 0; i < KEEL_COUNT(keys); i++) {
        if (strcmp(key, keys[i]) == 0) {
            return true;
        }
    }
    return keel_trait_find(key) < KEEL_TRAIT_COUNT;
}

static KeelStatus keep_unknown_keys(KeelOrigin *origin, KeelValue difference)
{
    Taker taker = {.memory = keel_memory_of(origin)};
    KeelPair pair;
    for (size_t cursor = 0; keel_next_pair(difference, &cursor, &pair);) {
        if (!is_known(pair)) {
            put_copy(&taker, &origin->unknown, keel_text_of(pair.key), pair.value);
        }
    }
    return taker.status;
}

static bool needs_origin(KeelValue difference)
{
    static const char *const keys[] = {"prefab", "components", "overrides", "parts", "groups"};
    for (size_t i = 0; i < KEEL_COUNT(keys); i++) {
        if (keel_named(difference, keys[i]).type != KEEL_NIL) {
            return true;
        }
    }
    return !has_only(difference, is_known);
}

static KeelStatus restore_properties(KeelWorld *world, KeelActor *actor, KeelValue difference)
{
    KeelOrigin *origin = keel_actor_origin(actor);
    // Attaching it may have given it a transform.
    KeelStatus status =
        keel_actor_parent(actor) ? keel_actor_set_local(world, actor, KEEL_IDENTITY) : KEEL_OK;
    KeelPair pair;
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(difference, &cursor, &pair);) {
        KeelTraitIndex trait = keel_trait_find(keel_text_of(pair.key));
        KeelTraitValue value;
        if (trait == KEEL_TRAIT_COUNT || keel_trait_read(trait, pair.value, &value, NULL)) {
            continue;
        }
        status = keel_trait_set(world, actor, trait, value);
        if (origin) {
            origin->own_traits |= 1U << trait;
        }
    }
    KeelValue tags = keel_named(difference, "tags");
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(tags, &cursor, &pair);) {
        if (pair.value.boolean) {
            status = keel_actor_add_tag(world, actor, keel_text_of(pair.key));
        }
    }
    return status;
}

KeelStatus keel_origin_adopt(KeelPrefabs *prefabs, KeelOrigin *maker, KeelActor *actor)
{
    KeelOrigin *origin = keel_origin_make(prefabs, actor);
    if (!origin || origin->maker != 0) {
        return origin ? KEEL_DAMAGED : KEEL_NO_MEMORY;
    }
    KeelActorId maker_id = maker->actor->id;
    size_t height = origin->restored_height;
    for (const KeelActor *above = maker->actor; above;
         above = keel_actor_maker(prefabs->world, above)) {
        KeelOrigin *outer = keel_actor_origin(above);
        if (above == actor || !outer || ++height > KEEL_HIERARCHY_DEPTH_LIMIT) {
            return KEEL_DAMAGED;
        }
        outer->restored_height = height > outer->restored_height ? height : outer->restored_height;
    }
    origin->maker = maker_id;
    return KEEL_OK;
}

static KeelStatus restore_part(KeelPrefabs *prefabs, KeelOrigin *origin, KeelPair given)
{
    bool is_actor = given.value.type == KEEL_ACTOR;
    KeelActor *actor = is_actor ? keel_world_actor(prefabs->world, given.value.reference) : NULL;
    // What is no longer bare is not being restored: it is the original, left out of a snapshot.
    if (is_actor && (!actor || actor->flags & KEEL_ACTOR_ANNOUNCED ||
                     keel_actor_maker(prefabs->world, actor))) {
        return KEEL_OK;
    }
    KeelStatus status = actor ? keel_origin_adopt(prefabs, origin, actor) : KEEL_OK;
    if (status != KEEL_OK) {
        return status;
    }
    KeelPart *part = keel_origin_add_part(origin, given.key);
    if (!part) {
        return KEEL_NO_MEMORY;
    }
    part->actor = actor ? actor->id : 0;
    bool is_kept = given.value.type == KEEL_TABLE;
    return is_kept ? keel_value_copy(keel_memory_of(origin), given.value, &part->kept) : KEEL_OK;
}

static KeelStatus restore_origin(KeelPrefabs *prefabs, KeelOrigin *origin, KeelValue difference)
{
    const struct {
        const char *key;
        KeelValue *place;
    } copies[] = {
        {"prefab", &origin->address}, {"tags", &origin->tags},
        {"overrides", &origin->kept}, {"active", &origin->active},
        {"groups", &origin->groups},  {"default_groups", &origin->default_groups},
    };
    origin->is_behind = true;
    KeelStatus status = keep_unknown_keys(origin, difference);
    for (size_t i = 0; status == KEEL_OK && i < KEEL_COUNT(copies); i++) {
        keel_value_assign(copies[i].place, (KeelValue){0});
        status = keel_value_copy(keel_memory_of(origin), keel_named(difference, copies[i].key),
                                 copies[i].place);
    }
    KeelPair pair;
    KeelValue components = keel_named(difference, "components");
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(components, &cursor, &pair);) {
        KeelComponentNote note =
            pair.value.boolean ? KEEL_COMPONENT_AWAITED : KEEL_COMPONENT_REMOVED;
        status = keel_origin_note_component(origin, keel_text_of(pair.key), note, NULL);
    }
    KeelValue parts = keel_named(difference, "parts");
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(parts, &cursor, &pair);) {
        status = restore_part(prefabs, origin, pair);
    }
    return status;
}

KeelStatus keel_difference_restore(KeelPrefabs *prefabs, KeelActor *actor, KeelValue difference,
                                   KeelError *error)
{
    KeelStatus status = is_sound(difference) ? KEEL_OK : KEEL_DAMAGED;
    if (status == KEEL_OK && needs_origin(difference)) {
        KeelOrigin *origin = keel_origin_make(prefabs, actor);
        status = origin ? restore_origin(prefabs, origin, difference) : KEEL_NO_MEMORY;
    }
    if (status == KEEL_OK) {
        status = restore_properties(prefabs->world, actor, difference);
    }
    if (status == KEEL_OK || status == KEEL_NO_MEMORY) {
        return status == KEEL_OK ? KEEL_OK : keel_fail_memory(error);
    }
    return keel_fail(error, KEEL_DAMAGED, "the data of an actor is damaged");
}
