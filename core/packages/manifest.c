#include "core/packages/manifest.h"

#include "core/base/ini.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "core/packages/version.h"

#include <stdio.h>
#include <string.h>

enum { WARNING_LIMIT = 20 };

static bool is_side(const char *text)
{
    return keel_text_equal_ignoring_case(text, "client") ||
           keel_text_equal_ignoring_case(text, "server");
}

static bool is_range(const char *text)
{
    return keel_range_check(text, NULL) == KEEL_OK;
}

typedef struct Key {
    const char *name;
    size_t offset;
    bool is_required;
    // Of a key that takes only some texts:
    bool (*is_valid)(const char *text);
    const char *rule;
    const char *example;
} Key;

#define KEY(member) .name = #member, .offset = offsetof(KeelManifest, member)

static const Key KEYS[] = {
    {KEY(name), .is_required = true, .is_valid = keel_package_name_is_valid,
     .rule = "use up to 64 of the letters A to Z, digits, '_' and inner '-'",
     .example = "night_raid"},
    {KEY(version), .is_required = true, .is_valid = keel_version_is_valid,
     .rule = "use one to four numbers with dots between, and perhaps a pre-release like -beta.1",
     .example = "1.2.0"},
    {KEY(title)},
    {KEY(extra_of)},
    {KEY(author)},
    {KEY(description)},
    {KEY(homepage)},
    {KEY(license)},
    {KEY(side), .is_valid = is_side, .rule = "leave it out, or use client or server",
     .example = "client"},
    {KEY(keel), .is_valid = is_range, .rule = "put one of < <= = != >= > before each version",
     .example = ">= 0.1 < 2"},
    {KEY(depends)},
};

enum { DEPENDS_KEY = KEEL_COUNT(KEYS) - 1 };

static char **member_of(KeelManifest *manifest, const Key *key)
{
    return (char **)(void *)((char *)manifest + key->offset);
}

typedef struct Reader {
    const KeelOutput *output;
    const char *location;
    const KeelIni *ini;
    const KeelIniLine *entries[KEEL_COUNT(KEYS)]; // the one that counts for each key
    size_t warning_count;
} Reader;

static size_t number_of(const Reader *reader, const KeelIniLine *line)
{
    return (size_t)(line - reader->ini->lines.items) + 1;
}

