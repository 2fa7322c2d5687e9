// The key `net` of a recipe. Its value is false without `net`; with it, the numbers are in `vector`
// and the other options are bits of an integer. The owner is no part of it, as it is one actor's.
#pragma once

#include "core/prefab/traits.h"

// Options that `given` leaves out stay as they are in `value`.
KeelStatus keel_net_trait_read(KeelValue given, KeelTraitValue *value, KeelError *error);

// Writes the options that differ from the defaults. False when out of memory.
bool keel_net_trait_write(KeelMemory *memory, KeelTraitValue value, KeelValue *written);

// The `net` of a state actor is Keel's own, so these two pass it over. A replica never loses it.
KeelTraitValue keel_net_trait_get(const KeelActor *actor);
KeelStatus keel_net_trait_set(KeelWorld *world, KeelActor *actor, KeelTraitValue value);
