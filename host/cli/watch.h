// --watch: reloads a runtime, between its frames, when its files change.
#pragma once

#include "bindings/runtime/runtime.h"
#include "host/platform/watcher.h"

// Must not move once open, and must last until its loop has run after the close.
typedef struct GameWatch {
    Watcher watcher;
    Runtime *runtime;
    uv_timer_t census_timer;
    size_t census;           // as it was at the last survey
    uint32_t surveyed_order; // the packages below it in the load order have been surveyed
} GameWatch;

// The loop may run only between frames.
void game_watch_open(GameWatch *watch, uv_loop_t *loop, Runtime *runtime);
void game_watch_close(GameWatch *watch);