KEEL_PRINTF(3, 4)
static void warn(Reader *reader, const KeelIniLine *line, const char *format, ...)
{
    if (++reader->warning_count > WARNING_LIMIT) {
        return;
    }
    char words[KEEL_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    KeelError warning;
    keel_error_set(&warning, "%s:%zu: %s%s", reader->location, number_of(reader, line), words,
                   reader->warning_count == WARNING_LIMIT ? " (no more warnings are shown)" : "");
    reader->output->log(reader->output->context, KEEL_LOG_WARNING, NULL, warning.message,
                        strlen(warning.message));
}

static void note_entry(Reader *reader, const KeelIniLine *line)
{
    KeelNearest nearest = {.wanted = line->key};
    for (size_t i = 0; i < KEEL_COUNT(KEYS); i++) {
        if (strcmp(line->key, KEYS[i].name) != 0) {
            keel_nearest_offer(&nearest, KEYS[i].name);
            continue;
        }
        if (reader->entries[i]) {
            warn(reader, line, "'%s' replaces the one on line %zu", KEYS[i].name,
                 number_of(reader, reader->entries[i]));
        }
        reader->entries[i] = line;
        return;
    }
    warn(reader, line, "unknown key '%.100s'%s", line->name, keel_nearest_hint(&nearest));
}

// A heading above the first key, such as [mod], does no harm. Keys below a later one are not ours.
static void note_lines(Reader *reader)
{
    bool has_entries = false;
    for (size_t i = 0; i < reader->ini->lines.count; i++) {
        const KeelIniLine *line = &reader->ini->lines.items[i];
        if (line->kind == KEEL_INI_ENTRY) {
            has_entries = true;
            note_entry(reader, line);
        } else if (line->kind == KEEL_INI_UNREADABLE) {
            warn(reader, line, "this line is ignored; write `key = value`, or # before a comment");
        } else if (line->kind == KEEL_INI_SECTION && has_entries) {
            warn(reader, line, "a manifest has no sections, so all from [%.100s] on is ignored",
                 line->name);
            return;
        }
    }
}

static KeelStatus check_entry(const Reader *reader, const Key *key, const KeelIniLine *line,
                              KeelError *error)
{
    if (line && strlen(line->value) != line->value_size) {
        return keel_fail(error, KEEL_INVALID, "%s:%zu: '%s' has a NUL character in it",
                         reader->location, number_of(reader, line), key->name);
    }
    bool is_given = line && line->value_size > 0;
    if (!is_given && key->is_required) {
        return keel_fail(error, KEEL_INVALID, "%s gives no %s; add a line such as `%s = %s`",
                         reader->location, key->name, key->name, key->example);
    }
    if (is_given && key->is_valid && !key->is_valid(line->value)) {
        return keel_fail(error, KEEL_INVALID, "%s:%zu: '%.100s' is not a valid %s; %s, as in %s",
                         reader->location, number_of(reader, line), line->value,
                         key->is_valid == is_range ? "range of Keel's versions" : key->name,
                         key->rule, key->example);
    }
    return KEEL_OK;
}

static KeelStatus copy_texts(KeelMemory *memory, KeelManifest borrowed, KeelManifest *manifest,
                             KeelError *error)
{
    KeelManifest copy = {0};
    borrowed.title = borrowed.title ? borrowed.title : borrowed.name;
    for (size_t i = 0; i < KEEL_COUNT(KEYS); i++) {
        const char *text = *member_of(&borrowed, &KEYS[i]);
        char *copied = text ? keel_copy_text(memory, text) : NULL;
        if (text && !copied) {
            keel_manifest_free(&copy);
            return keel_fail_memory(error);
        }
        *member_of(&copy, &KEYS[i]) = copied;
    }
    for (char *letter = copy.side; letter && *letter; letter++) {
        *letter = keel_lower(*letter);
    }
    KeelStatus status = keel_dependencies_parse(memory, copy.depends ? copy.depends : "",
                                                &copy.dependencies, error);
    if (status != KEEL_OK) {
        keel_manifest_free(&copy);
        return status;
    }
    *manifest = copy;
    return KEEL_OK;
}

static KeelStatus read_keys(Reader *reader, KeelManifest *manifest, KeelError *error)
{
    note_lines(reader);
    KeelManifest borrowed = {0};
    for (size_t i = 0; i < KEEL_COUNT(KEYS); i++) {
        const KeelIniLine *line = reader->entries[i];
        KeelStatus status = check_entry(reader, &KEYS[i], line, error);
        if (status != KEEL_OK) {
            return status;
        }
        *member_of(&borrowed, &KEYS[i]) = line && line->value_size > 0 ? line->value : NULL;
    }
    KeelStatus status = copy_texts(reader->ini->memory, borrowed, manifest, error);
    if (status == KEEL_INVALID && error) {
        keel_error_set(error, "%s:%zu: %s", reader->location,
                       number_of(reader, reader->entries[DEPENDS_KEY]), error->message);
    }
    return status;
}

static KeelStatus parse_file(KeelMemory *memory, KeelFiles *files, const KeelFile *file,
                             KeelIni *ini, KeelError *error)
{
    KeelBuffer bytes = {.memory = memory};
    KeelStatus status = keel_files_read(files, file, KEEL_MANIFEST_LIMIT, &bytes, error);
    if (status == KEEL_OK) {
        status = keel_ini_parse(memory, keel_buffer_text(&bytes), bytes.size, ini, error);
        if (status != KEEL_OK && error) {
            keel_error_set(error, "%s: %s", keel_file_location(file), error->message);
        }
    }
    keel_buffer_free(&bytes);
    return status;
}

KeelStatus keel_manifest_read(const KeelPlatform *platform, KeelMemory *memory, KeelFiles *files,
                              KeelManifest *manifest, KeelError *error)
{
    const KeelFile *file = NULL;
    KeelStatus status = keel_files_find(files, KEEL_MANIFEST_FILE, &file, error);
    if (status == KEEL_NOT_FOUND && error) {
        keel_error_set(error, "not a package: %s", error->message);
    }
    if (status != KEEL_OK) {
        return status;
    }
    KeelIni ini = {0};
    status = parse_file(memory, files, file, &ini, error);
    if (status == KEEL_OK) {
        Reader reader = {&platform->output, keel_file_location(file), .ini = &ini};
        status = read_keys(&reader, manifest, error);
    }
    keel_ini_free(&ini);
    return status;
}

KeelStatus keel_manifest_make(KeelMemory *memory, const char *name, const char *version,
                              const char *title, KeelManifest *manifest)
{
    KeelManifest borrowed = {
        .name = (char *)name, .version = (char *)version, .title = (char *)title};
    return copy_texts(memory, borrowed, manifest, NULL);
}

KeelStatus keel_manifest_copy(KeelMemory *memory, const KeelManifest *original,
                              KeelManifest *manifest)
{
    return copy_texts(memory, *original, manifest, NULL);
}

KeelStatus keel_manifest_check_keel(const KeelManifest *manifest, KeelError *error)
{
    if (manifest->keel && !keel_range_has(manifest->keel, KEEL_VERSION)) {
        return keel_fail(error, KEEL_REFUSED,
                         "it needs Keel %.200s, and this is Keel " KEEL_VERSION, manifest->keel);
    }
    return KEEL_OK;
}

void keel_manifest_free(KeelManifest *manifest)
{
    for (size_t i = 0; i < KEEL_COUNT(KEYS); i++) {
        keel_free(*member_of(manifest, &KEYS[i]));
    }
    keel_dependencies_free(&manifest->dependencies);
    *manifest = (KeelManifest){0};
}
