// After a reload, living components catch up with their types.
#include "bindings/world/component_state.h"
#include "core/value/struct.h"

void types_announce(Runtime *runtime)
{
    const TypeWatch *watch = components_of(runtime)->watch;
    if (watch && !runtime->is_ended) {
        watch->changed(runtime);
    }
}

// Parents first, as each schema is made from that of the type it extends.
static void follow_ancestors(ComponentType *type)
{
    ComponentType *parent = (ComponentType *)type->core.parent;
    if (!parent) {
        return;
    }
    follow_ancestors(parent);
    if (parent->is_reloaded && !type->is_reloaded) {
        type->is_reloaded = true;
        type->redefined_at = parent->redefined_at;
    }
    if (type->core.schema->parent != parent->core.schema) {
        type_follow_parent(type);
    }
}

void types_follow_parents(Components *components)
{
    for (size_t i = 0; i < components->types.count; i++) {
        follow_ancestors(components->types.items[i]);
    }
}

// A private field would hide one of its name that has now been declared.
static void uncover_fields(lua_State *L, void *context)
{
    const ComponentType *type = context;
    for (KeelLink *link = type->core.components.first; link; link = link->next) {
        KeelComponent *component = KEEL_CONTAINER(link, KeelComponent, in_type);
        if (!((Component *)component)->self_address) {
            continue;
        }
        const KeelSchema *schema = keel_struct_schema(component->data.node);
        component_push_self(L, component);
        for (size_t field = 0; field < schema->field_count; field++) {
            lua_pushstring(L, keel_field_name(&schema->fields[field]));
            lua_pushnil(L);
            lua_rawset(L, 1);
        }
        lua_pop(L, 1);
    }
}

typedef KEEL_ARRAY(ComponentId) ComponentIds;

// New code gets another chance to tick, and another look for misnamed methods.
static void renew(ComponentType *type, ComponentIds *ids)
{
    KeelMemory *memory = type->package->runtime->memory;
    type->is_reloaded = false;
    type->is_inspected = false;
    type->ticks.is_stalled = false;
    vm_call(&type->package->vm, uncover_fields, type);
    for (KeelLink *link = type->core.components.first; link; link = link->next) {
        Component *component = KEEL_CONTAINER(link, Component, core.in_type);
        component->is_stalled = false;
        ticks_update(component);
        type_inspect(type);
        // One that the file has just spawned was never old.
        bool is_old = component->has_had[STAGE_INIT] && component->core.id < type->redefined_at;
        if (is_old && !keel_array_push(memory, ids, component_id(&component->core))) {
            vm_log(&type->package->vm, KEEL_LOG_ERROR, "not enough memory to call on_reload");
            return;
        }
    }
}

void types_finish_reload(Runtime *runtime, Components *components)
{
    ComponentIds ids = {0};
    for (size_t i = 0; i < components->types.count; i++) {
        if (components->types.items[i]->is_reloaded) {
            renew(components->types.items[i], &ids);
        }
    }
    for (size_t i = 0; i < ids.count; i++) {
        KeelComponent *component = component_resolve(runtime, ids.items[i]);
        if (component) {
            component_call(component, "on_reload", NULL, NULL);
        }
    }
    keel_array_free(&ids);
}
