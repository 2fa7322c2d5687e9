// Components' part in keel.world and keel.Actor.
#pragma once

#include <lauxlib.h>

extern const luaL_Reg component_functions[];
extern const luaL_Reg actor_component_methods[];
