// What Keel adds to a package's globals, and changes in them.
#pragma once

#include "bindings/vm/vm.h"

// A VmBody, run once in each new state.
void globals_open(lua_State *L, void *unused);

// Pushes all arguments as one string, each as `tostring` gives it, with `separator` between them.
void push_joined_arguments(lua_State *L, const char *separator);
