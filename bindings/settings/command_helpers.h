// What scripts/keel/commands/settings.lua needs beyond the public API: settings by the names and
// the text of a command line. Each function returns `nil, message` if it fails.
#pragma once

#include "bindings/vm/vm.h"

void push_settings_command_helpers(lua_State *L);
