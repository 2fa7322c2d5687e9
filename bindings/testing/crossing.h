// Running code in another runtime of this process. All that crosses does so as bytes, so that the
// two share no memory, and an actor or a player arrives as the other side's own.
#pragma once

#include "bindings/runtime/package.h"
#include "core/base/buffer.h"

// Whether the value is Lua text or a function written in Lua.
bool crossing_is_code(lua_State *L, int index);

// Appends the code at `argument`, with the `argument_count` values after it.
// Raises on what cannot cross.
void crossing_pack_call(lua_State *L, int argument, int argument_count, KeelBuffer *call);

// Runs such a call in the package. Appends its results, or, and then gives false, its error.
bool crossing_run(Package *package, const KeelBuffer *call, KeelBuffer *answer);

// Pushes the results in an answer, and gives their number.
int crossing_push_results(lua_State *L, const KeelBuffer *answer);
