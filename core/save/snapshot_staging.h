// Putting what was built aside into an actor that scripts already know. For this folder only.
#pragma once

#include "core/world/world.h"

// Gives `target` all that `built` has in the place of its own, and removes `built`, which has no
// parent. The target keeps its own children too. Both have their extras, so it cannot fail.
void keel_actor_take_over(KeelWorld *world, KeelActor *target, KeelActor *built);
