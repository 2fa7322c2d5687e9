// The streamer's part of keel.grid.
#pragma once

#include "bindings/vm/class.h"

extern const Class streamer_class;

int l_grid_streamer(lua_State *L);

// check_status, in the grid's own words.
void check_grid_status(lua_State *L, KeelStatus status);
