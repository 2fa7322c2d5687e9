// A runtime's side of core/save/snapshot.h.
#pragma once

#include "bindings/world/actors.h"
#include "core/save/snapshot.h"

#include <lauxlib.h>

// The runtime's world, prefabs, structs and players. Its `run` is 0.
KeelStage runtime_stage(Runtime *runtime, KeelMemory *memory);

// world.snapshot and world.restore.
extern const luaL_Reg snapshot_functions[];
