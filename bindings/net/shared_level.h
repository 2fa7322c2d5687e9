// Clients follow their server from level to level.
#pragma once

#include "bindings/net/network.h"

extern const NetFeature shared_level_feature;
extern const Module shared_level_module;

// On a server: the client is loading the level's assets, and its actors should wait.
bool shared_level_is_loading(const KeelConnection *connection);
