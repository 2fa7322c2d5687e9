// Reading a table of options that stands at `argument`, or nil in its place. Reads are raw, so
// no script runs, and a string is borrowed from the table. Errors name the option.
#pragma once

#include "bindings/vm/vm.h"

// Call first. Raises unless the argument is nil or a table whose keys are all in the
// NULL-terminated `names`; an unknown key gets the nearest known one.
void check_options(lua_State *L, int argument, const char *const *names);

// Each gives `absent` for an option that is left out.
double option_number(lua_State *L, int argument, const char *name, double absent); // finite
int64_t option_integer(lua_State *L, int argument, const char *name, int64_t absent);
bool option_boolean(lua_State *L, int argument, const char *name, bool absent);
const char *option_text(lua_State *L, int argument, const char *name, const char *absent);
int option_choice(lua_State *L, int argument, const char *name, const char *const *choices,
                  int absent);

// Pushes the option, or nil, and says whether it is there. LUA_TNONE as `type` accepts any.
bool option_push(lua_State *L, int argument, const char *name, int type);

// Raises unless the option is there.
void option_require(lua_State *L, int argument, const char *name);
