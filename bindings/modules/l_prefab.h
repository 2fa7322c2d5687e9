// Prefabs' part in keel.world and keel.Actor.
#pragma once

#include <lauxlib.h>

extern const luaL_Reg spawn_functions[];
extern const luaL_Reg actor_prefab_methods[];
