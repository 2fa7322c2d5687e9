// The layer "error": why the game did not load, or else a banner while a hot reload has failed.
#pragma once

#include "bindings/runtime/package.h"

// What a runtime with an empty game shows in place of the game that failed. It is the host's.
typedef struct LoadFailure {
    const char *text;
    bool is_watched;
    bool has_console;

    // Set when the host is to try again. It then owes `asker`, unless that is 0, an answer.
    bool wants_retry;
    KeelConsoleClient asker;
    KeelError reply; // the answer if the game loads
} LoadFailure;

extern const Module error_screen_module;

// `failure` must last as long as the runtime.
void error_screen_show(Runtime *runtime, LoadFailure *failure);
