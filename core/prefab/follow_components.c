#include "core/prefab/builder.h"
#include "core/prefab/refs.h"
#include "core/prefab/tables.h"
#include "core/value/patch.h"

void keel_report_kept(KeelPrefabs *prefabs, const KeelOrigin *origin, const char *type,
                      KeelValue kept)
{
    bool has_address = origin->address.type != KEEL_NIL;
    KeelPair pair;
    for (size_t cursor = 0; keel_next_pair(kept, &cursor, &pair);) {
        if (!type) {
            keel_report_kept(prefabs, origin, keel_text_of(pair.key), pair.value);
            continue;
        }
        keel_prefabs_report(
            prefabs, NULL, false, "the override '%s.%s' of %s has lost its target, and is kept",
            type, keel_text_of(pair.key), has_address ? keel_text_of(origin->address) : "an actor");
    }
}

static KeelStatus report_orphans(KeelBuilder *builder, const KeelOrigin *origin,
                                 const KeelComponent *component)
{
    KeelValue orphans = {0};
    KeelStatus status = KEEL_OK;
    if (component->overrides.orphans) {
        status = keel_patch_collect(builder->prefabs->world->memory, component->data.node,
                                    &component->overrides, KEEL_PATCH_ORPHANS, &orphans, NULL);
    }
    keel_report_kept(builder->prefabs, origin, keel_schema_name(component->type->schema), orphans);
    keel_value_release(orphans);
    return status == KEEL_NO_MEMORY ? status : KEEL_OK;
}

// Takes `data`, and lays the overrides that were kept for that type over it.
static KeelStatus add_component(KeelBuilder *builder, KeelOrigin *origin, KeelComponentType *type,
                                KeelValue data)
{
    KeelWorld *world = builder->prefabs->world;
    KeelComponent *component = NULL;
    KeelStatus status =
        keel_component_add(world, origin->actor, type, data, &component, builder->error);
    KeelValue kept = keel_named(origin->kept, keel_schema_name(type->schema));
    if (status != KEEL_OK || kept.type == KEEL_NIL) {
        return status;
    }
    status = keel_patch_apply(component->data.node, &component->overrides, kept, KEEL_PATCH_KEEP,
                              builder->error);
    if (status == KEEL_OK) {
        status = report_orphans(builder, origin, component);
    }
    if (status == KEEL_NO_MEMORY) {
        keel_component_remove(world, component);
        return status;
    }
    if (status != KEEL_OK) {
        return KEEL_OK; // it is damaged, and stays kept
    }
    return keel_table_set(origin->kept.node, type->schema->name, (KeelValue){0}, builder->error);
}

static KeelStatus rebase(KeelBuilder *builder, const KeelOrigin *origin, KeelComponent *component,
                         KeelValue base)
{
    KeelStatus status =
        keel_patch_rebase(&component->data, &component->overrides, base.node, builder->error);
    if (status == KEEL_OK || status == KEEL_NO_MEMORY) {
        return status == KEEL_OK ? report_orphans(builder, origin, component) : status;
    }
    keel_prefabs_report(builder->prefabs, NULL, false, "an instance of %s cannot follow it: %s",
                        keel_text_of(origin->address), builder->error->message);
    return KEEL_OK;
}

static KeelStatus inherit(KeelBuilder *builder, KeelOrigin *origin,
                          const KeelTemplateComponent *inherited, bool is_strict)
{
    const char *name = keel_template_type(inherited);
    KeelComponentType *type = keel_type_named(builder->prefabs->world, name);
    if (!type || keel_origin_component_note(origin, name) != 0) {
        return KEEL_OK;
    }
    KeelValue base;
    KeelStatus status = keel_template_data(builder->prefabs, origin->actor, inherited, is_strict,
                                           &base, builder->error);
    if (status != KEEL_OK) {
        return status;
    }
    KeelComponent *component = keel_component_named(origin->actor, name);
    KeelValue data = {0};
    if (component) {
        status = rebase(builder, origin, component, base);
    } else if (keel_value_copy(keel_memory_of(origin), base, &data) == KEEL_OK) {
        status = add_component(builder, origin, type, data);
    } else {
        status = KEEL_NO_MEMORY;
    }
    keel_value_release(base);
    return status;
}

