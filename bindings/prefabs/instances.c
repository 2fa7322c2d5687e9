#include "bindings/prefabs/instances.h"

#include "bindings/prefabs/sources.h"
#include "bindings/world/component_access.h"
#include "core/prefab/spawn.h"

KeelPrefabs *prefabs_of(const Runtime *runtime)
{
    return &prefabs_state(runtime)->core;
}

KeelStatus prefab_build(Package *package, const char *name, KeelActorIds *ids, KeelError *error)
{
    KeelSpawn spawn = {.memory = package->vm.memory, .package = package->vm.name, .prefab = name};
    return keel_spawn(prefabs_of(package->runtime), spawn, ids, error);
}

void changes_carry_out(Runtime *runtime, KeelChanges *changes)
{
    for (size_t i = 0; i < changes->dropped_components.count; i++) {
        KeelDroppedComponent dropped = changes->dropped_components.items[i];
        KeelComponent *component =
            component_resolve(runtime, (ComponentId){dropped.actor, dropped.component});
        if (component) {
            component_remove(runtime, component, END_REMOVED);
        }
    }
    for (size_t i = 0; i < changes->dropped_actors.count; i++) {
        actor_destroy(runtime, changes->dropped_actors.items[i], END_REMOVED);
    }
    actors_start(runtime, changes->to_start.items, changes->to_start.count, false);
    keel_changes_free(changes);
}
