// Userdata classes. A class's metatable is made on first use, is kept in the Lua registry under
// the class's name with its methods in `__methods`, and is hidden from scripts.
#pragma once

#include "bindings/vm/vm.h"

typedef struct Class {
    const char *name;            // "keel.Hold"
    const struct Class *parent;  // gives its methods, properties and metamethods
    const luaL_Reg *methods;     // each list ends with {NULL, NULL}, and may itself be NULL
    const luaL_Reg *properties;  // `object.name` calls the function with the object
    const luaL_Reg *metamethods; // without __index, an unknown name raises with the nearest
} Class;

// Pushes the class's metatable. A module's `open` calls class_declare for each of its classes.
void class_push_metatable(lua_State *L, const Class *class);
void class_declare(lua_State *L, const Class *class);

// Pushes a zeroed object. Create it first, then acquire into it, so that its __gc frees all.
void *class_new(lua_State *L, const Class *class, size_t size, int user_values);

// The object at the index if it is of the class or one derived from it, else NULL.
void *class_test(lua_State *L, int index, const Class *class);

// The same, and raises instead of giving NULL.
void *class_check(lua_State *L, int argument, const Class *class);
