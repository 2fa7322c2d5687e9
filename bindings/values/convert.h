// Copies between Lua's values and the core's.
#pragma once

#include "core/value/schema.h"
#include "core/value/value.h"

#include <lua.h>

// Pushes a userdata that owns the value at the returned address, which starts as nil. The value
// is released when the userdata is collected or closed.
KeelValue *push_value_guard(lua_State *L);

// Releases a guard's value now, so that a large one does not wait for the collector. Harmless on
// whatever else check_value pushed.
void close_value_guard(lua_State *L, int index);

// A copy of a Lua value or a view; a missing argument is nil. Raises, with the path to the
// offender, on what is not a value. Always pushes one slot, a guard, and the result is borrowed
// from it: retain it to keep it. Runs no script.
KeelValue check_value(lua_State *L, int argument);

// The same for a value that is not itself an argument: errors call it `name`.
KeelValue check_named_value(lua_State *L, int index, const char *name);

// Pushes a plain copy. Structs and sets arrive as objects that are the receiver's own.
// The value must stay alive and unchanged meanwhile. Runs no script.
void push_value(lua_State *L, KeelValue value);

// Makes a schema from `definition`, with the field list (or nil) at `index` for its `fields`.
// Pushes one slot, the struct type object, and the result is borrowed from it.
KeelSchema *check_fields(lua_State *L, int index, KeelSchemaDefinition definition);
