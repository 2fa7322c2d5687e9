// The settings of relevancy, which a runtime has with or without a network.
#pragma once

#include "bindings/runtime/runtime.h"
#include "core/net/relevancy.h"

extern const Module relevancy_module;

KeelRelevancySettings *relevancy_settings(const Runtime *runtime);

// The player as the rules see them now, under those settings.
KeelViewer relevancy_viewer(const Runtime *runtime, const KeelPlayer *player);
