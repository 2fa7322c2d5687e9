// Breaking text into lines, left to right, one glyph to a character.
#pragma once

#include "core/base/screen.h"
#include "core/base/vector.h"

typedef enum KeelAlign { KEEL_ALIGN_LEFT, KEEL_ALIGN_CENTER, KEEL_ALIGN_RIGHT } KeelAlign;

// Borrows all that it points to.
typedef struct KeelText {
    const KeelScreen *screen;
    const char *bytes; // UTF-8
    size_t byte_count;
    KeelFont font;
    double size;
    KeelAlign align;
    double wrap; // lines break at this width; INFINITY for never
    double fit;  // a wider line is cut, and ends in an ellipsis; INFINITY for never
} KeelText;

// The pen's place on the baseline, from the anchor: the top of the first line, at its left edge,
// centre or right edge.
typedef struct KeelPlacedGlyph {
    uint32_t character;
    float x;
    float y;
} KeelPlacedGlyph;

typedef KEEL_ARRAY(KeelPlacedGlyph) KeelPlacedGlyphs;

// Gives the text's width and height, and appends its visible characters unless `glyphs` is NULL.
KeelStatus keel_text_layout(const KeelText *text, KeelMemory *memory, KeelPlacedGlyphs *glyphs,
                            KeelVec2 *extent, KeelError *error);
