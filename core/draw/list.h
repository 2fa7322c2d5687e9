// What a frame draws, as plain commands in order. An engine may walk them with its own renderer.
#pragma once

#include "core/draw/text_layout.h"
#include "core/loading/assets.h"

enum {
    KEEL_DRAW_COMMAND_LIMIT = 100000,
    KEEL_DRAW_TEXT_LIMIT = 1 << 20, // bytes in one frame
    KEEL_DRAW_DEPTH_LIMIT = 64,     // of pushes
};

// Takes a point to (xx * x + xy * y + dx, yx * x + yy * y + dy), in logical pixels.
typedef struct KeelMatrix {
    double xx, xy, dx;
    double yx, yy, dy;
} KeelMatrix;

#define KEEL_UNIT_MATRIX ((KeelMatrix){.xx = 1, .yy = 1})

typedef struct KeelBox {
    double x, y, width, height;
} KeelBox;

typedef struct KeelColor {
    float red, green, blue, alpha;
} KeelColor;

// What a push saves.
typedef struct KeelPen {
    KeelMatrix matrix;
    KeelColor color;
    KeelBox clip; // on the screen
} KeelPen;

typedef enum KeelDrawKind {
    KEEL_DRAW_CLEAR,
    KEEL_DRAW_RECT,
    KEEL_DRAW_CIRCLE,
    KEEL_DRAW_LINE,
    KEEL_DRAW_BAR,
    KEEL_DRAW_THROBBER,
    KEEL_DRAW_IMAGE,
    KEEL_DRAW_TEXT,
} KeelDrawKind;

typedef struct KeelDrawCommand {
    KeelDrawKind kind;
    KeelPen pen;

    // Before the pen's matrix. For a circle or a throbber, x and y are the centre. A line goes from
    // x, y by width, height. Text has its anchor in x and y, and its measured size.
    KeelBox box;
    KeelAsset *asset; // an image or a font, which the list retains; else NULL
    union {
        struct {
            double radius;
            double stroke;   // the width of a line, or of an outline inside the edge; 0 fills
            double fraction; // of a bar that is full, or of a throbber's turn
        } shape;
        struct {
            KeelBox source;
            double rotation;
            bool is_smooth;
        } image;
        struct {
            const char *font; // static; NULL if the asset is the font
            double size;
            uint32_t first_byte, byte_count;   // in the list's `text`
            uint32_t first_glyph, glyph_count; // in its `glyphs`, placed from the anchor
        } text;
    };
} KeelDrawCommand;

// Zeroed is empty.
typedef struct KeelDrawList {
    KEEL_ARRAY(KeelDrawCommand) commands;
    KEEL_ARRAY(char) text;
    KeelPlacedGlyphs glyphs;

    // For the commands to come.
    KeelPen pen;
    double opacity;
    KeelPen saved[KEEL_DRAW_DEPTH_LIMIT];
    int depth;
} KeelDrawList;

// Appends a command with the list's pen. Where the list has to grow, it moves to `memory`.
KeelStatus keel_draw_add(KeelDrawList *list, KeelMemory *memory, KeelDrawCommand command,
                         KeelError *error);

// Lays text out at the anchor in `box`, whose size it sets, and appends it. `font_asset` is where
// the style's font is from, or NULL.
KeelStatus keel_draw_add_text(KeelDrawList *list, KeelMemory *memory, const KeelText *text,
                              KeelAsset *font_asset, KeelBox *box, KeelError *error);

// Keeps the first `count` commands.
void keel_draw_truncate(KeelDrawList *list, size_t count);
void keel_draw_free(KeelDrawList *list);

// Applies `inner` before the pen's matrix. False, changing nothing, if numbers would get too large.
bool keel_pen_transform(KeelPen *pen, KeelMatrix inner);

// Narrows the clip to the upright box around this one, after the pen's matrix.
void keel_pen_clip(KeelPen *pen, KeelBox box);

KeelMatrix keel_matrix_multiply(KeelMatrix outer, KeelMatrix inner);
KeelMatrix keel_matrix_turn(double radians, double x, double y); // and then move by x, y
KeelVec2 keel_matrix_apply(const KeelMatrix *matrix, double x, double y);
KeelBox keel_matrix_bounds(const KeelMatrix *matrix, KeelBox box);
KeelBox keel_box_intersect(KeelBox a, KeelBox b);

// The font in an asset or, if that is NULL, the built-in one of that name.
KeelFont keel_draw_font(const KeelAsset *asset, const char *name);
