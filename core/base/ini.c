#include "core/base/ini.h"

#include "core/base/ini_line.h"

// A key and its section, folded.
typedef struct Place {
    KeelBuffer section;
    KeelBuffer key;
} Place;

static const char *line_end_at(const char *text)
{
    if (*text == '\r') {
        return text[1] == '\n' ? "\r\n" : "\r";
    }
    return *text == '\n' ? "\n" : "";
}

// Inserts a line, which is in the section of the one above unless it opens its own.
static bool insert_line(KeelIni *ini, size_t index, const char *text, size_t size, const char *end)
{
    KeelIniLine line;
    if (!keel_array_reserve(ini->memory, &ini->lines, ini->lines.count + 1) ||
        !keel_ini_line_parse(ini->memory, text, size, &line)) {
        return false;
    }
    KeelIniLine *place = ini->lines.items + index;
    line.end = end;
    if (line.kind == KEEL_INI_SECTION) {
        line.section = line.key;
    } else if (index > 0) {
        line.section = place[-1].section;
    }
    memmove(place + 1, place, (ini->lines.count - index) * sizeof line);
    *place = line;
    ini->lines.count++;
    return true;
}

static void remove_line(KeelIni *ini, size_t index)
{
    keel_ini_line_free(&ini->lines.items[index]);
    keel_array_remove(&ini->lines, index);
}

KeelStatus keel_ini_parse(KeelMemory *memory, const char *bytes, size_t size, KeelIni *ini,
                          KeelError *error)
{
    *ini = (KeelIni){.memory = memory};
    KeelBuffer text = {.memory = memory};
    KeelStatus status = keel_encoding_read(bytes, size, &ini->encoding, &text, error);
    for (const char *at = keel_buffer_text(&text); status == KEEL_OK && *at;) {
        size_t line_size = strcspn(at, "\r\n");
        const char *end = line_end_at(at + line_size);
        if (!insert_line(ini, ini->lines.count, at, line_size, end)) {
            status = keel_fail_memory(error);
            keel_ini_free(ini);
        }
        at += line_size + strlen(end);
    }
    keel_buffer_free(&text);
    return status;
}

void keel_ini_free(KeelIni *ini)
{
    for (size_t i = 0; i < ini->lines.count; i++) {
        keel_ini_line_free(&ini->lines.items[i]);
    }
    keel_array_free(&ini->lines);
}

static const char *usual_line_end(const KeelIni *ini)
{
    return ini->lines.count > 0 && *ini->lines.items[0].end ? ini->lines.items[0].end : "\n";
}

void keel_ini_write(const KeelIni *ini, KeelBuffer *out)
{
    KeelBuffer text = {.memory = out->memory};
    for (size_t i = 0; i < ini->lines.count; i++) {
        const KeelIniLine *line = &ini->lines.items[i];
        bool was_last = *line->end == '\0' && i + 1 < ini->lines.count;
        keel_buffer_append_text(&text, line->text);
        keel_buffer_append_text(&text, was_last ? usual_line_end(ini) : line->end);
    }
    keel_encoding_write(ini->encoding, keel_buffer_text(&text), text.size, out);
    out->failed |= text.failed;
    keel_buffer_free(&text);
}

static bool place_open(Place *place, KeelMemory *memory, const char *section, const char *key)
{
    *place = (Place){.section.memory = memory, .key.memory = memory};
    keel_ini_fold(&place->section, section);
    keel_ini_fold(&place->key, key);
    return !place->section.failed && !place->key.failed;
}

static void place_close(Place *place)
{
    keel_buffer_free(&place->section);
    keel_buffer_free(&place->key);
}

static bool is_in_section(const KeelIniLine *line, const Place *place)
{
    return line->kind != KEEL_INI_BLANK &&
           strcmp(line->section, keel_buffer_text(&place->section)) == 0;
}

static bool is_entry_of(const KeelIniLine *line, const Place *place)
{
    return line->kind == KEEL_INI_ENTRY && strcmp(line->key, keel_buffer_text(&place->key)) == 0 &&
           is_in_section(line, place);
}

// The number of the last line that passes the test, or 0.
static size_t last_line(const KeelIni *ini, const Place *place,
                        bool (*test)(const KeelIniLine *, const Place *))
{
    size_t number = ini->lines.count;
    while (number > 0 && !test(&ini->lines.items[number - 1], place)) {
        number--;
    }
    return number;
}

