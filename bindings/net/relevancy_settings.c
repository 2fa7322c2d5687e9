#include "bindings/net/relevancy_settings.h"

#include "bindings/world/actors.h"

KeelRelevancySettings *relevancy_settings(const Runtime *runtime)
{
    return runtime_state(runtime, &relevancy_module);
}

KeelViewer relevancy_viewer(const Runtime *runtime, const KeelPlayer *player)
{
    bool uses_distance = relevancy_settings(runtime)->uses_distance;
    return keel_viewer_of(&runtime->world->core, player, uses_distance);
}

static void create(Runtime *runtime, void *state)
{
    (void)runtime;
    *(KeelRelevancySettings *)state = KEEL_RELEVANCY_DEFAULTS;
}

const Module relevancy_module = {.state_size = sizeof(KeelRelevancySettings), .create = create};
