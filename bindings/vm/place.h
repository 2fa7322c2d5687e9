// Where in a script something happened.
#pragma once

#include "bindings/vm/vm.h"

typedef struct Place {
    const char *source; // lives as long as the Vm; "?" when no script is running
    int line;
} Place;

// The innermost line of a script on the stack of `L`. Does not raise.
Place place_of_caller(lua_State *L);

// A copy of a source's name that lives as long as the Vm. Does not raise.
const char *place_intern(Vm *vm, const char *source);
