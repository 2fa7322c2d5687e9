#include "bindings/vm/scratch.h"

#include "bindings/vm/arguments.h"
#include "bindings/vm/class.h"

static int free_scratch(lua_State *L)
{
    keel_buffer_free(lua_touserdata(L, 1));
    return 0;
}

// __gc is for a coroutine that dies and is never closed.
static const Class scratch_class = {
    .name = "scratch",
    .metamethods = (const luaL_Reg[]){{"__close", free_scratch}, {"__gc", free_scratch}, {0}},
};

KeelBuffer *push_scratch(lua_State *L)
{
    KeelBuffer *buffer = class_new(L, &scratch_class, sizeof *buffer, 0);
    buffer->memory = vm_of(L)->memory;
    lua_toclose(L, -1);
    return buffer;
}

void push_buffer_text(lua_State *L, const KeelBuffer *buffer)
{
    check_memory(L, !buffer->failed);
    lua_pushlstring(L, keel_buffer_text(buffer), buffer->size);
}
