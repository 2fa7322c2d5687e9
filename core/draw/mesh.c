#include "core/draw/painter.h"

#include <math.h>

enum { GLYPH_REACH_EMS = 3 }; // a glyph this far outside the clip is not even rendered

static void paint_image(KeelPainter *painter, const KeelDrawCommand *command)
{
    const KeelImage *image = &command->asset->image;
    painter->batch.image = image;
    painter->batch.version = command->asset->version;
    painter->batch.is_smooth = command->image.is_smooth;

    // A reload may have made the image smaller since the command was added.
    KeelBox source =
        keel_box_intersect(command->image.source, (KeelBox){0, 0, image->width, image->height});
    if (source.width == 0) {
        return;
    }
    source = (KeelBox){source.x / image->width, source.y / image->height,
                       source.width / image->width, source.height / image->height};
    KeelBox box = command->box;
    KeelMatrix turn =
        keel_matrix_turn(command->image.rotation, box.x + box.width / 2, box.y + box.height / 2);
    KeelMatrix matrix = keel_matrix_multiply(painter->matrix, turn);
    box = (KeelBox){-box.width / 2, -box.height / 2, box.width, box.height};
    if (keel_matrix_is_upright(&matrix) && matrix.xx > 0 && matrix.yy > 0) {
        box = keel_box_snap(keel_matrix_bounds(&matrix, box));
        matrix = KEEL_UNIT_MATRIX;
    }
    keel_paint_texture(painter, &matrix, box, source);
}

static void paint_glyph(KeelPainter *painter, const KeelMatrix *matrix, KeelGlyph glyph)
{
    if (glyph.width > 0 && glyph.height > 0) {
        double width = glyph.page_width;
        double height = glyph.page_height;
        KeelBox source = {glyph.x / width, glyph.y / height, glyph.width / width,
                          glyph.height / height};
        painter->batch.page = glyph.page;
        keel_paint_texture(painter, matrix,
                           (KeelBox){glyph.left, -glyph.top, glyph.width, glyph.height}, source);
    }
}

// Glyphs are rendered at the size that they have on the screen. Upright ones are copied pixel for
// pixel, so text is sharp at any scale.
static void paint_text(KeelPainter *painter, const KeelDrawCommand *command,
                       const KeelPlacedGlyph *glyphs, const KeelScreen *screen)
{
    const KeelMatrix *pen = &painter->matrix;
    double em = command->text.size * fmax(hypot(pen->xx, pen->yx), hypot(pen->xy, pen->yy));
    int size = (int)fmin(round(em), KEEL_GLYPH_SIZE_LIMIT);
    if (size < 1) {
        return;
    }
    bool is_exact = keel_matrix_is_upright(pen) && pen->xx == pen->yy && pen->xx > 0 &&
                    em <= KEEL_GLYPH_SIZE_LIMIT;
    double unit = command->text.size / size;
    KeelMatrix matrix = keel_matrix_multiply(*pen, (KeelMatrix){.xx = unit, .yy = unit});
    KeelFont font = keel_draw_font(command->asset, command->text.font);
    double reach = em * GLYPH_REACH_EMS;
    painter->batch.is_smooth = !is_exact;
    for (size_t i = 0; i < command->text.glyph_count && !painter->is_full; i++) {
        KeelPlacedGlyph placed = glyphs[command->text.first_glyph + i];
        KeelVec2 at = keel_matrix_apply(pen, command->box.x + placed.x, command->box.y + placed.y);
        KeelBox around = {at.x - reach, at.y - reach, 2 * reach, 2 * reach};
        if (keel_box_intersect(around, painter->clip).width == 0) {
            continue;
        }
        KeelGlyph glyph = {0};
        KeelStatus status =
            screen->glyph(screen->context, &font, placed.character, size, &glyph, painter->error);
        if (status != KEEL_OK) {
            painter->status = status;
            return;
        }
        matrix.dx = at.x;
        matrix.dy = at.y;
        if (is_exact) {
            matrix = (KeelMatrix){.xx = 1, .dx = round(at.x), .yy = 1, .dy = round(at.y)};
        }
        paint_glyph(painter, &matrix, glyph);
    }
}

static void take_pen(KeelPainter *painter, const KeelPen *pen, double density)
{
    KeelMatrix to_pixels = {.xx = density, .yy = density};
    KeelBox clip = keel_box_snap(keel_matrix_bounds(&to_pixels, pen->clip));
    clip = keel_box_intersect(clip, (KeelBox){0, 0, painter->mesh->width, painter->mesh->height});
    painter->matrix = keel_matrix_multiply(to_pixels, pen->matrix);
    painter->color = pen->color;
    painter->clip = clip;
    painter->batch =
        (KeelBatch){.clip = {(int)clip.x, (int)clip.y, (int)clip.width, (int)clip.height}};
}

KeelStatus keel_mesh_build(KeelMesh *mesh, KeelMemory *memory, const KeelDrawList *list,
                           const KeelScreen *screen, KeelScreenSize size, KeelError *error)
{
    mesh->width = (int)lround(size.width * size.density);
    mesh->height = (int)lround(size.height * size.density);
    mesh->vertices.count = 0;
    mesh->batches.count = 0;
    KeelPainter painter = {.mesh = mesh, .memory = memory, .error = error};
    for (size_t i = 0; i < list->commands.count && !painter.is_full; i++) {
        const KeelDrawCommand *command = &list->commands.items[i];
        take_pen(&painter, &command->pen, size.density);
        if (command->kind == KEEL_DRAW_IMAGE) {
            paint_image(&painter, command);
        } else if (command->kind == KEEL_DRAW_TEXT) {
            paint_text(&painter, command, list->glyphs.items, screen);
        } else {
            keel_paint_shape(&painter, command);
        }
    }
    return painter.status;
}

void keel_mesh_free(KeelMesh *mesh)
{
    keel_array_free(&mesh->vertices);
    keel_array_free(&mesh->batches);
}
