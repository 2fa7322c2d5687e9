#include "core/base/ini.h"

#include "core/base/ini_line.h"

static const char *line_end_at(const char *text)
{
    if (*text == '\r') {
        return text[1] == '\n' ? "\r\n" : "\r";
    }
    return *text == '\n' ? "\n" : "";
}

// A line is in the section of the one above, unless it opens its own.
static bool add_line(KeelIni *ini, const char *text, size_t size, const char *end)
{
    KeelIniLine line;
    if (!keel_array_reserve(ini->memory, &ini->lines, ini->lines.count + 1) ||
        !keel_ini_line_parse(ini->memory, text, size, &line)) {
        return false;
    }
    line.end = end;
    if (line.kind == KEEL_INI_SECTION) {
        line.section = line.key;
    } else if (ini->lines.count > 0) {
        line.section = ini->lines.items[ini->lines.count - 1].section;
    }
    ini->lines.items[ini->lines.count++] = line;
    return true;
}

static bool add_lines(KeelIni *ini, const char *text)
{
    while (*text) {
        size_t size = strcspn(text, "\r\n");
        const char *end = line_end_at(text + size);
        if (!add_line(ini, text, size, end)) {
            return false;
        }
        text += size + strlen(end);
    }
    return true;
}

static bool link_sections(KeelIni *ini)
{
    for (size_t number = ini->lines.count; number > 0; number--) {
        KeelIniLine *line = &ini->lines.items[number - 1];
        if (line->kind == KEEL_INI_BLANK) {
            continue;
        }
        line->next_in_section = keel_ini_section(ini, line->section);
        if (!keel_map_put(ini->memory, &ini->sections, line->section, strlen(line->section),
                          line)) {
            return false;
        }
    }
    return true;
}

bool keel_ini_read_lines(KeelIni *ini, const char *text)
{
    bool is_read = add_lines(ini, text) && link_sections(ini);
    if (!is_read) {
        keel_ini_free(ini);
    }
    return is_read;
}

KeelStatus keel_ini_parse(KeelMemory *memory, const char *bytes, size_t size, KeelIni *ini,
                          KeelError *error)
{
    *ini = (KeelIni){.memory = memory};
    KeelBuffer text = {.memory = memory};
    KeelStatus status = keel_encoding_read(bytes, size, &ini->encoding, &text, error);
    if (status == KEEL_OK && !keel_ini_read_lines(ini, keel_buffer_text(&text))) {
        status = keel_fail_memory(error);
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
    keel_map_free(&ini->sections);
}

const KeelIniLine *keel_ini_section(const KeelIni *ini, const char *section)
{
    return keel_map_get(&ini->sections, section, strlen(section));
}

void keel_ini_write(const KeelIni *ini, KeelBuffer *out)
{
    KeelBuffer text = {.memory = out->memory};
    for (size_t i = 0; i < ini->lines.count; i++) {
        keel_buffer_append_text(&text, ini->lines.items[i].text);
        keel_buffer_append_text(&text, ini->lines.items[i].end);
    }
    keel_encoding_write(ini->encoding, keel_buffer_text(&text), text.size, out);
    out->failed |= text.failed;
    keel_buffer_free(&text);
}
