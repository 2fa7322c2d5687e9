#include "bindings/net/network.h"
#include "bindings/net/roster.h"

// A joiner is told things in this order: players, settings, mods, level and tiles, actors, motion,
// calls, messages.
// clang-format off
const NetFeature *const net_features[] = {
    &roster_feature,
    NULL,
};
// clang-format on
