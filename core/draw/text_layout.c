#include "core/draw/text_layout.h"

#include "core/base/text.h"

#include <math.h>
#include <utf8proc.h>

enum { ELLIPSIS = 0x2026, TAB_SPACES = 4 };

// Lets text wrap or fit in exactly the width that it measured.
static const double SLACK = 1 + 1e-9;

// A place in a line. Offsets are in bytes.
typedef struct Cursor {
    size_t at;
    double x;
    double glyph_x;     // where the last character begins
    uint32_t character; // the last one, or 0
} Cursor;

typedef struct Line {
    size_t start;
    Cursor end;
    size_t next; // where the next line starts; beyond the text after the last line
    bool is_cut;
} Line;

static bool is_space(uint32_t character)
{
    return character == ' ' || character == '\t' || character == '\r';
}

static bool is_visible(uint32_t character)
{
    return character > ' ' && (character < 0x7f || character > 0xa0) && character != 0xfeff;
}

static Cursor place(const KeelText *text, Cursor cursor, uint32_t character)
{
    double advance = 0;
    double kerning = 0;
    if (is_visible(character) || character == ' ' || character == '\t' || character == 0xa0) {
        uint32_t previous = is_visible(cursor.character) ? cursor.character : 0;
        advance = text->screen->advance(text->screen->context, &text->font, previous,
                                        is_visible(character) ? character : ' ', &kerning);
    }
    cursor.glyph_x = cursor.x + kerning * text->size;
    cursor.x = cursor.glyph_x + advance * text->size * (character == '\t' ? TAB_SPACES : 1);
    cursor.character = character;
    return cursor;
}

static Cursor step(const KeelText *text, Cursor cursor)
{
    utf8proc_int32_t character = 0;
    cursor.at +=
        (size_t)utf8proc_iterate((const utf8proc_uint8_t *)text->bytes + cursor.at,
                                 (utf8proc_ssize_t)(text->byte_count - cursor.at), &character);
    return place(text, cursor, (uint32_t)character);
}

// Breaks at the last spaces that fit, else inside the word. A line takes at least one character.
static Line break_line(const KeelText *text, size_t start)
{
    Line at_space = {.start = start};
    Cursor cursor = {.at = start};
    while (cursor.at < text->byte_count && text->bytes[cursor.at] != '\n') {
        Cursor after = step(text, cursor);
        if (is_space(after.character)) {
            at_space.end = is_space(cursor.character) ? at_space.end : cursor;
            at_space.next = after.at;
        } else if (after.x > text->wrap * SLACK && after.x > cursor.x && cursor.at > start) {
            bool has_space = at_space.end.at > start || is_space(cursor.character);
            return has_space ? at_space : (Line){start, cursor, cursor.at, false};
        }
        cursor = after;
    }
    bool ends_in_overhang = cursor.x > text->wrap * SLACK && is_space(cursor.character);
    return (Line){start, ends_in_overhang ? at_space.end : cursor, cursor.at + 1, false};
}

// Where not even the ellipsis fits, nothing is left.
static Line cut_line(const KeelText *text, Line line)
{
    size_t end = line.end.at;
    line.end = (Cursor){.at = line.start};
    for (Cursor cursor = line.end; cursor.at < end; cursor = step(text, cursor)) {
        Cursor ended = place(text, cursor, ELLIPSIS);
        if (ended.x > text->fit * SLACK) {
            break;
        }
        if (!is_space(cursor.character)) {
            line.end = ended;
            line.is_cut = true;
        }
    }
    return line;
}

static bool add_glyph(KeelMemory *memory, KeelPlacedGlyphs *glyphs, Cursor cursor, KeelVec2 origin)
{
    KeelPlacedGlyph glyph = {cursor.character, (float)(origin.x + cursor.glyph_x), (float)origin.y};
    return !is_visible(cursor.character) || keel_array_push(memory, glyphs, glyph);
}

static bool add_line(const KeelText *text, Line line, double baseline, KeelMemory *memory,
                     KeelPlacedGlyphs *glyphs)
{
    static const double shares[] = {[KEEL_ALIGN_CENTER] = 0.5, [KEEL_ALIGN_RIGHT] = 1};
    KeelVec2 origin = {-line.end.x * shares[text->align], baseline};
    for (Cursor cursor = {.at = line.start}; cursor.at < line.end.at;) {
        cursor = step(text, cursor);
        if (!add_glyph(memory, glyphs, cursor, origin)) {
            return false;
        }
    }
    return !line.is_cut || add_glyph(memory, glyphs, line.end, origin);
}

static KeelStatus get_metrics(const KeelText *text, KeelFontMetrics *metrics, KeelError *error)
{
    const KeelScreen *screen = text->screen;
    KeelStatus status = KEEL_OK;
    if (!screen->font_metrics) {
        status = keel_fail(error, KEEL_REFUSED, "this program has no screen to supply it");
    } else if (text->font.size > KEEL_FONT_BYTE_LIMIT) {
        status = keel_fail(error, KEEL_TOO_LARGE, "it is larger than the limit of %d MiB",
                           KEEL_FONT_BYTE_LIMIT >> 20);
    } else {
        status = screen->font_metrics(screen->context, &text->font, metrics, error);
    }
    if (status != KEEL_OK && error) {
        keel_error_set(error, "cannot use the font '%s': %s", text->font.name, error->message);
    }
    return status;
}

KeelStatus keel_text_layout(const KeelText *text, KeelMemory *memory, KeelPlacedGlyphs *glyphs,
                            KeelVec2 *extent, KeelError *error)
{
    if (!keel_text_is_utf8(text->bytes, text->byte_count)) {
        return keel_fail(error, KEEL_INVALID,
                         "the text is not UTF-8; save its file so, and cut it with utf8.offset");
    }
    KeelFontMetrics metrics = {0};
    KeelStatus status = get_metrics(text, &metrics, error);
    if (status != KEEL_OK) {
        return status;
    }
    size_t first_glyph = glyphs ? glyphs->count : 0;
    KeelVec2 used = {0};
    for (size_t start = 0; start <= text->byte_count;) {
        Line line = break_line(text, start);
        if (line.end.x > text->fit * SLACK) {
            line = cut_line(text, line);
        }
        if (glyphs && !add_line(text, line, used.y + metrics.ascent * text->size, memory, glyphs)) {
            glyphs->count = first_glyph;
            return keel_fail_memory(error);
        }
        used.x = fmax(used.x, line.end.x);
        used.y += metrics.line_height * text->size;
        start = line.next;
    }
    *extent = used;
    return KEEL_OK;
}
