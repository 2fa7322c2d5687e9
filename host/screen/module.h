// What the screen module exports. It is a shared object, so that a run which draws nothing loads
// neither SDL nor FreeType. Nothing else in this folder is part of the program.
#pragma once

#include "core/base/screen.h"

#define SCREEN_MODULE_SYMBOL "screen_module"

// What the `page` of a glyph stands for.
typedef struct ScreenPage {
    const KeelImage *image;
    uint64_t serial;  // never that of another page
    uint64_t version; // rises as glyphs are added
} ScreenPage;

typedef struct ScreenModule {
    const char *version; // Keel's. It stays the first member, since the rest may differ with it.

    // `font_folder` holds the fonts that were installed with Keel, if any were. It is copied.
    KeelStatus (*open)(KeelMemory *memory, const char *font_folder, KeelScreen *screen,
                       KeelError *error);
    void (*close)(void *context);

    // For an engine's renderer. Trimming comes between frames, and may drop every page.
    ScreenPage (*describe_page)(const void *page);
    void (*trim_pages)(void *context);
} ScreenModule;
