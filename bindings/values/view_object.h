// What the three kinds of view share. For this folder and keel.structs: see view.h.
#pragma once

#include "bindings/values/view.h"
#include "bindings/vm/class.h"

extern const Class view_class; // has __gc, __pairs and __tostring
extern const Class table_view_class;
extern const Class struct_view_class;
extern const Class set_view_class;

// Pushes an empty view. Acquire a new node of that type into the result, then call view_finish.
KeelValue *view_begin(lua_State *L, KeelType type);
void view_finish(lua_State *L);

// Makes the view of one node, if there is one, that of another of its type, unless that has its
// own.
void view_move(lua_State *L, KeelValue from, KeelValue to);

// The node behind an argument, which must be a view of that type. It is good until Lua next
// allocates: a view that a script's __gc brought back may lose its node at any such moment.
KeelNode *peek_view(lua_State *L, int argument, KeelType type);

// What any view shows. It is good for as long as the view is on the stack.
KeelValue check_view(lua_State *L, int argument);

// Pushes a value that is borrowed from the view at argument 1, and returns 1.
int push_element(lua_State *L, KeelValue element);

// `next`, for a view of any kind.
int view_next(lua_State *L);

// Tells the collector of `size` bytes of values that were just made. It cannot see them, and would
// let the small userdata that hold them pile up.
void pace_collector(lua_State *L, size_t size);
