// Calls of components' methods between machines.
#pragma once

#include "bindings/net/network.h"

extern const NetFeature rpc_feature;

// The MethodWrapper function of every declared method.
int rpc_route(lua_State *L);
