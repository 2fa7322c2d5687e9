// Lists of cells, as keel.grid gives them.
#pragma once

#include "bindings/vm/scratch.h"
#include "core/grid/disk.h"

// Hands the list to an empty scratch buffer, which frees it even if the pushing raises.
int push_owned_cells(lua_State *L, KeelBuffer *scratch, KeelCells cells);
