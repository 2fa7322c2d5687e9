// On a client: plays the server's samples of motion on the replicas.
#pragma once

#include "bindings/net/network.h"
#include "core/net/motion.h"
#include "core/world/net_record.h"

extern const NetFeature playback_feature;

// Tells it that the server, which has `rate` frames a second, has come that far.
void playback_hear(Runtime *runtime, int64_t frame, double rate);

// Puts the actor there at once, and forgets its earlier samples.
KeelStatus playback_restart(Runtime *runtime, KeelActor *actor, const KeelMotionSample *sample);

// KEEL_REFUSED for a sample that is of no use any more.
KeelStatus playback_add(Runtime *runtime, KeelNetActor *net, const KeelMotionSample *sample);

// Leaves a replica to this machine's scripts, or takes it back.
KeelStatus playback_set_steered(Runtime *runtime, KeelNetActor *net, bool is_steered);

// Once a frame.
void playback_show(Runtime *runtime);
