// Compiling and running a package's scripts.
#pragma once

#include "bindings/runtime/package.h"

// Pushes a file of `owner` as a function of the state `L`, or raises. A BOM and a #! line are
// skipped, and bytecode is refused.
void script_push(lua_State *L, Package *owner, const char *path);
void script_push_file(lua_State *L, Package *owner, const KeelFile *file);

// The same for a script's text, which errors will call `name`.
void script_push_text(lua_State *L, const char *text, size_t size, const char *name);

// The name of the file that the function at `index` comes from. It lives as long as the package.
const char *script_name(lua_State *L, int index);

// Calls the function below the arguments as the top level of its file, like lua_call, so that the
// registry knows what that file added.
void script_run_top_level(lua_State *L, int argument_count, int result_count);
