// What the replicas*.c files share.
#pragma once

#include "bindings/net/replicas.h"
#include "bindings/world/component_access.h"
#include "core/net/replica.h"

// An `on_rep` that is still to be called.
typedef struct FieldChange {
    ComponentId component;
    KeelValue name;
    KeelValue old;
} FieldChange;

// The state of replicas_feature.
typedef struct Replicas {
    Runtime *runtime;
    KeelNetIds ids;
    KeelNetObserver observer;

    // On a client.
    KeelReplicas core;
    KEEL_ARRAY(FieldChange) changes;
    size_t misfit_count;
    KeelActorIds doubles; // see replicas_note_made
    bool has_seen_start;
} Replicas;

static inline Replicas *replicas_of(const Runtime *runtime)
{
    return net_state(runtime, &replicas_feature);
}

// replicas_client.c

void replicas_open_client(Replicas *replicas);
void replicas_close_client(Replicas *replicas);

// A reload, or an `on_start` that comes after the join, spawns what the server's same script does.
// The first notes such actors with `net`, and the second ends them, as joining would have.
void replicas_note_made(Replicas *replicas, const KeelNetActor *net);
void replicas_end_doubles(Replicas *replicas);

KeelStatus replicas_receive(Runtime *runtime, KeelConnection *connection, KeelMessageKind kind,
                            KeelReader *body, KeelError *error);
