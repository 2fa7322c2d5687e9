// What keel.input shares with keel.testing.
#pragma once

#include "bindings/input/events.h"

// Raises, with the nearest name, unless the argument names a key or is "".
KeelKey check_key(lua_State *L, int argument);
