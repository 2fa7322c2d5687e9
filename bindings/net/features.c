#include "bindings/net/mod_stops.h"
#include "bindings/net/network.h"
#include "bindings/net/playback.h"
#include "bindings/net/relay.h"
#include "bindings/net/roster.h"
#include "bindings/net/rpc.h"
#include "bindings/net/server_settings.h"
#include "bindings/net/shared_clock.h"
#include "bindings/net/shared_tiles.h"

// A joiner is told things in this order: players, settings, mods, level and tiles, actors, motion,
// calls, messages.
// clang-format off
const NetFeature *const net_features[] = {
    &roster_feature,
    &server_settings_feature,
    &mod_stops_feature,
    &playback_feature,
    &shared_clock_feature,
    &shared_tiles_feature,
    &rpc_feature,
    &relay_feature,
    NULL,
};
// clang-format on
