// Schemas as scripts see them: objects that make a struct when called.
#pragma once

#include "bindings/vm/class.h"
#include "core/value/schemas.h"

extern const Class struct_type_class;

// Says where this state looks types up by name. The lookup must outlive the state.
void struct_types_use(lua_State *L, const KeelSchemas *schemas);

// Pushes a type object that owns the schema at the returned address, which starts as NULL.
KeelSchema **push_empty_struct_type(lua_State *L);

// NULL unless a type object is there. Borrowed, until Lua next allocates.
KeelSchema *to_struct_type(lua_State *L, int index);

// The same for a type object or a type's name. Raises instead of giving NULL; errors start with
// `option` if there is one, and else name the argument.
KeelSchema *check_struct_type(lua_State *L, int argument);
KeelSchema *check_struct_type_option(lua_State *L, int index, const char *option);
