// A mod that stops on a server stops on its clients, and a client on which a shared mod stops
// leaves.
#pragma once

#include "bindings/net/network.h"

extern const NetFeature mod_stops_feature;
