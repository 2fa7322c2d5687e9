// On a client: building and changing replicas from what actor_state.h writes. The bytes may be
// anything. After a failure the world is sound, but no longer in step with the server.
#pragma once

#include "core/net/late_references.h"

// What the layer above is told in the middle of a message. Each may be NULL.
typedef struct KeelReplicaHooks {
    // Ends and removes it. Only this one may run scripts.
    void (*remove_component)(void *context, KeelComponent *component);

    // A field now reads differently. All is borrowed. False when out of memory.
    bool (*field_changed)(void *context, KeelComponent *component, KeelValue name, KeelValue old);

    // A value was passed over, because this machine's type does not take it.
    void (*misfit)(void *context, const KeelComponent *component, const char *reason);
} KeelReplicaHooks;

// Fill in the first four and `late.memory`. Must not move.
typedef struct KeelReplicas {
    KeelNetIds *ids;
    KeelPrefabs *prefabs;
    KeelReplicaHooks hooks;
    void *context;

    KeelLateValues late;
    KeelActorIds to_start; // for the layer above to start, each with all that is below it
} KeelReplicas;

// Both leave what follows in `body`. `actor` is 0 after the changes of one that is not here.
KeelStatus keel_replica_read_spawn(KeelReplicas *replicas, KeelReader *body, KeelActorId *actor,
                                   KeelError *error);
KeelStatus keel_replica_read_changes(KeelReplicas *replicas, KeelReader *body, KeelActorId *actor,
                                     KeelError *error);

// Fills in the references to the actors that have arrived since the last call.
KeelStatus keel_replicas_resolve(KeelReplicas *replicas, KeelError *error);

// Before a replica is destroyed: detaches the replicas below it. False when out of memory.
bool keel_replica_free_children(KeelReplicas *replicas, KeelActor *actor);

// For one that is going, or that is to be a replica no longer. Its fields can be written again.
void keel_replica_release(KeelReplicas *replicas, KeelNetActor *net);

// Every replica must have been released.
void keel_replicas_free(KeelReplicas *replicas);

// Whether the server decides the component's replicated fields, and whether it exists.
bool keel_component_is_replica(const KeelComponent *component);
