// Temporary memory that a Lua error cannot leak.
#pragma once

#include "bindings/vm/vm.h"
#include "core/base/buffer.h"

// Pushes an empty buffer that is freed when the running C function returns or raises. Its slot
// is to-be-closed: leave it on the stack, because Lua 5.4.4's lua_settop can mishandle such slots.
KeelBuffer *push_scratch(lua_State *L);

// Pushes the buffer's contents as a string. Raises if the buffer ran out of memory.
void push_buffer_text(lua_State *L, const KeelBuffer *buffer);
