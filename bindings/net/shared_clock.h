// The server's game time, pause and time scale, on its clients.
#pragma once

#include "bindings/net/network.h"
#include "core/net/server_time.h"

extern const NetFeature shared_clock_feature;
extern const Module shared_clock_module;

// The runtime's own game time, unless it has a server.
double shared_clock_now(const Runtime *runtime);

// Scripts may change it at any time.
KeelSmoothing *shared_clock_smoothing(const Runtime *runtime);

// The clock whose pace scripts set. While the server's pace is in force, that is a stand-in, whose
// pace returns when the connection ends.
KeelClock *shared_clock_own(Runtime *runtime);
