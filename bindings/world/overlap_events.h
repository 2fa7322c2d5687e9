// actor:overlaps, and the components' on_overlap and on_overlap_end.
#pragma once

#include "bindings/world/actors.h"

extern const Module overlaps_module;
extern const luaL_Reg actor_overlap_methods[];
