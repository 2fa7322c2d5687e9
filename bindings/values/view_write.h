// A script's write through a view. For this folder and keel.structs.
#pragma once

#include "core/value/node.h"

#include <lua.h>

// From view_write_read on it owns its value: hand that to a `take`, and raise nothing until then.
typedef struct ViewWrite {
    KeelNode *node;
    const KeelOwner *owner; // NULL unless it has hooks
    KeelValue value;
    size_t size; // of the value
} ViewWrite;

// Raises if the write is not allowed. `node` is that of the view at argument 1.
// `field` is the one written to if that is a struct, and else 0.
ViewWrite view_write_begin(lua_State *L, KeelNode *node, size_t field);

// Reads the Lua value that is to be stored under `key`. Does not raise.
KeelStatus view_write_read(lua_State *L, ViewWrite *write, int index, KeelValue key,
                           KeelError *error);

// Raises the error of a write that failed, or lets the owner act on one that did not.
void view_write_end(lua_State *L, const ViewWrite *write, KeelStatus status,
                    const KeelError *error);
