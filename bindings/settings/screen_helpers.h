// The C side of the settings screen, which is scripts/keel/screens/settings.lua.
#pragma once

#include "bindings/vm/vm.h"

// Raises the screen, at a page or a block of the caller's naming unless that is NULL. If nobody
// could see it, the page is printed instead. KEEL_NOT_FOUND suggests the nearest name.
KeelStatus show_settings(lua_State *L, const char *name, KeelError *error);

// What the screen needs beyond the public API.
void push_settings_screen_helpers(lua_State *L);
