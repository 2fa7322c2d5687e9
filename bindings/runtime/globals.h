// What Keel adds to a package's globals, and changes in them.
#pragma once

#include "bindings/runtime/runtime.h"

// A VmBody, run once in each new state.
void globals_open(lua_State *L, void *unused);

// Pushes all arguments as one string, each as `tostring` gives it, with `separator` between them.
void push_joined_arguments(lua_State *L, const char *separator);

// Pushes the line that `print` makes of all arguments, and gives its text.
const char *push_printed_line(lua_State *L, size_t *size);

// Pushes the module `keel.<name>`, which is opened if need be. False if there is none.
bool push_module(lua_State *L, const Runtime *runtime, const char *name);

// Lets Keel's own package, and no other, require these functions as the module `name`.
void offer_natives(lua_State *L, const char *name, const luaL_Reg *functions);
