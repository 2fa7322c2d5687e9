// Pictures of glyphs, packed on shelves in a few large images.
#pragma once

#include "core/base/map.h"
#include "host/screen/fonts.h"

enum { ATLAS_SIDE = 1024, ATLAS_PAGE_LIMIT = 32 };

// Glyphs are only ever added, on the last shelf, so a copy needs only the rows from there on.
typedef struct AtlasPage {
    KeelImage image;
    uint64_t serial; // never used for another
    int glyph_count;
    int shelf_top;
    int shelf_bottom;
    int shelf_width;
} AtlasPage;

// Start with `(Atlas){.memory = memory}`. It must not move.
typedef struct Atlas {
    KeelMemory *memory;
    KeelMap glyphs;
    AtlasPage pages[ATLAS_PAGE_LIMIT];
    size_t page_count;
    uint64_t last_serial;
} Atlas;

KeelStatus atlas_find(Atlas *atlas, FontGlyph source, int size, KeelGlyph *glyph, KeelError *error);

// Call this between frames. An atlas that has grown large starts afresh.
void atlas_trim(Atlas *atlas);

// Leaves it empty and usable.
void atlas_clear(Atlas *atlas);
