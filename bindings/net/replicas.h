// What is said about one replicated actor, on both sides. Who is told, and when, is decided
// elsewhere. Every actor given here has `net`.
#pragma once

#include "bindings/net/network.h"
#include "core/value/codec.h"

extern const NetFeature replicas_feature;

// What one connection has been told of one actor. Keep it for as long as the connection has it.
typedef struct ReplicaMark {
    uint64_t stamp;
    bool is_owner;
} ReplicaMark;

// ---- On a server. None of these runs a script, and all write to the reliable stream.

// Compares the actor with what was last noted, but for its transform, and gives the stamp of its
// latest change: a connection whose mark has a lower one is behind. Call it once a frame, however
// many connections have the actor. For an unchanged actor it allocates nothing.
uint64_t replica_note_changes(Runtime *runtime, KeelActor *actor);

// The whole of its present state, transform included. Send its nearest replicated ancestor first,
// if the connection is to have that. Any failure means that the connection cannot be kept in step.
KeelStatus replica_send_spawn(Runtime *runtime, KeelConnection *connection, KeelActor *actor,
                              ReplicaMark *mark, KeelError *error);

// What has changed since the mark, which may be nothing that this connection is to see.
KeelStatus replica_send_changes(Runtime *runtime, KeelConnection *connection, KeelActor *actor,
                                ReplicaMark *mark, KeelError *error);

// The client ends the actor and its parts. Replicas that are attached to it stay until they are
// ended themselves, so the order is free. `is_destroyed` is false if it may return.
KeelStatus replica_send_end(KeelConnection *connection, uint64_t network_id, bool is_destroyed,
                            KeelError *error);

// Whether the client can attach the actor to its parent, and so takes its motion as relative.
bool replica_is_attached(Runtime *runtime, const KeelConnection *connection,
                         const KeelActor *actor);

// ---- On a client.

// Actors that arrive together begin play together, so that they find each other. This starts those
// that wait, and runs `on_rep`. Call it before a message that may count on either.
void replicas_catch_up(Runtime *runtime);

// ---- On both sides.

// Turns actors and players into network ids and back. A part without `net` goes by its path from
// the replicated actor that it was built with. Any other actor, and one that this machine lacks,
// reads as nil.
KeelCodec replicas_codec(Runtime *runtime);

// The same for writing calls, which may name an actor that is ending.
KeelCodec replicas_call_codec(Runtime *runtime);
