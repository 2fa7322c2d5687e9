// Font files, read by FreeType. Those used most recently stay open.
#pragma once

#include "core/base/list.h"
#include "core/base/screen.h"

#include <freetype/freetype.h>

typedef struct Font {
    KeelLink link;
    FT_Face face;
    uint64_t serial; // never used for another
    uint64_t version;
    size_t size;
    char bytes[]; // of a package's font
} Font;

enum { BUILT_IN_FONT_COUNT = 3 };

// Must not move once open.
typedef struct Fonts {
    KeelMemory *memory;
    FT_Library library;
    char *own_folder;
    Font *built_in[BUILT_IN_FONT_COUNT];
    KeelList loaded; // the least recently used first
    size_t loaded_bytes;
    uint64_t last_serial;
} Fonts;

// Good until the next call that is given a KeelFont.
typedef struct FontGlyph {
    const Font *font;
    FT_UInt index;
} FontGlyph;

// Close them even after a failure.
KeelStatus fonts_open(Fonts *fonts, KeelMemory *memory, const char *own_folder, KeelError *error);
void fonts_close(Fonts *fonts);

// As in KeelScreen.
KeelStatus fonts_metrics(Fonts *fonts, const KeelFont *source, KeelFontMetrics *metrics,
                         KeelError *error);
double fonts_advance(Fonts *fonts, const KeelFont *source, uint32_t previous, uint32_t character,
                     double *kerning);

// The font's own glyph, else the default font's, else the font's mark for a missing one.
KeelStatus fonts_find_glyph(Fonts *fonts, const KeelFont *source, uint32_t character,
                            FontGlyph *glyph, KeelError *error);
