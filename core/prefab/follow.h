// Bringing actors up to date with their prefabs. All that an actor has not changed follows.
#pragma once

#include "core/prefab/origin.h"

typedef struct KeelDroppedComponent {
    KeelActorId actor;
    KeelHandle component;
} KeelDroppedComponent;

// What is left for the layer above to do, also after a failure. Zeroed is empty.
typedef struct KeelChanges {
    KeelActorIds to_start; // new, or with new components, or switched on or off; parents first

    // The prefab no longer has these, and their overrides are kept. End and remove them.
    KeelActorIds dropped_actors;
    KEEL_ARRAY(KeelDroppedComponent) dropped_components;
} KeelChanges;

void keel_changes_free(KeelChanges *changes);

// An actor whose prefab is absent or refused stays as it is, which is reported. New parts are
// attached below their makers. It fails only for lack of memory, and may then be called again.
KeelStatus keel_instances_follow(KeelPrefabs *prefabs, const KeelActorId *ids, size_t count,
                                 KeelChanges *changes, KeelError *error);

// The same for every actor that has an origin.
KeelStatus keel_instances_follow_all(KeelPrefabs *prefabs, KeelChanges *changes, KeelError *error);

// The same for just those that the patches since the last of either call can concern. That is
// enough while the generation stays the same.
KeelStatus keel_instances_follow_patches(KeelPrefabs *prefabs, KeelChanges *changes,
                                         KeelError *error);

// For a component whose type is about to go: keeps its overrides, with which it comes back when
// the actor follows after the type has. Remove it afterwards.
KeelStatus keel_component_shelve(KeelPrefabs *prefabs, const KeelComponent *component,
                                 KeelError *error);
