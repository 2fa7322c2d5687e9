// When component types come, change or go, prefabs, kept data and living components follow. That
// waits for the end of the reload, or for the next frame, when the new types have their methods.
#include "bindings/modules/modules.h"
#include "bindings/prefabs/instances.h"
#include "bindings/prefabs/sources.h"
#include "bindings/world/component_state.h"
#include "core/value/patch.h"
#include "core/value/struct.h"
#include "core/world/names.h"

typedef struct TypeChanges {
    bool is_pending;
} TypeChanges;

static void report(const Runtime *runtime, KeelStatus status, const KeelError *error)
{
    if (status != KEEL_OK) {
        runtime_log(runtime, KEEL_LOG_ERROR, "components could not follow their type: %s",
                    error->message);
    }
}

static void note_change(Runtime *runtime)
{
    TypeChanges *changes = runtime_state(runtime, &component_changes_module);
    changes->is_pending |= runtime->world->core.actors.count > 0;
    prefabs_forget_templates(runtime);
}

static void keep_data(Runtime *runtime, const KeelComponent *component)
{
    KeelError error;
    report(runtime, keel_component_shelve(prefabs_of(runtime), component, &error), &error);
}

static void watch_types(Runtime *runtime, void *state)
{
    static const TypeWatch watch = {.changed = note_change, .keep = keep_data};
    (void)state;
    components_of(runtime)->watch = &watch;
}

static void warn_of_misfits(const ComponentType *type, const KeelComponent *component,
                            const KeelNode *misfits)
{
    const KeelWorld *world = &type->package->runtime->world->core;
    KeelPair pair;
    for (size_t cursor = 0; keel_node_next(misfits, &cursor, &pair);) {
        vm_log(&type->package->vm, KEEL_LOG_WARNING,
               "%s of %s: the value of '%s' no longer fits, and is set aside", type_name(type),
               keel_actor_label(world, component->actor->id).text, pair.key.string->bytes);
    }
}

// Those of a prefab have followed that. The rest have the type's defaults for a base.
static KeelStatus rebase_components(const ComponentType *type, KeelError *error)
{
    enum { WARNED_LIMIT = 5 };
    KeelValue base;
    if (keel_struct_new(type->package->vm.memory, type->core.schema, &base) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    KeelStatus status = KEEL_OK;
    size_t misfits = 0;
    for (KeelLink *link = type->core.components.first; link && status == KEEL_OK;
         link = link->next) {
        KeelComponent *component = KEEL_CONTAINER(link, KeelComponent, in_type);
        if (keel_struct_schema(component->data.node) == type->core.schema ||
            keel_component_is_inherited(component)) {
            continue;
        }
        KeelOverrides *overrides = &component->overrides;
        status = keel_patch_rebase(&component->data, overrides, base.node, error);
        if (overrides->orphans && ++misfits <= WARNED_LIMIT) {
            warn_of_misfits(type, component, overrides->orphans);
        }
    }
    if (misfits > WARNED_LIMIT) {
        vm_log(&type->package->vm, KEEL_LOG_WARNING, "%s: likewise on %zu more actors",
               type_name(type), misfits - WARNED_LIMIT);
    }
    keel_value_release(base);
    return status;
}

static void settle(Runtime *runtime, void *state)
{
    TypeChanges *pending = state;
    Components *components = components_of(runtime);
    KeelChanges changes = {0};
    KeelError error;
    types_follow_parents(components);
    bool has_changed = pending->is_pending;
    pending->is_pending = false;
    if (has_changed) {
        report(runtime, keel_instances_follow_all(prefabs_of(runtime), &changes, &error), &error);
    }
    for (size_t i = 0; has_changed && i < components->types.count; i++) {
        ComponentType *type = components->types.items[i];
        report(runtime, rebase_components(type, &error), &error);
    }
    types_finish_reload(runtime, components);
    changes_carry_out(runtime, &changes);
}

static void settle_if_pending(Runtime *runtime, void *state)
{
    if (((const TypeChanges *)state)->is_pending) {
        settle(runtime, state);
    }
}

const Module component_changes_module = {
    .state_size = sizeof(TypeChanges),
    .create = watch_types,
    .step[PHASE_LOADS] = settle_if_pending,
    .refresh = settle,
};
