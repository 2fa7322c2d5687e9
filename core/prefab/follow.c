#include "core/base/buffer.h"
#include "core/prefab/builder.h"
#include "core/prefab/difference.h"
#include "core/prefab/groups.h"
#include "core/prefab/tables.h"
#include "core/world/hierarchy.h"
#include "core/world/tagging.h"

static KeelStatus follow(KeelBuilder *builder, KeelOrigin *origin);

void keel_changes_free(KeelChanges *changes)
{
    keel_array_free(&changes->to_start);
    keel_array_free(&changes->dropped_actors);
    keel_array_free(&changes->dropped_components);
}

static KeelStatus follow_traits(KeelWorld *world, const KeelOrigin *origin,
                                const KeelTemplate *template)
{
    KeelStatus status = KEEL_OK;
    for (KeelTraitIndex trait = 0; status == KEEL_OK && trait < KEEL_TRAIT_COUNT; trait++) {
        KeelTraitValue value = keel_template_trait(template, trait);
        if (!(origin->own_traits & 1U << trait) &&
            !keel_trait_equal(value, keel_template_trait(origin->template, trait))) {
            status = keel_trait_set(world, origin->actor, trait, value);
        }
    }
    return status;
}

static KeelStatus follow_tags(KeelWorld *world, const KeelOrigin *origin,
                              const KeelTemplate *template)
{
    const KeelTemplate *old = origin->template;
    for (size_t i = 0; old && i < old->tags.count; i++) {
        const char *tag = keel_text_of(old->tags.items[i]);
        if (!keel_template_has_tag(template, tag) && !keel_origin_has_tag_note(origin, tag)) {
            keel_actor_remove_tag(world, origin->actor, tag);
        }
    }
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; status == KEEL_OK && template && i < template->tags.count; i++) {
        const char *tag = keel_text_of(template->tags.items[i]);
        if (!keel_origin_has_tag_note(origin, tag)) {
            status = keel_actor_add_tag(world, origin->actor, tag);
        }
    }
    return status;
}

// Hands an actor and its parts over to be ended, after which they follow nothing.
static bool drop_actor(KeelBuilder *builder, KeelActor *actor)
{
    KeelWorld *world = builder->prefabs->world;
    bool is_listed = keel_array_push(world->memory, &builder->changes->dropped_actors, actor->id);
    KeelOrigin *origin = keel_actor_origin(actor);
    for (size_t i = 0; origin && i < origin->parts.count; i++) {
        KeelActor *part = keel_part_actor(world, &origin->parts.items[i]);
        is_listed &= !part || drop_actor(builder, part);
    }
    keel_origin_free(origin);
    return is_listed;
}

static KeelStatus drop_part(KeelBuilder *builder, KeelPart *part, KeelActor *actor)
{
    KeelPrefabs *prefabs = builder->prefabs;
    KeelStatus status = keel_difference_take_whole(prefabs, actor, &part->kept, builder->error);
    if (status != KEEL_OK && status != KEEL_NO_MEMORY) {
        keel_prefabs_report(prefabs, NULL, false, "the changes to %s are too large to keep: %s",
                            keel_text_of(keel_actor_origin(actor)->address),
                            builder->error->message);
        status = keel_table_new(keel_memory_of(actor), &part->kept);
    }
    if (status != KEEL_OK) {
        return status;
    }
    part->actor = 0;
    return drop_actor(builder, actor) ? KEEL_OK : KEEL_NO_MEMORY;
}

KeelStatus keel_build_part(KeelBuilder *builder, KeelActor *maker, KeelValue name, KeelActor **part)
{
    KeelWorld *world = builder->prefabs->world;
    KeelActor *actor = NULL;
    KeelStatus status = keel_world_add(world, keel_memory_of(maker),
                                       keel_actor_position(world, maker), &actor, builder->error);
    if (status != KEEL_OK) {
        return status;
    }
    status = keel_actor_attach(world, actor, maker, builder->error);
    if (status == KEEL_OK) {
        status = keel_actor_set_local(world, actor, KEEL_IDENTITY);
    }
    KeelOrigin *made = status == KEEL_OK ? keel_origin_make(builder->prefabs, actor) : NULL;
    KeelOrigin *origin = made ? keel_origin_make(builder->prefabs, maker) : NULL;
    KeelPart *entry = origin ? keel_origin_add_part(origin, name) : NULL;
    if (!entry) {
        keel_world_remove(world, actor);
        return status == KEEL_OK ? KEEL_NO_MEMORY : status;
    }
    entry->actor = actor->id;
    made->maker = maker->id;
    made->is_behind = true;
    *part = actor;
    return KEEL_OK;
}

