// Putting received values in their places. For replica.c only.
#pragma once

#include "core/net/replica.h"

// Decodes the bytes, writes the value, and keeps them if they name actors. No bytes at all put a
// field back to what its prefab or its type says. `net` is the replica that the place belongs to.
KeelStatus keel_replica_take_value(KeelReplicas *replicas, KeelNetActor *net, KeelValuePlace place,
                                   KeelReader bytes, KeelError *error);

// Exactly one value, which the caller releases.
KeelStatus keel_replica_decode(KeelReplicas *replicas, KeelReader bytes, KeelValue *value,
                               KeelError *error);
