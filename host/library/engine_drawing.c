// The draw list for the engine's renderer, as items or as triangles.
#include "bindings/runtime/watchdog.h"
#include "bindings/screens/canvas.h"
#include "core/draw/mesh.h"
#include "host/library/embedding.h"

#include <assert.h>

enum { DENSITY_LIMIT = 8 };

// Arrays of these two are handed out as they are.
#define SAME_MEMBER(Public, Own, member) (offsetof(Public, member) == offsetof(Own, member))
static_assert(sizeof(KeelDrawVertex) == sizeof(KeelVertex) &&
                  SAME_MEMBER(KeelDrawVertex, KeelVertex, color) &&
                  SAME_MEMBER(KeelDrawVertex, KeelVertex, u),
              "keel.h has promised the layout of a vertex");
static_assert(sizeof(KeelDrawGlyph) == sizeof(KeelPlacedGlyph) &&
                  SAME_MEMBER(KeelDrawGlyph, KeelPlacedGlyph, x),
              "keel.h has promised the layout of a glyph");

static bool is_side(int pixels)
{
    return pixels >= 1 && pixels <= KEEL_WINDOW_SIDE_LIMIT;
}

KeelResult keel_set_view(KeelRuntime *runtime, int width, int height, double density)
{
    RETURN_IF_FAILED(call_check_outside(runtime, __func__));
    if (!is_side(width) || !is_side(height) || !(density > 0 && density <= DENSITY_LIMIT)) {
        return call_fail(KEEL_ERROR_INVALID,
                         "keel_set_view: a side must be from 1 to %d, and the density above 0 and "
                         "at most %d",
                         KEEL_WINDOW_SIDE_LIMIT, DENSITY_LIMIT);
    }
    runtime->view.size = (KeelScreenSize){width, height, density};
    runtime->view.is_set = true;
    canvas_of(runtime->core)->size = runtime->view.size;
    return KEEL_SUCCESS;
}

KeelResult keel_draw(KeelRuntime *runtime)
{
    RETURN_IF_FAILED(call_check_playing(runtime, __func__));
    Runtime *core = runtime->core;
    Canvas *canvas = canvas_of(core);
    // An engine that draws without stepping would otherwise use up one frame's budgets.
    if (runtime->view.drawn_after == (uint64_t)core->clock.frame) {
        watchdog_begin_frame(core);
    }
    runtime->view.drawn_after = (uint64_t)core->clock.frame;
    canvas->mesh.batches.count = 0;
    const ScreenLoader *screen = &runtime->host.screen;
    if (screen->module) {
        screen->module->trim_pages(screen->screen.context);
    }
    locale_t locale = use_decimal_point();
    canvas_draw(core);
    uselocale(locale);
    return KEEL_SUCCESS;
}

static KeelRectangle rectangle_of(KeelBox box)
{
    return (KeelRectangle){box.x, box.y, box.width, box.height};
}

// Images have even ids, and pages of glyphs odd ones.
static KeelTexture texture_of_image(const KeelImage *image, uint64_t contents)
{
    return (KeelTexture){2 * contents, 0, image->width, image->height, image->pixels};
}

static KeelTexture texture_of_page(const KeelRuntime *runtime, const void *glyphs)
{
    ScreenPage page = runtime->host.screen.module->describe_page(glyphs);
    const KeelImage *image = page.image;
    return (KeelTexture){2 * page.serial + 1, page.version, image->width, image->height,
                         image->pixels};
}

static void describe_image(EngineView *view, const KeelDrawCommand *command)
{
    view->image = texture_of_image(&command->asset->image, command->asset->version);
    view->item.image = &view->image;
    view->item.source = rectangle_of(command->image.source);
    view->item.rotation = command->image.rotation;
    view->item.is_smooth = command->image.is_smooth;
}

static void describe_text(KeelDrawItem *item, const KeelDrawList *list,
                          const KeelDrawCommand *command)
{
    KeelFont font = keel_draw_font(command->asset, command->text.font);
    item->text_size = command->text.byte_count;
    item->text = item->text_size > 0 ? list->text.items + command->text.first_byte : "";
    item->glyph_count = command->text.glyph_count;
    if (item->glyph_count > 0) {
        item->glyphs = (const KeelDrawGlyph *)&list->glyphs.items[command->text.first_glyph];
    }
    item->font = font.name;
    item->font_bytes = font.bytes;
    item->font_byte_count = font.size;
    item->font_size = command->text.size;
}

