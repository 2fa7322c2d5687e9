#include "bindings/net/interest.h"
#include "bindings/net/mod_stops.h"
#include "bindings/net/motion.h"
#include "bindings/net/network.h"
#include "bindings/net/owner_movement.h"
#include "bindings/net/piloting.h"
#include "bindings/net/playback.h"
#include "bindings/net/relay.h"
#include "bindings/net/replicas.h"
#include "bindings/net/roster.h"
#include "bindings/net/rpc.h"
#include "bindings/net/server_settings.h"
#include "bindings/net/shared_clock.h"
#include "bindings/net/shared_level.h"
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
    &shared_level_feature,
    &replicas_feature,
    &interest_feature,
    &motion_feature,
    &owner_movement_feature,
    &piloting_feature,
    &rpc_feature,
    &relay_feature,
    NULL,
};
// clang-format on
