// The client's side of `movement = "owner"`; see owner_movement.h.
#pragma once

#include "bindings/net/network.h"

extern const NetFeature piloting_feature;
