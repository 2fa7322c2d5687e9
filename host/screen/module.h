// What the screen module exports. It is a shared object, so that a run which draws nothing loads
// neither SDL nor FreeType. Nothing else in this folder is part of the program.
#pragma once

#include "core/base/screen.h"

#define SCREEN_MODULE_SYMBOL "screen_module"

typedef struct ScreenModule {
    const char *version; // Keel's. It stays the first member, since the rest may differ with it.

    // `font_folder` holds the fonts that were installed with Keel, if any were. It is copied.
    KeelStatus (*open)(KeelMemory *memory, const char *font_folder, KeelScreen *screen,
                       KeelError *error);
    void (*close)(void *context);
} ScreenModule;
