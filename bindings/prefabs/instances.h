// A runtime's prefabs, and spawning them from C. Nothing here raises.
#pragma once

#include "bindings/world/lifecycle.h"
#include "core/prefab/follow.h"

KeelPrefabs *prefabs_of(const Runtime *runtime);

// Builds an instance, or with a NULL name a bare actor, on the package's account, and runs no
// script. Give `ids`, whose first is the root, to actors_start, and free it. A name without a
// colon is one of `package`.
KeelStatus prefab_build(Package *package, const char *name, KeelActorIds *ids, KeelError *error);

// Ends what was dropped, starts the rest, and frees `changes`. It runs scripts.
void changes_carry_out(Runtime *runtime, KeelChanges *changes);
