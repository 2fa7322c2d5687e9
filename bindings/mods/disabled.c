#include "bindings/mods/disabled.h"

#include "core/base/ini_edit.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/settings/spelling.h"

enum { FILE_LIMIT = 1 << 20, WARNING_LIMIT = 20 };

static const char NEW_FILE[] = "; A line such as `night_raid = off` keeps that mod from loading.\n";

// False if the line gives no boolean.
static bool read_switch(const KeelIni *ini, const KeelIniLine *line, bool *is_on)
{
    const KeelField field = {.type = KEEL_FIELD_BOOLEAN};
    KeelValue value;
    if (line->kind != KEEL_INI_ENTRY ||
        keel_spelling_read(ini->memory, &field, NULL, line->value, line->value_size, &value,
                           NULL) != KEEL_OK) {
        return false;
    }
    *is_on = value.boolean;
    return true;
}

static void warn_of_unreadable_lines(const DisabledMods *list, const KeelOutput *output)
{
    size_t warning_count = 0;
    for (size_t i = 0; i < list->ini.lines.count && warning_count < WARNING_LIMIT; i++) {
        const KeelIniLine *line = &list->ini.lines.items[i];
        bool is_on = false;
        if (line->kind != KEEL_INI_BLANK && line->kind != KEEL_INI_SECTION &&
            !read_switch(&list->ini, line, &is_on)) {
            warning_count++;
            keel_log(output, list->ini.memory, KEEL_LOG_WARNING, NULL,
                     "%s:%zu: '%.100s' is ignored; write `NAME = on` or `NAME = off`", list->path,
                     i + 1, line->text);
        }
    }
}

static KeelStatus parse_file(DisabledMods *list, const KeelFileSystem *files, KeelMemory *memory,
                             KeelError *error)
{
    KeelBuffer bytes = {.memory = memory};
    KeelStatus status = files->read(files->context, list->path, FILE_LIMIT, &bytes, error);
    if (status == KEEL_NOT_FOUND) {
        status = keel_ini_parse(memory, NEW_FILE, strlen(NEW_FILE), &list->ini, error);
    } else if (status == KEEL_OK) {
        status = keel_ini_parse(memory, keel_buffer_text(&bytes), bytes.size, &list->ini, error);
        if (status != KEEL_OK && error) {
            keel_error_set(error, "%s: %s", list->path, error->message);
        }
    }
    keel_buffer_free(&bytes);
    return status;
}

KeelStatus disabled_mods_read(DisabledMods *list, const KeelPlatform *platform, KeelMemory *memory,
                              const char *user_folder, KeelError *error)
{
    *list = (DisabledMods){0};
    if (!user_folder) {
        return KEEL_OK;
    }
    KeelBuffer path = {.memory = memory};
    keel_buffer_format(&path, "%s/mods.ini", user_folder);
    list->path = path.bytes;
    KeelStatus status =
        path.failed ? keel_fail_memory(error) : parse_file(list, &platform->files, memory, error);
    if (status == KEEL_OK) {
        warn_of_unreadable_lines(list, &platform->output);
    }
    return status;
}

// The line that counts for a mod, or NULL. Headings mean nothing, so that one does no harm.
static const KeelIniLine *last_entry(const KeelIni *ini, const char *name)
{
    for (size_t i = ini->lines.count; i > 0; i--) {
        const KeelIniLine *line = &ini->lines.items[i - 1];
        if (line->kind == KEEL_INI_ENTRY && keel_text_equal_ignoring_case(line->key, name)) {
            return line;
        }
    }
    return NULL;
}

bool disabled_mods_has(const DisabledMods *list, const char *name)
{
    const KeelIniLine *line = last_entry(&list->ini, name);
    bool is_on = true;
    return line && read_switch(&list->ini, line, &is_on) && !is_on;
}

KeelStatus disabled_mods_set(DisabledMods *list, const KeelPlatform *platform, const char *name,
                             bool is_disabled, KeelError *error)
{
    KeelIni *ini = &list->ini;
    const KeelIniLine *line = last_entry(ini, name);
    const char *value = is_disabled ? "off" : "on";
    KeelIniEdit edit = {line ? line->section : "", name, value, strlen(value)};
    if (keel_ini_edit(ini, &edit, 1) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    KeelBuffer bytes = {.memory = ini->memory};
    keel_ini_write(ini, &bytes);
    const KeelFileSystem *files = &platform->files;
    KeelStatus status =
        bytes.failed ? keel_fail_memory(error)
                     : files->replace(files->context, list->path, bytes.bytes, bytes.size, error);
    keel_buffer_free(&bytes);
    return status;
}

void disabled_mods_free(DisabledMods *list)
{
    keel_free(list->path);
    keel_ini_free(&list->ini);
    *list = (DisabledMods){0};
}
