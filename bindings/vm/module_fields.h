// Fields of a module's table that live in C, so that all packages share them and writes are
// checked.
#pragma once

#include "bindings/vm/vm.h"

typedef struct ModuleField {
    const char *name;
    lua_CFunction get;
    lua_CFunction set; // its one argument is the new value
} ModuleField;

// For the table on top of the stack, which has no metatable yet. `fields` is static, and ends with
// a zeroed one.
void module_fields_add(lua_State *L, const ModuleField *fields);
