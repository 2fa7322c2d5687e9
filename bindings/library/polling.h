// No hook fires inside a C function, so mods get versions of the long ones that look for an
// interrupt as they go. Their results and errors are Lua's own, and they have no upvalues.
#pragma once

#include "bindings/vm/interrupt.h"

// Each replaces functions in the library on top of the stack.
void polling_string_open(lua_State *L);
void polling_table_open(lua_State *L);
