#include "core/world/components.h"

#include "core/base/text.h"
#include "core/value/struct.h"
#include "core/world/names.h"

KeelComponentType *keel_type_named(const KeelWorld *world, const char *name)
{
    return keel_map_get(&world->component_types, name, strlen(name));
}

KeelStatus keel_component_type_add(KeelWorld *world, KeelComponentType *type, KeelError *error)
{
    const char *name = keel_schema_name(type->schema);
    if (keel_type_named(world, name)) {
        return keel_fail(error, KEEL_REFUSED,
                         "the component type %s is already defined; choose another name", name);
    }
    bool is_put = keel_map_put(world->memory, &world->component_types, name, strlen(name), type);
    return is_put ? KEEL_OK : keel_fail_memory(error);
}

void keel_component_type_remove(KeelWorld *world, KeelComponentType *type)
{
    const char *name = keel_schema_name(type->schema);
    if (keel_type_named(world, name) == type) {
        keel_map_remove(&world->component_types, name, strlen(name));
    }
}

void keel_component_type_set_schema(KeelWorld *world, KeelComponentType *type, KeelSchema *schema)
{
    KeelSchema *old = type->schema;
    keel_component_type_remove(world, type); // the map borrows the old schema's name
    type->schema = keel_schema_retain(schema);
    keel_schema_release(old);
    (void)keel_component_type_add(world, type, NULL); // the map has had room for it
}

// As keel_full_name, whose formatting would take longer than all the rest of `actor:get`.
static KeelComponentType *type_of_package(const KeelWorld *world, const char *package,
                                          const char *name)
{
    KeelFullName full;
    size_t package_size = strlen(package);
    size_t name_size = strlen(name);
    if (package_size + name_size + 2 > sizeof full.text) {
        return NULL;
    }
    memcpy(full.text, package, package_size + 1);
    full.text[package_size] = ':';
    memcpy(full.text + package_size + 1, name, name_size + 1);
    return keel_type_named(world, full.text);
}

static KeelStatus refuse_name(const KeelWorld *world, const char *package, const char *name,
                              KeelError *error)
{
    KeelFullName wanted = keel_full_name(package, name);
    KeelNearest nearest = {.wanted = wanted.text};
    size_t cursor = 0;
    const KeelComponentType *type = NULL;
    while (error && (type = keel_map_next(&world->component_types, &cursor))) {
        keel_nearest_offer(&nearest, keel_schema_name(type->schema));
    }
    return keel_fail(error, KEEL_NOT_FOUND, "no component type '%s' is defined%s", wanted.text,
                     keel_nearest_hint(&nearest));
}

KeelStatus keel_component_type_find(const KeelWorld *world, const char *package, const char *name,
                                    KeelComponentType **type, KeelError *error)
{
    KeelComponentType *found =
        strchr(name, ':') ? keel_type_named(world, name) : type_of_package(world, package, name);
    if (!found) {
        return refuse_name(world, package, name, error);
    }
    *type = found;
    return KEEL_OK;
}

bool keel_component_type_is_a(const KeelComponentType *type, const KeelComponentType *base)
{
    while (type && type != base) {
        type = type->parent;
    }
    return type != NULL;
}

KeelStatus keel_component_add(KeelWorld *world, KeelActor *actor, KeelComponentType *type,
                              KeelValue data, KeelComponent **component, KeelError *error)
{
    KeelComponent **end = &actor->components;
    for (; *end; end = &(*end)->next) {
        if ((*end)->type == type) {
            keel_value_release(data);
            return keel_fail(error, KEEL_REFUSED, "%s already has a %s; use :get to reach it",
                             keel_actor_label(world, actor->id).text,
                             keel_schema_name(type->schema));
        }
    }
    KeelMemory *memory = keel_memory_of(actor);
    if (data.type == KEEL_NIL && keel_struct_new(memory, type->schema, &data) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    size_t size = type->component_size > 0 ? type->component_size : sizeof(KeelComponent);
    KeelComponent *added = keel_allocate(memory, size);
    if (!added) {
        keel_value_release(data);
        return keel_fail_memory(error);
    }
    *added =
        (KeelComponent){.id = keel_handle_generate(), .type = type, .actor = actor, .data = data};
    keel_list_append(&type->components, &added->in_type);
    *end = added;
    if (component) {
        *component = added;
    }
    return KEEL_OK;
}

void keel_component_remove(KeelWorld *world, KeelComponent *component)
{
    (void)world;
    if (component->type->release) {
        component->type->release(component);
    }
    KeelComponent **link = &component->actor->components;
    while (*link != component) {
        link = &(*link)->next;
    }
    *link = component->next;
    keel_list_remove(&component->in_type);
    keel_node_set_owner(component->data.node, NULL);
    keel_value_release(component->data);
    keel_value_release(component->given);
    keel_overrides_free(&component->overrides);
    keel_free(component);
}

KeelComponent *keel_component_find(const KeelActor *actor, const KeelComponentType *type)
{
    KeelComponent *derived = NULL;
    for (KeelComponent *component = actor->components; component; component = component->next) {
        if (component->type == type) {
            return component;
        }
        if (!derived && keel_component_type_is_a(component->type, type)) {
            derived = component;
        }
    }
    return derived;
}
