#include "core/prefab/origin.h"

#include "core/base/text.h"
#include "core/prefab/tables.h"
#include "core/world/hierarchy.h"
#include "core/world/names.h"
#include "core/world/tagging.h"

KeelOrigin *keel_origin_make(KeelPrefabs *prefabs, KeelActor *actor)
{
    KeelActorExtras *extras = keel_actor_extras(actor);
    if (!extras || extras->origin) {
        return extras ? extras->origin : NULL;
    }
    KeelOrigin *origin = keel_allocate(keel_memory_of(actor), sizeof *origin);
    if (origin) {
        origin->actor = actor;
        keel_list_append(&prefabs->origins, &origin->in_prefabs);
        keel_list_append(&prefabs->unfiled, &origin->in_instances);
        extras->origin = origin;
    }
    return origin;
}

void keel_origin_free(KeelOrigin *origin)
{
    if (!origin) {
        return;
    }
    origin->actor->extras->origin = NULL;
    keel_list_remove(&origin->in_prefabs);
    keel_list_remove(&origin->in_instances);
    for (size_t i = 0; i < origin->parts.count; i++) {
        keel_value_release(origin->parts.items[i].name);
        keel_value_release(origin->parts.items[i].kept);
    }
    keel_array_free(&origin->parts);
    keel_template_release(origin->template);
    KeelValue values[] = {origin->address, origin->tags,   origin->components,     origin->kept,
                          origin->active,  origin->groups, origin->default_groups, origin->unknown};
    for (size_t i = 0; i < KEEL_COUNT(values); i++) {
        keel_value_release(values[i]);
    }
    keel_free(origin);
}

const char *keel_actor_prefab(const KeelActor *actor)
{
    const KeelOrigin *origin = keel_actor_origin(actor);
    if (!origin || origin->address.type == KEEL_NIL) {
        return NULL;
    }
    if (!keel_actor_is_inherited(actor)) {
        return keel_text_of(origin->address);
    }
    bool is_nested = origin->template && origin->template->prefab.type != KEEL_NIL;
    return is_nested ? keel_text_of(origin->template->prefab) : NULL;
}

bool keel_actor_is_inherited(const KeelActor *actor)
{
    const KeelOrigin *origin = keel_actor_origin(actor);
    return origin && origin->address.type != KEEL_NIL &&
           strchr(keel_text_of(origin->address), '/') != NULL;
}

KeelPart *keel_origin_part(const KeelOrigin *origin, const char *name, size_t size)
{
    size_t position = 0;
    bool is_found = origin && keel_search_names(origin->parts.items, origin->parts.count,
                                                sizeof(KeelPart), name, size, &position);
    return is_found ? &origin->parts.items[position] : NULL;
}

KeelPart *keel_origin_add_part(KeelOrigin *origin, KeelValue name)
{
    size_t position = 0;
    size_t count = origin->parts.count;
    if (keel_search_names(origin->parts.items, count, sizeof(KeelPart), keel_text_of(name),
                          name.string->size, &position)) {
        return &origin->parts.items[position];
    }
    if (!keel_array_push(keel_memory_of(origin), &origin->parts, (KeelPart){0})) {
        return NULL;
    }
    KeelPart *part = &origin->parts.items[position];
    memmove(part + 1, part, (count - position) * sizeof *part);
    *part = (KeelPart){.name = keel_value_retain(name)};
    return part;
}

KeelActor *keel_part_actor(const KeelWorld *world, const KeelPart *part)
{
    KeelActor *actor = keel_world_actor(world, part->actor);
    return actor && !(actor->flags & KEEL_ACTOR_ENDING) ? actor : NULL;
}

KeelActor *keel_actor_maker(const KeelWorld *world, const KeelActor *actor)
{
    const KeelOrigin *origin = keel_actor_origin(actor);
    return origin ? keel_world_actor(world, origin->maker) : NULL;
}

static KeelStatus step_to_child(KeelActor **actor, const char *name, size_t size, KeelError *error)
{
    KeelError wanted;
    keel_error_set(&wanted, "%.*s", (int)size, name);
    KeelNearest nearest = {.wanted = wanted.message};
    for (KeelActor *child = keel_actor_first_child(*actor); child;
         child = keel_actor_next_sibling(child)) {
        const char *other = keel_actor_name(child);
        if (other && strcmp(other, nearest.wanted) == 0) {
            *actor = child;
            return KEEL_OK;
        }
    }
    for (KeelActor *child = keel_actor_first_child(*actor); child;
         child = keel_actor_next_sibling(child)) {
        if (keel_actor_name(child)) {
            keel_nearest_offer(&nearest, keel_actor_name(child));
        }
    }
    return keel_fail(error, KEEL_NOT_FOUND, "there is no child '%s'%s", nearest.wanted,
                     keel_nearest_hint(&nearest));
}

KeelStatus keel_actor_reach(const KeelWorld *world, KeelActor *actor, const char *path, size_t size,
                            KeelActor **reached, KeelError *error)
{
    KeelStatus status = KEEL_OK;
    for (size_t start = 0; status == KEEL_OK && actor && start < size;) {
        const char *name = path + start;
        size_t length = strcspn(name, "/");
        const KeelPart *part = keel_origin_part(keel_actor_origin(actor), name, length);
        if (part) {
            actor = keel_part_actor(world, part);
        } else if (length == 2 && strncmp(name, "..", length) == 0) {
            KeelActor *maker = keel_actor_maker(world, actor);
            actor = maker ? maker : keel_actor_parent(actor);
        } else if (length != 1 || name[0] != '.') {
            status = step_to_child(&actor, name, length, error);
        }
        start += length + 1;
    }
    *reached = status == KEEL_OK ? actor : NULL;
    return status;
}

