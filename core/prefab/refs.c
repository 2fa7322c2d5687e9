#include "core/prefab/refs.h"

#include "core/prefab/tables.h"
#include "core/value/struct.h"

typedef struct Binder {
    KeelPrefabs *prefabs;
    KeelActor *actor;
    bool is_strict;
    KeelError *error;
} Binder;

static KeelStatus find_target(const Binder *binder, KeelValue ref, KeelValue *target)
{
    KeelActor *actor = NULL;
    KeelError error;
    KeelStatus status = keel_actor_reach(binder->prefabs->world, binder->actor, keel_text_of(ref),
                                         ref.string->size, &actor, &error);
    *target = keel_reference(actor ? actor->id : 0);
    if (status == KEEL_OK) {
        return KEEL_OK;
    }
    const KeelOrigin *origin = keel_actor_origin(binder->actor);
    bool has_address = origin && origin->address.type != KEEL_NIL;
    keel_error_set(&error, "prefab.ref '%s' in %s leads nowhere: %s", keel_text_of(ref),
                   has_address ? keel_text_of(origin->address) : "a spawn", error.message);
    if (binder->is_strict) {
        return keel_fail(binder->error, status, "%s", error.message);
    }
    keel_prefabs_report(binder->prefabs, NULL, false, "%s", error.message);
    return KEEL_OK;
}

static KeelStatus bind_pair(const Binder *binder, KeelValue holder, KeelPair pair)
{
    KeelValue target;
    KeelStatus status = find_target(binder, pair.value, &target);
    if (status != KEEL_OK) {
        return status;
    }
    if (holder.type == KEEL_TABLE) {
        return keel_table_set(holder.node, pair.key, target, binder->error);
    }
    size_t field = 0;
    status = keel_schema_find_field(keel_struct_schema(holder.node), keel_text_of(pair.key),
                                    pair.key.string->size, &field, binder->error);
    return status == KEEL_OK ? keel_struct_set(holder.node, field, target, binder->error) : status;
}

static KeelStatus bind_node(const Binder *binder, KeelValue holder)
{
    KeelStatus status = KEEL_OK;
    KeelPair pair;
    for (size_t cursor = 0; status == KEEL_OK && keel_node_next(holder.node, &cursor, &pair);) {
        if (pair.value.type == KEEL_PREFAB_REF) {
            status = bind_pair(binder, holder, pair);
        } else if (keel_is_node(pair.value)) {
            status = bind_node(binder, pair.value);
        }
    }
    return status;
}

KeelStatus keel_refs_bind(KeelPrefabs *prefabs, KeelActor *actor, KeelValue value, bool is_strict,
                          KeelValue *bound, KeelError *error)
{
    Binder binder = {prefabs, actor, is_strict, error};
    if (value.type == KEEL_PREFAB_REF) {
        return find_target(&binder, value, bound);
    }
    if (!keel_is_node(value) || keel_value_find_world_part(value).type == KEEL_NIL) {
        *bound = keel_value_retain(value);
        return KEEL_OK;
    }
    KeelValue copy;
    if (keel_value_copy(keel_memory_of(actor), value, &copy) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    KeelStatus status = bind_node(&binder, copy);
    if (status != KEEL_OK) {
        keel_value_release(copy);
        return status;
    }
    keel_node_clear_marks(copy.node);
    *bound = copy;
    return KEEL_OK;
}

KeelStatus keel_component_base(KeelPrefabs *prefabs, const KeelComponent *component,
                               KeelValue *base, KeelError *error)
{
    KeelSchema *schema = component->type->schema;
    const KeelTemplateComponent *inherited = NULL;
    if (keel_component_is_inherited(component)) {
        const KeelTemplate *template = keel_actor_origin(component->actor)->template;
        inherited = keel_template_component(template, keel_schema_name(schema));
    }
    if (inherited) {
        return keel_template_data(prefabs, component->actor, inherited, false, base, error);
    }
    bool is_made = keel_struct_new(prefabs->world->memory, schema, base) == KEEL_OK;
    return is_made ? KEEL_OK : keel_fail_memory(error);
}

// For an instance that stays with a template from before its type was reloaded.
static KeelStatus migrate(KeelMemory *memory, KeelSchema *schema, KeelValue old, KeelValue *data)
{
    KeelStatus status = keel_struct_new(memory, schema, data);
    KeelPair pair;
    for (size_t cursor = 0; status != KEEL_NO_MEMORY && keel_node_next(old.node, &cursor, &pair);) {
        size_t field = 0;
        status = keel_schema_find_field(schema, keel_text_of(pair.key), pair.key.string->size,
                                        &field, NULL);
        if (status == KEEL_OK) {
            status = keel_struct_set(data->node, field, pair.value, NULL);
        }
    }
    return status;
}

KeelStatus keel_template_data(KeelPrefabs *prefabs, KeelActor *actor,
                              const KeelTemplateComponent *component, bool is_strict,
                              KeelValue *data, KeelError *error)
{
    KeelValue given = component->data;
    KeelValue migrated = {0};
    const KeelComponentType *type = keel_type_named(prefabs->world, keel_template_type(component));
    if (type && type->schema != keel_struct_schema(given.node)) {
        if (migrate(prefabs->world->memory, type->schema, given, &migrated) == KEEL_NO_MEMORY) {
            keel_value_release(migrated);
            return keel_fail_memory(error);
        }
        given = migrated;
    }
    KeelStatus status = keel_refs_bind(prefabs, actor, given, is_strict, data, error);
    keel_value_release(migrated);
    return status;
}
