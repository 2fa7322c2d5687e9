// Keel's own screens, which are drawn over the game and see its input first. Each is a file of the
// package `keel`, such as screens/settings.lua, which returns a table of optional functions. The
// file runs when its layer is first used.
#pragma once

#include "bindings/runtime/callbacks.h"

extern const Module layers_module;

// The names are "settings", "loading", "debugger" and "error", from the bottom. Runs no script.
void screens_show(Runtime *runtime, const char *name, bool is_shown);
bool screens_is_shown(const Runtime *runtime, const char *name);

// Calls one function of a layer, shown or not, if it has it. True if that returned true. An error
// is reported. `push` may be NULL.
bool screens_call(Runtime *runtime, const char *name, const char *function, PushArguments push,
                  void *context);

// Offers an event to "key", "mouse" or "text" of each shown layer, from the top. True if consumed.
bool screens_offer(Runtime *runtime, const char *function, PushArguments push, void *context);

void screens_draw(Runtime *runtime);
