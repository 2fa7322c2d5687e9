// Live views: userdata through which a script reads and writes a table, a struct or a set of the
// core. A view keeps its node alive, and a state has at most one view of a node.
#pragma once

#include "core/value/node.h"
#include "core/value/schemas.h"

#include <lua.h>

// What a KeelOwner's `hooks` may point to. Both get the owner's context, for each write that a
// script makes through a view of the owned struct or of anything in it. Either may be NULL.
typedef struct ViewHooks {
    // Raises to refuse the write. Runs no script.
    void (*before_write)(lua_State *L, void *context);

    // After a write that went through. May run scripts, and raise.
    void (*after_write)(lua_State *L, void *context);
} ViewHooks;

// Once for each new state, when it has the global `keel`: adds `keel.copy`, and teaches `next`
// and the table library about views. Struct types are looked up by name in `schemas`, which must
// outlive the state.
void views_open(lua_State *L, const KeelSchemas *schemas);

// Pushes a view of a table, a struct or a set, and any other value as it is. Pass a declared
// field's value through field_reading first; see references.h.
void push_view(lua_State *L, KeelValue value);

// What the view at `index` shows, borrowed from it. Nil if that is not a view.
KeelValue to_view(lua_State *L, int index);