KeelComponent *keel_component_named(const KeelActor *actor, const char *type)
{
    KeelComponent *component = actor->components;
    while (component && !keel_schema_is(component->type->schema, type)) {
        component = component->next;
    }
    return component;
}

KeelComponentNote keel_origin_component_note(const KeelOrigin *origin, const char *type)
{
    KeelValue note = keel_named(origin->components, type);
    return note.type == KEEL_INTEGER ? (KeelComponentNote)note.integer : 0;
}

bool keel_component_is_inherited(const KeelComponent *component)
{
    const KeelOrigin *origin = keel_actor_origin(component->actor);
    const char *type = keel_schema_name(component->type->schema);
    return origin && component->id < origin->followed_at &&
           keel_origin_component_note(origin, type) != KEEL_COMPONENT_OWN;
}

static KeelStatus note_traits(const KeelWorld *world, KeelOrigin *origin, KeelError *error)
{
    for (KeelTraitIndex trait = 0; trait < KEEL_TRAIT_COUNT; trait++) {
        KeelTraitValue value;
        if (keel_trait_get(world, origin->actor, trait, &value) != KEEL_OK) {
            return keel_fail_memory(error);
        }
        if (!keel_trait_equal(value, keel_template_trait(origin->template, trait))) {
            origin->own_traits |= 1U << trait;
        }
        keel_value_release(value.value);
    }
    return KEEL_OK;
}

static bool has_exact_tag(const KeelActor *actor, const char *tag)
{
    const KeelTagging *tagging = actor->tags;
    while (tagging && !keel_text_equal_ignoring_case(tagging->tag->key, tag)) {
        tagging = tagging->next;
    }
    return tagging != NULL;
}

bool keel_origin_has_tag_note(const KeelOrigin *origin, const char *tag)
{
    KeelPair note;
    for (size_t cursor = 0; keel_next_pair(origin->tags, &cursor, &note);) {
        if (keel_text_equal_ignoring_case(keel_text_of(note.key), tag)) {
            return true;
        }
    }
    return false;
}

static KeelStatus note_tag(KeelOrigin *origin, const char *tag, KeelError *error)
{
    bool has_tag = has_exact_tag(origin->actor, tag);
    if (has_tag == keel_template_has_tag(origin->template, tag) ||
        keel_origin_has_tag_note(origin, tag)) {
        return KEEL_OK;
    }
    KeelMemory *memory = keel_memory_of(origin->actor);
    return keel_put_named(memory, &origin->tags, tag, keel_boolean(has_tag), error);
}

static KeelStatus note_tags(KeelOrigin *origin, KeelError *error)
{
    KeelStatus status = KEEL_OK;
    KeelPair note;
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(origin->tags, &cursor, &note);) {
        if (note.value.boolean != has_exact_tag(origin->actor, keel_text_of(note.key))) {
            status = keel_table_set(origin->tags.node, note.key, (KeelValue){0}, error);
        }
    }
    for (const KeelTagging *tagging = origin->actor->tags; status == KEEL_OK && tagging;
         tagging = tagging->next) {
        status = note_tag(origin, tagging->tag->spelling, error);
    }
    const KeelTemplate *template = origin->template;
    for (size_t i = 0; status == KEEL_OK && template && i < template->tags.count; i++) {
        status = note_tag(origin, keel_text_of(template->tags.items[i]), error);
    }
    return status;
}

KeelStatus keel_origin_note_component(KeelOrigin *origin, const char *type, KeelComponentNote note,
                                      KeelError *error)
{
    KeelMemory *memory = keel_memory_of(origin->actor);
    return keel_put_named(memory, &origin->components, type, keel_integer(note), error);
}

static KeelStatus note_components(const KeelWorld *world, KeelOrigin *origin, KeelError *error)
{
    KeelStatus status = KEEL_OK;
    KeelPair note;
    for (size_t cursor = 0;
         status == KEEL_OK && keel_next_pair(origin->components, &cursor, &note);) {
        if (note.value.integer == KEEL_COMPONENT_OWN &&
            !keel_component_named(origin->actor, keel_text_of(note.key))) {
            status = keel_table_set(origin->components.node, note.key, (KeelValue){0}, error);
        }
    }
    for (const KeelComponent *component = origin->actor->components; status == KEEL_OK && component;
         component = component->next) {
        if (component->id > origin->followed_at) {
            const char *type = keel_schema_name(component->type->schema);
            status = keel_origin_note_component(origin, type, KEEL_COMPONENT_OWN, error);
        }
    }
    const KeelTemplate *template = origin->template;
    for (size_t i = 0; status == KEEL_OK && template && i < template->components.count; i++) {
        // One that went with its type was not removed by a script.
        const char *type = keel_template_type(&template->components.items[i]);
        if (!keel_component_named(origin->actor, type) && keel_type_named(world, type) &&
            keel_named(origin->kept, type).type == KEEL_NIL &&
            keel_origin_component_note(origin, type) != KEEL_COMPONENT_AWAITED) {
            status = keel_origin_note_component(origin, type, KEEL_COMPONENT_REMOVED, error);
        }
    }
    return status;
}

KeelStatus keel_origin_note_changes(const KeelWorld *world, KeelOrigin *origin, KeelError *error)
{
    if (origin->is_behind) {
        return KEEL_OK; // it is between two templates, and its notes were taken before
    }
    KeelStatus status = note_traits(world, origin, error);
    if (status == KEEL_OK) {
        status = note_tags(origin, error);
    }
    return status == KEEL_OK ? note_components(world, origin, error) : status;
}
