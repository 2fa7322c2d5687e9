// Reading the arguments of keel.draw.
#pragma once

#include "bindings/screens/canvas.h"

// Raises outside a draw callback.
Canvas *check_drawing(lua_State *L);

// Finite, and small enough to transform.
double check_place(lua_State *L, int argument);

// Two arguments, x and y; or four. A size below 0 counts as 0, as what is left of a small window.
KeelBox check_point(lua_State *L, int argument);
KeelBox check_box(lua_State *L, int argument);
double check_length(lua_State *L, int argument);
double option_length(lua_State *L, int argument, const char *name, double absent);

// A number, brought within 0 to 1.
double check_fraction(lua_State *L, int argument);

// An asset, or the path of a loaded one. Good until the next call into Lua.
KeelAsset *check_image(lua_State *L, int argument);

// The part of the image that the table at the index names; for nil, all of it. It is an option of
// the argument.
KeelBox check_source(lua_State *L, int argument, int index, const KeelImage *image);

// The string or number at argument 1, and its style in the table at `options`.
KeelText check_styled_text(lua_State *L, int options, KeelAsset **font_asset);
