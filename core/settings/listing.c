#include "core/settings/listing.h"

#include "core/base/text.h"
#include "core/value/describe.h"

#include <utf8proc.h>

enum { VALUE_WIDTH = 60, NOTES_COLUMN = 36 };

// The columns that the text from `start` on takes in a terminal.
static size_t width_from(const KeelBuffer *text, size_t start)
{
    size_t width = 0;
    for (size_t at = start; at < text->size;) {
        utf8proc_int32_t code = 0;
        utf8proc_ssize_t taken = utf8proc_iterate((const utf8proc_uint8_t *)text->bytes + at,
                                                  (utf8proc_ssize_t)(text->size - at), &code);
        width += taken > 0 ? (size_t)utf8proc_charwidth(code) : 1;
        at += taken > 0 ? (size_t)taken : 1;
    }
    return width;
}

// Starts one of the notes behind a value.
static void begin_note(KeelBuffer *notes, const char *words)
{
    keel_buffer_format(notes, "%s%s", notes->size > 0 ? "; " : "", words);
}

static void note_value(KeelBuffer *notes, const char *words, KeelValue value)
{
    begin_note(notes, words);
    keel_value_describe(notes, value, VALUE_WIDTH);
}

static void note_limits(KeelBuffer *notes, const KeelField *field)
{
    bool has_min = field->min.type != KEEL_NIL;
    bool has_max = field->max.type != KEEL_NIL;
    if (field->choices.type != KEEL_NIL) {
        note_value(notes, "one of ", field->choices);
    } else if (has_min && has_max) {
        note_value(notes, "", field->min);
        keel_buffer_append_text(notes, " to ");
        keel_value_describe(notes, field->max, VALUE_WIDTH);
    } else if (has_min || has_max) {
        note_value(notes, has_min ? "at least " : "at most ", has_min ? field->min : field->max);
    }
}

static void list_setting(const KeelSetting *setting, KeelBuffer *out)
{
    const KeelField *field = setting->field;
    bool is_changed = keel_setting_is_changed(setting);
    size_t start = out->size;
    keel_buffer_format(out, "    %c %s = ", is_changed ? '*' : ' ', keel_field_name(field));
    keel_value_describe(out, keel_setting_value(setting), VALUE_WIDTH);

    KeelBuffer notes = {.memory = out->memory};
    if (field->label.type == KEEL_STRING) {
        begin_note(&notes, field->label.string->bytes);
    }
    note_limits(&notes, field);
    if (is_changed) {
        note_value(&notes, "default ", field->initial);
    }
    if (setting->layers.is_set[KEEL_LAYER_SERVER]) {
        begin_note(&notes, "from the server");
    } else if (setting->layers.is_set[KEEL_LAYER_OVERRIDE]) {
        begin_note(&notes, "from --set");
    }
    if (notes.size > 0) {
        size_t width = width_from(out, start);
        int padding = width < NOTES_COLUMN ? (int)(NOTES_COLUMN - width) : 0;
        keel_buffer_format(out, "%*s  %s", padding, "", notes.bytes);
    }
    keel_buffer_append_byte(out, '\n');
    out->failed |= notes.failed;
    keel_buffer_free(&notes);
}

static void list_block(const KeelPlacement *placement, KeelBuffer *out)
{
    const KeelBlock *block = placement->block;
    keel_buffer_format(out, "  %s [%s]", placement->name, keel_block_id(block));
    if (placement->extra) {
        keel_buffer_format(out, ", from %s", placement->extra);
    }
    if (placement->changed > 0) {
        keel_buffer_format(out, ", %zu changed", placement->changed);
    }
    keel_buffer_append_byte(out, '\n');

    KeelValue heading = {0};
    for (size_t i = 0; i < block->schema->field_count; i++) {
        KeelValue category = block->items[i].field->category;
        if (!placement->is_shown[i]) {
            continue;
        }
        if (!keel_value_equal(category, heading)) {
            keel_buffer_format(out, "    %s\n",
                               category.type == KEEL_STRING ? category.string->bytes : "Other");
            heading = category;
        }
        list_setting(&block->items[i], out);
    }
}

void keel_pages_list(const KeelPages *pages, const char *page, KeelBuffer *out)
{
    KeelBuffer text = {.memory = out->memory};
    for (size_t i = 0; i < pages->count; i++) {
        const KeelPlacement *placement = &pages->items[i];
        if (page && !keel_text_equal_ignoring_case(page, placement->page)) {
            continue;
        }
        if (placement->starts_page) {
            keel_buffer_format(&text, "%sSettings > %s\n", text.size > 0 ? "\n" : "",
                               placement->page);
        }
        list_block(placement, &text);
    }
    if (pages->count == 0) {
        keel_buffer_append_text(&text, "There are no settings.\n");
    }
    keel_text_escape(out, keel_buffer_text(&text), text.size);
    out->failed |= text.failed;
    keel_buffer_free(&text);
}
