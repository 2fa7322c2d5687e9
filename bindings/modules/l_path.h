// The path finder's part of keel.tilemap.
#pragma once

#include "bindings/vm/vm.h"

int l_tilemap_path(lua_State *L);
