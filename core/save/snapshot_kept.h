// Saved data that nothing can take at present. It stays on its actor and goes into the next save.
#pragma once

#include "core/save/snapshot.h"
#include "core/world/components.h"

// Keeps what a save would hold of a component whose type is about to go. Remove it afterwards.
KeelStatus keel_component_keep(KeelStage stage, const KeelComponent *component, KeelError *error);

// Gives each actor that keeps data of this type its component again, and appends it to `actors`
// for actors_start. Data that does not fit stays kept.
KeelStatus keel_components_revive(KeelStage stage, KeelComponentType *type, KeelActorIds *actors,
                                  KeelError *error);
