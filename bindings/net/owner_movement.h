// The server's side of `movement = "owner"`. A client steers an actor from the server's first
// correction until its release, and reports what it does meanwhile; see piloting.h.
#pragma once

#include "bindings/net/network.h"

extern const NetFeature owner_movement_feature;

bool owner_movement_is_steered_by(const Runtime *runtime, const KeelActor *actor,
                                  const KeelConnection *connection);

// Before and after velocities take effect. A steered actor goes where its owner reports it to be,
// so the second takes back what its velocity did.
void owner_movement_observe(Runtime *runtime);
void owner_movement_hold(Runtime *runtime);
