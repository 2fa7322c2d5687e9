// The platform's screen: fonts, a window, and a renderer of triangles. Zeroed when there is none.
#pragma once

#include "core/base/array.h"
#include "core/base/buffer.h"
#include "core/base/image.h"

struct KeelEvent; // core/input/event.h

enum {
    KEEL_DEFAULT_WIDTH = 1280,
    KEEL_DEFAULT_HEIGHT = 720,
    KEEL_WINDOW_SIDE_LIMIT = 8192,
    KEEL_FONT_BYTE_LIMIT = 64 << 20,
    KEEL_GLYPH_SIZE_LIMIT = 512, // pixels to the em; larger text is stretched
};

// All of it is borrowed for one call, so a cache copies the bytes.
typedef struct KeelFont {
    const char *name;  // "default", "bold" or "mono"; else the path of the file, for messages
    const void *bytes; // NULL for those three
    size_t size;
    uint64_t version; // tells one file's contents from another's within a runtime; 0 for the three
} KeelFont;

// In ems and unhinted, so that a layout holds at every scale.
typedef struct KeelFontMetrics {
    double ascent; // from the top of a line to its baseline
    double line_height;
} KeelFontMetrics;

// A glyph's picture in one of the screen's atlas pages, in pixels. Empty for a space.
typedef struct KeelGlyph {
    void *page;
    int page_width;
    int page_height;
    int x;
    int y;
    int width;
    int height;
    int left; // from the pen to the picture's left edge
    int top;  // from the baseline up to its top edge
} KeelGlyph;

// Laid out like SDL_Vertex. Positions are in the target's real pixels, and u and v from 0 to 1.
typedef struct KeelVertex {
    float x;
    float y;
    uint8_t color[4]; // straight alpha; multiplies the texture
    float u;
    float v;
} KeelVertex;

typedef struct KeelPixelBox {
    int x;
    int y;
    int width;
    int height;
} KeelPixelBox;

// Triangles that are blended in one call. With neither an image nor a page they are plain colour.
typedef struct KeelBatch {
    const KeelImage *image;
    uint64_t version; // of the image's contents, for a cache of textures
    void *page;       // of a KeelGlyph
    bool is_smooth;   // linear filtering, else nearest
    KeelPixelBox clip;
    size_t first; // among the vertices; each three are a triangle
    size_t count;
} KeelBatch;

typedef struct KeelScreenSize {
    int width; // in logical pixels
    int height;
    double density; // real pixels to a logical one
} KeelScreenSize;

// One frame, to be drawn over opaque black. Antialiasing is in the vertices' alpha already, and
// plain triangles have whole coordinates, so any renderer gives the same picture.
typedef struct KeelMesh {
    int width; // in real pixels
    int height;
    KEEL_ARRAY(KeelVertex) vertices;
    KEEL_ARRAY(KeelBatch) batches;
} KeelMesh;

typedef struct KeelScreen {
    void *context;

    // Fails for a font that is damaged or missing. The error need not name it.
    KeelStatus (*font_metrics)(void *context, const KeelFont *font, KeelFontMetrics *metrics,
                               KeelError *error);

    // For a font whose metrics were given: how far a character moves the pen, in ems, and the
    // kerning between it and the one before, which is 0 at the start of a line.
    double (*advance)(void *context, const KeelFont *font, uint32_t previous, uint32_t character,
                      double *kerning);

    // `size` is whole pixels to the em. The glyph stays good until `present` or `capture` returns.
    KeelStatus (*glyph)(void *context, const KeelFont *font, uint32_t character, int size,
                        KeelGlyph *glyph, KeelError *error);

    // Opens the window, or changes the one that is open. If it cannot, the error says why in a few
    // words, such as "there is no display".
    KeelStatus (*open_window)(void *context, const char *title, int width, int height,
                              KeelError *error);

    // These three only while the window is open.
    KeelScreenSize (*window_size)(void *context);
    KeelStatus (*present)(void *context, const KeelMesh *mesh, KeelError *error);
    bool (*poll)(void *context, struct KeelEvent *event, bool *wants_to_close); // false: no more

    // Appends the mesh's picture as a PNG, with or without a window.
    KeelStatus (*capture)(void *context, const KeelMesh *mesh, KeelBuffer *png, KeelError *error);
} KeelScreen;
