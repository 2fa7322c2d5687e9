// Blocks of settings as entries of the registry: how they end, and how a reload replaces them.
#pragma once

#include "bindings/settings/shared_settings.h"

// Adds a block for the calling package, or raises. Views of an earlier block of its id follow it.
KeelBlock *define_block(lua_State *L, KeelBlockDefinition definition);