static KeelStatus add_awaited(KeelBuilder *builder, KeelOrigin *origin)
{
    KeelStatus status = KEEL_OK;
    KeelPair note;
    for (size_t cursor = 0;
         status == KEEL_OK && keel_next_pair(origin->components, &cursor, &note);) {
        const char *name = keel_text_of(note.key);
        KeelComponentType *type = keel_type_named(builder->prefabs->world, name);
        if (note.value.integer != KEEL_COMPONENT_AWAITED || !type) {
            continue;
        }
        if (!keel_component_named(origin->actor, name)) {
            status = add_component(builder, origin, type, (KeelValue){0});
        }
        if (status == KEEL_OK) {
            status = keel_table_set(origin->components.node, note.key,
                                    keel_integer(KEEL_COMPONENT_OWN), builder->error);
        }
    }
    return status;
}

static KeelStatus keep_overrides(KeelOrigin *origin, const KeelComponent *component,
                                 KeelError *error)
{
    KeelMemory *memory = keel_memory_of(origin);
    KeelValue patch = {0};
    KeelStatus status = keel_patch_collect(memory, component->data.node, &component->overrides,
                                           KEEL_PATCH_ALL, &patch, error);
    const char *type = keel_schema_name(component->type->schema);
    return status == KEEL_OK ? keel_put_named(memory, &origin->kept, type, patch, error) : status;
}

KeelStatus keel_component_shelve(KeelPrefabs *prefabs, const KeelComponent *component,
                                 KeelError *error)
{
    KeelOrigin *origin = keel_origin_make(prefabs, component->actor);
    KeelStatus status = origin ? keep_overrides(origin, component, error) : keel_fail_memory(error);
    const char *type = keel_schema_name(component->type->schema);
    if (status == KEEL_OK && keel_named(origin->kept, type).type == KEEL_NIL) {
        // Even an empty patch says that no script removed it.
        KeelMemory *memory = keel_memory_of(origin);
        KeelValue empty = {0};
        status = keel_table_new(memory, &empty) == KEEL_OK
                     ? keel_put_named(memory, &origin->kept, type, empty, error)
                     : keel_fail_memory(error);
    }
    if (status != KEEL_OK || keel_component_is_inherited(component)) {
        return status;
    }
    return keel_origin_note_component(origin, type, KEEL_COMPONENT_AWAITED, error);
}

static KeelStatus drop_components(KeelBuilder *builder, KeelOrigin *origin)
{
    for (const KeelComponent *component = origin->actor->components; component;
         component = component->next) {
        const char *type = keel_schema_name(component->type->schema);
        if (!keel_component_is_inherited(component) ||
            keel_template_component(origin->template, type)) {
            continue;
        }
        KeelDroppedComponent dropped = {origin->actor->id, component->id};
        if (keep_overrides(origin, component, builder->error) == KEEL_NO_MEMORY ||
            !keel_array_push(builder->prefabs->world->memory, &builder->changes->dropped_components,
                             dropped)) {
            return KEEL_NO_MEMORY;
        }
    }
    return KEEL_OK;
}

KeelStatus keel_build_components(KeelBuilder *builder, KeelOrigin *origin, bool is_strict)
{
    const KeelTemplate *template = origin->template;
    KeelStatus status = drop_components(builder, origin);
    for (size_t i = 0; status == KEEL_OK && template && i < template->components.count; i++) {
        status = inherit(builder, origin, &template->components.items[i], is_strict);
    }
    if (status == KEEL_OK) {
        status = add_awaited(builder, origin);
    }
    if (status == KEEL_OK) {
        keel_report_kept(builder->prefabs, origin, NULL, origin->kept);
        origin->followed_at = keel_handle_generate();
        origin->is_behind = false;
    }
    return status;
}