static KeelStatus set_address(KeelOrigin *part, const KeelOrigin *maker, KeelValue name)
{
    KeelBuffer text = {.memory = keel_memory_of(part)};
    keel_buffer_append_text(&text, keel_text_of(maker->address));
    keel_buffer_append_byte(&text, '/');
    keel_buffer_append_text(&text, keel_text_of(name));
    KeelValue address = {0};
    KeelStatus status = text.failed ? KEEL_NO_MEMORY
                                    : keel_string_new(text.memory, text.bytes, text.size, &address);
    keel_buffer_free(&text);
    keel_value_release(part->address);
    part->address = address;
    return status;
}

// From its template, or from what was kept of it alone if that is NULL.
static KeelStatus make_part(KeelBuilder *builder, KeelOrigin *maker, KeelValue name,
                            KeelTemplate *template)
{
    KeelActor *actor = NULL;
    KeelStatus status = keel_build_part(builder, maker->actor, name, &actor);
    if (status != KEEL_OK) {
        return status;
    }
    KeelOrigin *origin = keel_actor_origin(actor);
    KeelPart *part = keel_origin_part(maker, keel_text_of(name), name.string->size);
    if (part->kept.type != KEEL_NIL) {
        status = keel_difference_restore(builder->prefabs, actor, part->kept, builder->error);
    }
    if (status == KEEL_OK && template) {
        status = set_address(origin, maker, name);
    }
    if (status != KEEL_OK) {
        keel_world_remove(builder->prefabs->world, actor);
        if (part->kept.type == KEEL_NIL) {
            keel_value_release(part->name);
            keel_array_remove(&maker->parts, (size_t)(part - maker->parts.items));
        }
        return status;
    }
    keel_value_assign(&part->kept, (KeelValue){0});
    return template ? keel_build_shape(builder, origin, template) : follow(builder, origin);
}

// A spawn fails with its part. A living instance goes on without it.
static KeelStatus try_part(KeelBuilder *builder, KeelOrigin *maker, KeelValue name,
                           KeelTemplate *template)
{
    KeelStatus status = make_part(builder, maker, name, template);
    if (status == KEEL_OK || status == KEEL_NO_MEMORY || builder->is_spawn) {
        return status;
    }
    keel_prefabs_report(builder->prefabs, NULL, false, "an instance cannot get its child '%s': %s",
                        keel_text_of(name), builder->error->message);
    return KEEL_OK;
}

// Whether it was kept only because its maker was dropped, and is not from the maker's template.
static bool is_kept_spawned_child(const KeelPart *part)
{
    KeelValue address = keel_named(part->kept, "prefab");
    return !keel_is_empty(part->kept) &&
           !(address.type == KEEL_STRING && strchr(keel_text_of(address), '/'));
}

static KeelStatus follow_parts(KeelBuilder *builder, KeelOrigin *origin,
                               const KeelTemplate *template)
{
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; status == KEEL_OK && i < origin->parts.count; i++) {
        KeelPart *part = &origin->parts.items[i];
        KeelActor *actor = keel_part_actor(builder->prefabs->world, part);
        if (is_kept_spawned_child(part)) {
            status = try_part(builder, origin, part->name, NULL);
        } else if (template && actor && keel_actor_is_inherited(actor) &&
                   keel_actor_origin(actor)->template &&
                   !keel_template_child(template, keel_text_of(part->name),
                                        part->name.string->size)) {
            status = drop_part(builder, part, actor);
        }
    }
    for (size_t i = 0; status == KEEL_OK && template && i < template->children.count; i++) {
        KeelTemplateChild child = template->children.items[i];
        const KeelPart *part =
            keel_origin_part(origin, keel_text_of(child.name), child.name.string->size);
        if (!part || part->kept.type != KEEL_NIL) {
            status = try_part(builder, origin, child.name, child.template);
        }
    }
    return status;
}

