// A message that holds values, written once for any number of connections. It remembers the actors
// that it names, so that a server can send them first.
#pragma once

#include "bindings/net/network.h"
#include "bindings/world/actors.h"

// Must not move once it is open.
typedef struct Parcel {
    Runtime *runtime;
    KeelBuffer bytes;
    KeelCodec codec; // to write its values with
    KeelCodec inner;
    KeelActorIds actors;
} Parcel;

void parcel_open(Parcel *parcel, Runtime *runtime);
void parcel_close(Parcel *parcel);

// KEEL_TOO_LARGE if this machine may not send so much at once.
KeelStatus parcel_check_size(const Parcel *parcel, KeelError *error);

// Runs no script. A connection that cannot take a reliable parcel closes.
void parcel_send(const Parcel *parcel, KeelConnection *connection, KeelSending sending);
