// The server's tile maps, on its clients.
#pragma once

#include "bindings/net/network.h"

extern const NetFeature shared_tiles_feature;
