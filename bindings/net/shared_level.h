// Clients follow their server from level to level.
#pragma once

#include "bindings/net/network.h"
#include "bindings/world/lifecycle.h"

extern const NetFeature shared_level_feature;
extern const Module shared_level_module;

// On a server: the client is loading the level's assets, and its actors should wait.
bool shared_level_is_loading(const KeelConnection *connection);

// On a client: why a replica ends whose actor has gone from the server.
EndReason shared_level_end_reason(const Runtime *runtime);