const KeelDrawItem *keel_get_item(KeelRuntime *runtime, size_t index)
{
    static const KeelItemKind KINDS[] = {
        [KEEL_DRAW_CLEAR] = KEEL_ITEM_CLEAR,   [KEEL_DRAW_RECT] = KEEL_ITEM_RECT,
        [KEEL_DRAW_CIRCLE] = KEEL_ITEM_CIRCLE, [KEEL_DRAW_LINE] = KEEL_ITEM_LINE,
        [KEEL_DRAW_BAR] = KEEL_ITEM_BAR,       [KEEL_DRAW_THROBBER] = KEEL_ITEM_THROBBER,
        [KEEL_DRAW_IMAGE] = KEEL_ITEM_IMAGE,   [KEEL_DRAW_TEXT] = KEEL_ITEM_TEXT,
    };
    if (call_check(runtime, __func__) != KEEL_SUCCESS) {
        return NULL;
    }
    const KeelDrawList *list = &canvas_of(runtime->core)->list;
    if (index >= list->commands.count) {
        return NULL;
    }
    const KeelDrawCommand *command = &list->commands.items[index];
    const KeelMatrix *matrix = &command->pen.matrix;
    const KeelColor *color = &command->pen.color;
    KeelDrawItem *item = &runtime->view.item;
    *item = (KeelDrawItem){
        .kind = KINDS[command->kind],
        .color = {color->red, color->green, color->blue, color->alpha},
        .matrix = {matrix->xx, matrix->xy, matrix->dx, matrix->yx, matrix->yy, matrix->dy},
        .clip = rectangle_of(command->pen.clip),
        .box = rectangle_of(command->box),
    };
    if (command->kind == KEEL_DRAW_IMAGE) {
        describe_image(&runtime->view, command);
    } else if (command->kind == KEEL_DRAW_TEXT) {
        describe_text(item, list, command);
    } else {
        item->radius = command->shape.radius;
        item->stroke = command->shape.stroke;
        item->fraction = command->shape.fraction;
    }
    return item;
}

static const KeelGlyphImage *describe_glyph(KeelRuntime *runtime, KeelGlyph glyph)
{
    EngineView *view = &runtime->view;
    if (glyph.page) {
        view->page = texture_of_page(runtime, glyph.page);
    }
    view->glyph = (KeelGlyphImage){
        .page = glyph.page ? &view->page : NULL,
        .source = {glyph.x, glyph.y, glyph.width, glyph.height},
        .x = glyph.left,
        .y = -glyph.top,
    };
    return &view->glyph;
}

KeelResult keel_get_glyph_image(KeelRuntime *runtime, size_t index, uint32_t character, int size,
                                const KeelGlyphImage **image)
{
    if (!image) {
        return call_missing(__func__, "image");
    }
    *image = NULL;
    RETURN_IF_FAILED(call_check(runtime, __func__));
    const KeelDrawList *list = &canvas_of(runtime->core)->list;
    if (index >= list->commands.count || list->commands.items[index].kind != KEEL_DRAW_TEXT) {
        return call_fail(KEEL_ERROR_INVALID, "keel_get_glyph_image: item %zu is no text", index);
    }
    const KeelDrawCommand *command = &list->commands.items[index];
    KeelFont font = keel_draw_font(command->asset, command->text.font);
    const KeelScreen *screen = &runtime->platform.screen;
    KeelGlyph glyph;
    KeelError error;
    KeelStatus status = screen->glyph(screen->context, &font, character, size, &glyph, &error);
    if (status == KEEL_OK) {
        *image = describe_glyph(runtime, glyph);
    }
    return call_result(status, &error);
}

KeelResult keel_triangulate(KeelRuntime *runtime)
{
    RETURN_IF_FAILED(call_check_playing(runtime, __func__));
    Runtime *core = runtime->core;
    Canvas *canvas = canvas_of(core);
    KeelError error;
    KeelStatus status = keel_mesh_build(&canvas->mesh, core->memory, &canvas->list,
                                        &runtime->platform.screen, canvas->size, &error);
    return call_result(status, &error);
}

const KeelDrawBatch *keel_get_batch(KeelRuntime *runtime, size_t index)
{
    if (call_check(runtime, __func__) != KEEL_SUCCESS) {
        return NULL;
    }
    const KeelMesh *mesh = &canvas_of(runtime->core)->mesh;
    if (index >= mesh->batches.count) {
        return NULL;
    }
    const KeelBatch *batch = &mesh->batches.items[index];
    EngineView *view = &runtime->view;
    if (batch->image) {
        view->texture = texture_of_image(batch->image, batch->version);
    } else if (batch->page) {
        view->texture = texture_of_page(runtime, batch->page);
    }
    view->batch = (KeelDrawBatch){
        .vertices = (const KeelDrawVertex *)&mesh->vertices.items[batch->first],
        .vertex_count = batch->count,
        .texture = batch->image || batch->page ? &view->texture : NULL,
        .is_smooth = batch->is_smooth,
        .clip = {batch->clip.x, batch->clip.y, batch->clip.width, batch->clip.height},
    };
    return &view->batch;
}
