// Filling and emptying the draw list.
#include "core/draw/list.h"

// Whoever makes an array grow takes it over, so a package that draws a lot answers for it.
static bool grow_for(KeelMemory *memory, void *items, size_t *capacity, size_t total,
                     size_t item_size)
{
    void *grown = NULL;
    size_t grown_capacity = 0;
    size_t wanted = total > *capacity * 2 ? total : *capacity * 2;
    if (!keel_array_grow(memory, (void *)&grown, &grown_capacity, wanted, item_size)) {
        return false;
    }
    void *old = NULL;
    memcpy((void *)&old, items, sizeof old);
    if (old) {
        memcpy(grown, old, *capacity * item_size);
    }
    keel_free(old);
    memcpy(items, (void *)&grown, sizeof grown);
    *capacity = grown_capacity;
    return true;
}

#define MAKE_ROOM(memory, array, extra)                                                            \
    ((array)->count + (extra) <= (array)->capacity ||                                              \
     grow_for((memory), (void *)&(array)->items, &(array)->capacity, (array)->count + (extra),     \
              sizeof *(array)->items))

KeelStatus keel_draw_add(KeelDrawList *list, KeelMemory *memory, KeelDrawCommand command,
                         KeelError *error)
{
    if (list->commands.count >= KEEL_DRAW_COMMAND_LIMIT) {
        return keel_fail(error, KEEL_TOO_LARGE,
                         "a frame draws at most %d things; leave out what is off the screen",
                         KEEL_DRAW_COMMAND_LIMIT);
    }
    if (!MAKE_ROOM(memory, &list->commands, 1)) {
        return keel_fail_memory(error);
    }
    command.pen = list->pen;
    if (command.kind == KEEL_DRAW_CLEAR) {
        command.pen.matrix = KEEL_UNIT_MATRIX;
        command.box = command.pen.clip;
    }
    command.pen.color.alpha *= (float)list->opacity;
    if (command.asset) {
        keel_asset_retain(command.asset);
    }
    list->commands.items[list->commands.count++] = command;
    return KEEL_OK;
}

KeelStatus keel_draw_add_text(KeelDrawList *list, KeelMemory *memory, const KeelText *text,
                              KeelAsset *font_asset, KeelBox *box, KeelError *error)
{
    size_t size = text->byte_count;
    if (size > KEEL_DRAW_TEXT_LIMIT - list->text.count) {
        return keel_fail(error, KEEL_TOO_LARGE, "a frame draws at most %d bytes of text",
                         KEEL_DRAW_TEXT_LIMIT);
    }
    if (!MAKE_ROOM(memory, &list->text, size + 1) || !MAKE_ROOM(memory, &list->glyphs, size)) {
        return keel_fail_memory(error);
    }
    size_t first_glyph = list->glyphs.count;
    KeelVec2 extent = {0};
    KeelStatus status = keel_text_layout(text, memory, &list->glyphs, &extent, error);
    KeelDrawCommand command = {
        .kind = KEEL_DRAW_TEXT,
        .box = {box->x, box->y, extent.x, extent.y},
        .asset = font_asset,
        .text = {font_asset ? NULL : text->font.name, text->size, (uint32_t)list->text.count,
                 (uint32_t)size, (uint32_t)first_glyph,
                 (uint32_t)(list->glyphs.count - first_glyph)},
    };
    if (status == KEEL_OK) {
        status = keel_draw_add(list, memory, command, error);
    }
    if (status != KEEL_OK) {
        list->glyphs.count = first_glyph;
        return status;
    }
    memcpy(list->text.items + list->text.count, text->bytes, size);
    list->text.count += size;
    *box = command.box;
    return KEEL_OK;
}

void keel_draw_truncate(KeelDrawList *list, size_t count)
{
    while (list->commands.count > count) {
        const KeelDrawCommand *command = &list->commands.items[--list->commands.count];
        if (command->kind == KEEL_DRAW_TEXT) {
            list->text.count = command->text.first_byte;
            list->glyphs.count = command->text.first_glyph;
        }
        if (command->asset) {
            keel_asset_release(command->asset);
        }
    }
}

void keel_draw_free(KeelDrawList *list)
{
    keel_draw_truncate(list, 0);
    keel_array_free(&list->commands);
    keel_array_free(&list->text);
    keel_array_free(&list->glyphs);
}

KeelFont keel_draw_font(const KeelAsset *asset, const char *name)
{
    if (!asset) {
        return (KeelFont){.name = name};
    }
    const char *bytes = asset->bytes ? asset->bytes : "";
    return (KeelFont){keel_file_path(asset->file), bytes, asset->size, asset->version};
}
