// An unedited file is written back byte for byte, and a value that is set reads back as itself.
#include "core/base/ini_edit.h"
#include "tests/fuzz/fuzz.h"

enum { VALUE_LIMIT = 24 };

bool fuzz_seed(size_t index, KeelBuffer *out)
{
    static const char UTF16[] = "\xFF\xFE[\0a\0]\0\r\0\n\0k\0=\0\xE9\0";
    static const char *const seeds[] = {
        "\xEF\xBB\xBFname = raid ; note\r\n[a]\r\nK: \"x\\x00\\\"\" # more\r\n",
        "// top\n[ A ]\nk = 'caf\xE9'\rloose\n[base:B]\nk = \xE2\x80\x9Cx\xE2\x80\x9D"};
    if (index < KEEL_COUNT(seeds)) {
        keel_buffer_append_text(out, seeds[index]);
    } else if (index == KEEL_COUNT(seeds)) {
        keel_buffer_append(out, UTF16, sizeof UTF16 - 1);
    }
    return index <= KEEL_COUNT(seeds);
}

static void check_unedited(const KeelIni *ini, const char *bytes, size_t size)
{
    KeelBuffer written = {.memory = ini->memory};
    keel_ini_write(ini, &written);
    FUZZ_CHECK(written.failed ||
               (written.size == size && (size == 0 || memcmp(written.bytes, bytes, size) == 0)));
    keel_buffer_free(&written);
}

static bool holds_value(const KeelIni *ini, const char *value, size_t size)
{
    for (size_t i = ini->lines.count; i > 0; i--) {
        const KeelIniLine *line = &ini->lines.items[i - 1];
        if (line->kind == KEEL_INI_ENTRY && strcmp(line->section, "a") == 0 &&
            strcmp(line->key, "k") == 0) {
            return line->value_size == size && memcmp(line->value, value, size) == 0;
        }
    }
    return false;
}

static void check_edit(KeelIni *ini, const char *value, size_t size)
{
    if (keel_ini_edit(ini, &(KeelIniEdit){"a", "k", value, size}, 1) != KEEL_OK) {
        return;
    }
    KeelBuffer written = {.memory = ini->memory};
    keel_ini_write(ini, &written);
    KeelIni again = {0};
    KeelStatus status =
        written.failed ? KEEL_NO_MEMORY
                       : keel_ini_parse(ini->memory, written.bytes, written.size, &again, NULL);
    FUZZ_CHECK(status == KEEL_NO_MEMORY || (status == KEEL_OK && holds_value(&again, value, size)));
    keel_ini_free(&again);
    keel_buffer_free(&written);
}

void fuzz_run(KeelMemory *memory, const char *bytes, size_t size)
{
    KeelIni ini = {0};
    if (keel_ini_parse(memory, bytes, size, &ini, NULL) == KEEL_OK) {
        check_unedited(&ini, bytes, size);
        check_edit(&ini, size > 0 ? bytes : "", size < VALUE_LIMIT ? size : VALUE_LIMIT);
    }
    keel_ini_free(&ini);
}
