#include "bindings/modules/modules.h"

#include "bindings/input/events.h"
#include "bindings/loading/bundles.h"
#include "bindings/loading/holds.h"
#include "bindings/mods/containment.h"
#include "bindings/mods/startup.h"
#include "bindings/net/exchange.h"
#include "bindings/net/motion.h"
#include "bindings/net/network.h"
#include "bindings/net/relevancy_settings.h"
#include "bindings/net/shared_clock.h"
#include "bindings/net/shared_level.h"
#include "bindings/prefabs/sources.h"
#include "bindings/saves/levels.h"
#include "bindings/saves/sections.h"
#include "bindings/saves/storage.h"
#include "bindings/screens/canvas.h"
#include "bindings/screens/error_screen.h"
#include "bindings/screens/layers.h"
#include "bindings/screens/loading_screen.h"
#include "bindings/tiles/tilemaps.h"
#include "bindings/world/component_state.h"
#include "bindings/world/overlap_events.h"
#include "bindings/world/players.h"

// clang-format off
const Module *const standard_modules[] = {
    &app_module,
    &draw_module, // lets go of its assets before they are closed
    &bundle_module,
    &catalog_module,
    &clock_module,
    &component_changes_module,
    &components_module,
    &console_module,
    &containment_module,
    &debugger_module,
    &error_screen_module,
    &exchange_module,
    &grid_module,
    &files_module,
    &handle_module,
    &loading_screen_module, // is up before the input comes
    &input_module,
    &json_module,
    &layers_module,
    &levels_module,
    &loading_module,
    &log_module,
    &messages_module,
    &mods_module,
    &net_module, // closes while the players and the world are still there
    &overlaps_module,
    &players_module,
    &relevancy_module,
    &prefab_module,
    &profile_module,
    &save_module,
    &shared_clock_module,
    &shared_level_module,
    &storage_module,
    &structs_module,
    &tags_module,
    &task_module,
    &tilemap_module,
    &world_module,
    &motion_module, // places actors after the world has moved them
    &prefab_sources_module, // needs the world
    &settings_module, // saves after the last end_play
    NULL,
};
// clang-format on
