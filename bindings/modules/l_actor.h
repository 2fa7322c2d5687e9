// The class of actors.
#pragma once

#include "bindings/vm/class.h"

extern const Class actor_class;

// Pushes the table of all its methods, with those that other files define.
void push_actor_methods(lua_State *L);
