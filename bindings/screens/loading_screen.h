// The layer "loading": when it is up, and whose screen it shows.
#pragma once

#include "bindings/loading/bundles.h"

#define DEFAULT_FADE_SECONDS 0.2

// A screen without a function in this slot looks like the built-in one.
enum { LOADING_SCREEN_DRAW };

typedef struct LoadingScreen {
    Entry entry;
    KeelLink in_runtime;
    double min_time;
    double fade;
    KeelHandle assets; // their bundle, until that has loaded
    bool has_raised;
} LoadingScreen;

extern const Module loading_screen_module;
extern const EntryKind loading_screen_kind;

// Puts a new entry among the screens, and starts to load its assets. On failure it is released.
KeelStatus loading_screen_start(LoadingScreen *screen, TextList assets, KeelError *error);
