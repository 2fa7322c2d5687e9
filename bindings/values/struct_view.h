// Structs as arguments, and the rules of a set as bindings.
#pragma once

#include "core/value/value.h"

#include <lua.h>

// Borrowed from the argument.
KeelValue check_struct(lua_State *L, int argument);

// Whole bodies of bindings. Argument 1 is a view of a set or a table; 2 is a struct or a type.
int view_set_by_type(lua_State *L);
int view_find_by_type(lua_State *L);
int view_remove_by_type(lua_State *L);