static bool has_only_comments(const KeelIni *ini)
{
    for (size_t i = 0; i < ini->lines.count; i++) {
        if (ini->lines.items[i].kind != KEEL_INI_BLANK) {
            return false;
        }
    }
    return true;
}

static bool insert_and_free(KeelIni *ini, size_t index, KeelBuffer *text, const char *end)
{
    bool done = !text->failed && insert_line(ini, index, keel_buffer_text(text), text->size, end);
    keel_buffer_free(text);
    return done;
}

static bool rewrite_entry(KeelIni *ini, size_t index, const char *value, size_t size)
{
    const KeelIniLine *old = &ini->lines.items[index];
    if (old->value_size == size && memcmp(old->value, value, size) == 0) {
        return true;
    }
    KeelBuffer text = {.memory = ini->memory};
    keel_buffer_append(&text, old->text, old->value_start);
    keel_ini_line_append_value(&text, value, size);

    // Some comments are comments only behind quotes; this mark makes one anywhere.
    const char *rest = old->text + old->value_stop;
    const char *comment = keel_ini_line_comment(old);
    keel_buffer_append(&text, rest, (size_t)(comment - rest));
    keel_buffer_append_text(&text, *comment && comment == rest ? " " : "");
    bool is_unclear = (comment[0] == '#' && comment[1] >= '0' && comment[1] <= '9') ||
                      (comment[0] == '/' && comment[2] != ' ');
    keel_buffer_format(&text, "%s%s", is_unclear ? "; " : "", comment);

    if (!insert_and_free(ini, index, &text, old->end)) {
        return false;
    }
    remove_line(ini, index + 1);
    return true;
}

static bool add_entry(KeelIni *ini, size_t index, const char *key, const char *value, size_t size)
{
    KeelBuffer text = {.memory = ini->memory};
    const char *above = index > 0 ? ini->lines.items[index - 1].text : "";
    keel_buffer_append(&text, above, strspn(above, " \t"));
    keel_buffer_format(&text, "%s = ", key);
    keel_ini_line_append_value(&text, value, size);
    return insert_and_free(ini, index, &text, usual_line_end(ini));
}

static bool add_section(KeelIni *ini, const char *section)
{
    size_t count = ini->lines.count;
    if (count > 0 && *ini->lines.items[count - 1].text &&
        !insert_line(ini, count, "", 0, usual_line_end(ini))) {
        return false;
    }
    KeelBuffer text = {.memory = ini->memory};
    keel_buffer_format(&text, "[%s]", section);
    return insert_and_free(ini, ini->lines.count, &text, usual_line_end(ini));
}

KeelStatus keel_ini_set(KeelIni *ini, const char *section, const char *key, const char *value,
                        size_t size)
{
    size_t count = ini->lines.count;
    Place place;
    bool done = place_open(&place, ini->memory, section, key);
    size_t entry = last_line(ini, &place, is_entry_of);
    size_t section_end = last_line(ini, &place, is_in_section);
    place_close(&place);
    if (entry > 0) {
        done = done && rewrite_entry(ini, entry - 1, value, size);
    } else if (*section == '\0' && has_only_comments(ini)) {
        done = done && add_entry(ini, count, key, value, size);
    } else if (section_end > 0 || *section == '\0') {
        done = done && add_entry(ini, section_end, key, value, size);
    } else {
        done = done && add_section(ini, section);
        done = done && add_entry(ini, ini->lines.count, key, value, size);
    }
    while (!done && ini->lines.count > count) {
        remove_line(ini, ini->lines.count - 1);
    }
    return done ? KEEL_OK : KEEL_NO_MEMORY;
}

// In place, so that it cannot fail.
static void keep_only_comment(KeelIniLine *line)
{
    const char *comment = keel_ini_line_comment(line);
    memmove(line->text + strspn(line->text, " \t"), comment, strlen(comment) + 1);
    line->kind = KEEL_INI_BLANK;
}

KeelStatus keel_ini_remove(KeelIni *ini, const char *section, const char *key)
{
    Place place;
    bool is_open = place_open(&place, ini->memory, section, key);
    for (size_t number = ini->lines.count; is_open && number > 0; number--) {
        KeelIniLine *line = &ini->lines.items[number - 1];
        if (!is_entry_of(line, &place)) {
            continue;
        }
        if (*keel_ini_line_comment(line)) {
            keep_only_comment(line);
        } else {
            remove_line(ini, number - 1);
        }
    }
    place_close(&place);
    return is_open ? KEEL_OK : KEEL_NO_MEMORY;
}
