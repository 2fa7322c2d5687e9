// What keel.bundle shares with keel.loading.
#pragma once

#include "bindings/runtime/runtime.h"

// Reads a path or a list of paths. Pushes the array of the result, whose strings are borrowed from
// the argument.
TextList check_paths(lua_State *L, int argument);
