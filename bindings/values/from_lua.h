// Copying Lua's values into the core without raising, allocating in Lua or running a script, so
// that the caller may own things meanwhile. For this folder only: see convert.h.
#pragma once

#include "core/value/describe.h"

#include <lua.h>

// Why a value could not be copied. It owns nothing, and is filled in only on failure.
typedef struct Offence {
    KeelValuePath path;
    char what[160];     // "a function"
    const char *advice; // "" or "; ..."
} Offence;

// Nil, a boolean, a number, an actor or a player, which need no releasing. False for anything else.
bool scalar_from_lua(lua_State *L, int index, KeelValue *value);

// Gives an owned copy.
KeelStatus value_from_lua(lua_State *L, int index, KeelValue *value, Offence *offence);

// The same for a list of field declarations, in which a `base` that is a type becomes its name.
KeelStatus fields_from_lua(lua_State *L, int index, KeelValue *value, Offence *offence);

// Puts a failure of these into words. `root` names what the path starts from, or is NULL.
void offence_describe(const Offence *offence, KeelStatus status, const char *root,
                      KeelError *error);
