// Puts the module's parts behind the platform's table.
#include "core/base/version.h"
#include "host/screen/atlas.h"
#include "host/screen/module.h"
#include "host/screen/painter.h"
#include "host/screen/window.h"

typedef struct Screen {
    KeelMemory *memory;
    Fonts fonts;
    Atlas atlas;
    Window window;
} Screen;

static KeelStatus font_metrics(void *context, const KeelFont *font, KeelFontMetrics *metrics,
                               KeelError *error)
{
    Screen *screen = context;
    return fonts_metrics(&screen->fonts, font, metrics, error);
}

static double advance(void *context, const KeelFont *font, uint32_t previous, uint32_t character,
                      double *kerning)
{
    Screen *screen = context;
    return fonts_advance(&screen->fonts, font, previous, character, kerning);
}

static KeelStatus find_glyph(void *context, const KeelFont *font, uint32_t character, int size,
                             KeelGlyph *glyph, KeelError *error)
{
    Screen *screen = context;
    FontGlyph source;
    KeelStatus status = fonts_find_glyph(&screen->fonts, font, character, &source, error);
    return status == KEEL_OK ? atlas_find(&screen->atlas, source, size, glyph, error) : status;
}

static KeelStatus open_window(void *context, const char *title, int width, int height,
                              KeelError *error)
{
    Screen *screen = context;
    return window_open(&screen->window, title, width, height, error);
}

static KeelScreenSize measure_window(void *context)
{
    const Screen *screen = context;
    return window_size(&screen->window);
}

static KeelStatus present(void *context, const KeelMesh *mesh, KeelError *error)
{
    Screen *screen = context;
    KeelStatus status = painter_draw(&screen->window.textures, mesh, error);
    atlas_trim(&screen->atlas);
    return status;
}

static bool poll_window(void *context, KeelEvent *event, bool *wants_to_close)
{
    Screen *screen = context;
    return window_poll(&screen->window, event, wants_to_close);
}

static KeelStatus capture(void *context, const KeelMesh *mesh, KeelBuffer *png, KeelError *error)
{
    Screen *screen = context;
    KeelStatus status = painter_capture(screen->memory, mesh, png, error);
    atlas_trim(&screen->atlas);
    return status;
}

static ScreenPage describe_page(const void *page)
{
    const AtlasPage *own = page;
    return (ScreenPage){&own->image, own->serial, (uint64_t)own->glyph_count};
}

static void trim_pages(void *context)
{
    Screen *screen = context;
    atlas_trim(&screen->atlas);
}

static void close_screen(void *context)
{
    Screen *screen = context;
    window_close(&screen->window);
    atlas_clear(&screen->atlas);
    fonts_close(&screen->fonts);
    keel_free(screen);
}

static KeelStatus open_screen(KeelMemory *memory, const char *font_folder, KeelScreen *table,
                              KeelError *error)
{
    Screen *screen = keel_allocate(memory, sizeof *screen);
    if (!screen) {
        return keel_fail_memory(error);
    }
    screen->memory = memory;
    screen->atlas.memory = memory;
    screen->window.textures.memory = memory;
    KeelStatus status = fonts_open(&screen->fonts, memory, font_folder, error);
    if (status != KEEL_OK) {
        close_screen(screen);
        return status;
    }
    *table = (KeelScreen){
        .context = screen,
        .font_metrics = font_metrics,
        .advance = advance,
        .glyph = find_glyph,
        .open_window = open_window,
        .window_size = measure_window,
        .present = present,
        .poll = poll_window,
        .capture = capture,
    };
    return KEEL_OK;
}

__attribute__((visibility("default"))) const ScreenModule screen_module = {
    .version = KEEL_VERSION,
    .open = open_screen,
    .close = close_screen,
    .describe_page = describe_page,
    .trim_pages = trim_pages,
};