KeelStatus keel_build_shape(KeelBuilder *builder, KeelOrigin *origin, KeelTemplate *template)
{
    KeelWorld *world = builder->prefabs->world;
    if (!keel_array_push(world->memory, &builder->changes->to_start, origin->actor->id)) {
        return KEEL_NO_MEMORY;
    }
    origin->is_behind = true;
    KeelStatus status = follow_traits(world, origin, template);
    if (status == KEEL_OK) {
        status = follow_tags(world, origin, template);
    }
    if (status != KEEL_OK) {
        return status;
    }
    keel_template_retain(template);
    keel_template_release(origin->template);
    origin->template = template;
    return follow_parts(builder, origin, template);
}

static KeelOrigin *origin_if_behind(const KeelActor *actor)
{
    KeelOrigin *origin = actor ? keel_actor_origin(actor) : NULL;
    return origin && origin->is_behind ? origin : NULL;
}

// Whether a mod has had a hand in the instance that the actor belongs to.
static bool is_patched(const KeelWorld *world, const KeelActor *actor)
{
    while (keel_actor_is_inherited(actor) && keel_actor_maker(world, actor)) {
        actor = keel_actor_maker(world, actor);
    }
    const KeelTemplate *template = keel_actor_origin(actor)->template;
    return template && template->is_patched;
}

KeelStatus keel_build_finish(KeelBuilder *builder)
{
    KeelWorld *world = builder->prefabs->world;
    KeelActorIds *ids = &builder->changes->to_start;
    size_t count = ids->count;
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; status == KEEL_OK && i < count; i++) {
        KeelActor *actor = keel_world_actor(world, ids->items[i]);
        if (origin_if_behind(actor) && !origin_if_behind(keel_actor_maker(world, actor))) {
            status = keel_groups_apply(builder->prefabs, actor, builder->is_spawn ? NULL : ids);
        }
    }
    for (size_t i = 0; status == KEEL_OK && i < count; i++) {
        KeelOrigin *origin = origin_if_behind(keel_world_actor(world, ids->items[i]));
        if (origin) {
            bool is_strict = builder->is_spawn && !is_patched(world, origin->actor);
            status = keel_build_components(builder, origin, is_strict);
        }
    }
    return status;
}

// Leaves `root` NULL if the prefab is absent or refused, which it reports.
static KeelStatus resolve_root(KeelBuilder *builder, const char *address, KeelTemplate **root)
{
    KeelPrefabs *prefabs = builder->prefabs;
    size_t size = strcspn(address, "/");
    KeelPrefab *prefab = keel_map_get(&prefabs->by_name, address, size);
    if (!prefab || !prefab->definition) {
        prefabs->has_failures = true;
        keel_prefabs_report(prefabs, NULL, false,
                            "the prefab %.*s is not defined, so its instances stay as they are",
                            (int)size, address);
        return KEEL_OK;
    }
    if (prefab->failed_in == prefabs->generation) {
        return KEEL_OK;
    }
    bool is_current = prefab->resolved_in == prefabs->generation;
    KeelStatus status = keel_prefab_resolve(prefabs, prefab, root, builder->error);
    if (status == KEEL_OK && !is_current && (*root)->flaw.type != KEEL_NIL) {
        keel_prefabs_report(prefabs, prefab->definition, false, "%s", keel_text_of((*root)->flaw));
    } else if (status != KEEL_OK && status != KEEL_NO_MEMORY) {
        keel_prefabs_report(prefabs, prefab->definition, true, "%s; its instances stay as they are",
                            builder->error->message);
        return KEEL_OK;
    }
    return status;
}

static KeelTemplate *descend(KeelTemplate *template, const char *address)
{
    for (const char *slash = strchr(address, '/'); template && slash;
         slash = strchr(slash + 1, '/')) {
        KeelTemplateChild *child =
            keel_template_child(template, slash + 1, strcspn(slash + 1, "/"));
        template = child ? child->template : NULL;
    }
    return template;
}

static bool has_references(const KeelTemplate *template)
{
    for (size_t i = 0; template && i < template->components.count; i++) {
        if (keel_value_find_world_part(template->components.items[i].data).type != KEEL_NIL) {
            return true;
        }
    }
    return false;
}

// Whether there is work for it even though its template is the same.
static bool is_due(const KeelWorld *world, const KeelOrigin *origin, bool is_refused)
{
    KeelPair note;
    for (size_t cursor = 0; keel_next_pair(origin->components, &cursor, &note);) {
        if (note.value.integer == KEEL_COMPONENT_AWAITED &&
            keel_type_named(world, keel_text_of(note.key))) {
            return true;
        }
    }
    for (size_t cursor = 0; keel_next_pair(origin->kept, &cursor, &note);) {
        if (keel_type_named(world, keel_text_of(note.key)) &&
            keel_template_component(origin->template, keel_text_of(note.key))) {
            return true;
        }
    }
    // A reference may now find a new part; and types may have changed under a refused prefab.
    return origin->is_behind || (is_refused && origin->template) ||
           has_references(origin->template);
}

