// What a package offers to others, and how they call it.
#pragma once

#include "bindings/runtime/package.h"

// Makes the table at `argument` the calling package's exports, or raises if it cannot be.
void exports_set(lua_State *L, int argument);

// Pushes a new table with copies of the values that `owner` exports, and functions that call its
// functions. They find the package by name each time, so they may outlive it.
void push_imports(lua_State *L, Package *owner);
