#include "bindings/modules/modules.h"
#include "bindings/runtime/handles.h"

/// Handles for a script's own things that are added and removed again.
/// @module handle
/// @field invalid keel.Handle the handle of nothing, with id 0

/// A new handle, valid until it is invalidated. Its id is unique in the process.
/// @return keel.Handle handle
static int l_handle_generate(lua_State *L)
{
    push_plain_handle(L, keel_handle_generate());
    return 1;
}

static int open_handle(lua_State *L)
{
    static const luaL_Reg functions[] = {{"generate", l_handle_generate}, {NULL, NULL}};
    luaL_newlib(L, functions);
    push_plain_handle(L, 0);
    lua_setfield(L, -2, "invalid");
    return 1;
}

const Module handle_module = {.name = "handle", .open = open_handle};