// A restored actor whose template is not there stays as a placeholder, so references to it last.
static bool mark_if_absent(KeelBuilder *builder, KeelOrigin *origin, const KeelTemplate *template)
{
    bool is_absent = !template && origin->address.type != KEEL_NIL;
    keel_actor_set_flag(builder->prefabs->world, origin->actor, KEEL_ACTOR_ABSENT, is_absent);
    if (is_absent && keel_actor_is_inherited(origin->actor)) {
        keel_prefabs_report(builder->prefabs, NULL, false,
                            "the child %s is not defined, and its saved data is kept",
                            keel_text_of(origin->address));
    }
    return is_absent;
}

static KeelStatus follow(KeelBuilder *builder, KeelOrigin *origin)
{
    KeelTemplate *found = NULL;
    KeelStatus status = KEEL_OK;
    if (origin->address.type != KEEL_NIL) {
        status = resolve_root(builder, keel_text_of(origin->address), &found);
        found = descend(found, keel_text_of(origin->address));
    }
    KeelTemplate *template = found ? found : origin->template;
    KeelWorld *world = builder->prefabs->world;
    if (status == KEEL_OK && mark_if_absent(builder, origin, template)) {
        return KEEL_OK;
    }
    if (status != KEEL_OK || (template == origin->template && !is_due(world, origin, !found))) {
        return status;
    }
    status = keel_origin_note_changes(world, origin, builder->error);
    return status == KEEL_OK ? keel_build_shape(builder, origin, template) : status;
}

// A plain actor from a save has had an origin only to get its components.
static void free_if_unneeded(KeelOrigin *origin)
{
    bool is_needed = !origin || origin->address.type != KEEL_NIL || origin->maker != 0 ||
                     origin->parts.count > 0 || !keel_is_empty(origin->kept) ||
                     origin->groups.type != KEEL_NIL || origin->unknown.type != KEEL_NIL ||
                     origin->is_behind;
    KeelPair note;
    for (size_t cursor = 0; !is_needed && keel_next_pair(origin->components, &cursor, &note);) {
        is_needed = note.value.integer != KEEL_COMPONENT_OWN;
    }
    if (!is_needed) {
        keel_origin_free(origin);
    }
}

KeelStatus keel_instances_follow(KeelPrefabs *prefabs, const KeelActorId *ids, size_t count,
                                 KeelChanges *changes, KeelError *error)
{
    KeelError problem;
    KeelBuilder builder = {prefabs, changes, .error = &problem};
    KeelStatus status = KEEL_OK;
    for (size_t i = 0; status == KEEL_OK && i < count; i++) {
        KeelActor *actor = keel_world_actor(prefabs->world, ids[i]);
        if (actor && keel_actor_origin(actor) && !(actor->flags & KEEL_ACTOR_ENDING)) {
            status = follow(&builder, keel_actor_origin(actor));
        }
    }
    if (status == KEEL_OK) {
        status = keel_build_finish(&builder);
    }
    for (size_t i = 0; status == KEEL_OK && i < count; i++) {
        KeelActor *actor = keel_world_actor(prefabs->world, ids[i]);
        free_if_unneeded(actor ? keel_actor_origin(actor) : NULL);
    }
    return status == KEEL_OK ? KEEL_OK : keel_fail_memory(error);
}

KeelStatus keel_instances_follow_all(KeelPrefabs *prefabs, KeelChanges *changes, KeelError *error)
{
    while (prefabs->patched.first) {
        keel_list_remove(prefabs->patched.first);
    }
    KeelActorIds ids = {0};
    if (!keel_array_reserve(prefabs->world->memory, &ids, prefabs->origins.count)) {
        return keel_fail_memory(error);
    }
    for (KeelLink *link = prefabs->origins.first; link && ids.count < ids.capacity;
         link = link->next) {
        ids.items[ids.count++] = KEEL_CONTAINER(link, KeelOrigin, in_prefabs)->actor->id;
    }
    KeelStatus status = keel_instances_follow(prefabs, ids.items, ids.count, changes, error);
    keel_array_free(&ids);
    return status;
}
