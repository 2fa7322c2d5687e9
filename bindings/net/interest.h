// Who gets which actor when, on a server. What is said about an actor is for the replicas and for
// motion, which this calls: it notes each awake actor that some connection has once a frame, and
// then writes spawns, changes, moves and ends to each connection, within its budget.
#pragma once

#include "bindings/net/network.h"

extern const NetFeature interest_feature;

// Whether the actor's spawn has been written to the connection, and its end has not. The actor has
// `net` itself. False on a client.
bool interest_has(const KeelConnection *connection, const KeelActor *actor);

// For what must come after its actor, as a call must. If the actor is relevant to the connection,
// this writes at once, whatever the budget and also if it is dormant, its parents, and its spawn or
// its changes. Returns whether it is relevant and the connection has it. Runs no script.
bool interest_send_now(Runtime *runtime, KeelConnection *connection, KeelActor *actor);

// Writes at once, to every connection, the ends of the actors that have gone. For a message that
// must come after those, as a new level must. Runs no script.
void interest_send_ends(Runtime *runtime);

// What a connection knows of an actor, for the console and the debugger.
typedef struct InterestReport {
    bool is_dormant;  // for this connection
    bool is_relevant; // when last asked; if not, it ends after the timeout
    bool is_behind;   // something waits for the budget
    double seconds_since_sent;
} InterestReport;

// False if the connection does not have the actor.
bool interest_report(const Runtime *runtime, const KeelConnection *connection,
                     const KeelActor *actor, InterestReport *report);

// How many actors the connection has, the dormant too.
size_t interest_count(const KeelConnection *connection);
