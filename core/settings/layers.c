#include "core/settings/layers.h"

#include "core/base/log.h"
#include "core/base/text.h"
#include "core/settings/edits.h"
#include "core/settings/server_layer.h"
#include "core/settings/spelling.h"

enum { STRAY_LINE_LIMIT = 20 }; // warnings, in case the file is something else altogether

// What the layers say about one setting, while they are read.
typedef struct Reading {
    KeelLayers layers; // owned
    size_t line;       // the number of its last entry in the file at hand, or 0
} Reading;

static void warn(const KeelStore *store, size_t line, const char *message)
{
    keel_log(&store->platform->output, store->memory, KEEL_LOG_WARNING, NULL, "%s:%zu: %s",
             store->path, line, message);
}

static void report_stray_lines(const KeelStore *store)
{
    size_t count = 0;
    for (size_t i = 0; i < store->ini.lines.count && count < STRAY_LINE_LIMIT; i++) {
        const KeelIniLine *line = &store->ini.lines.items[i];
        if (line->kind == KEEL_INI_UNREADABLE) {
            warn(store, i + 1, "this line is ignored; write 'key = value', or ';' for a comment");
            count++;
        } else if (line->kind == KEEL_INI_ENTRY && *line->section == '\0') {
            warn(store, i + 1, "this line is ignored; put it below a [package:block] line");
            count++;
        }
    }
}

static KeelStatus read_files(KeelSettings *settings, KeelError *error)
{
    for (size_t layer = 0; layer < KEEL_FILE_LAYER_COUNT; layer++) {
        KeelStore *store = &settings->stores[layer];
        KeelError cause;
        KeelStatus status = keel_store_read(store, &cause);
        if (status == KEEL_NO_MEMORY) {
            return keel_fail_memory(error);
        }
        if (status == KEEL_OK && store->has_news) {
            report_stray_lines(store);
        } else if (status != KEEL_OK && status != store->last_status) {
            keel_log(&store->platform->output, store->memory, KEEL_LOG_WARNING, NULL,
                     "%s; these settings are ignored, and the file is left as it is",
                     cause.message);
        }
        store->last_status = status;
        store->has_news &= settings->are_files_read;
    }
    settings->are_files_read = true;
    return KEEL_OK;
}

// A key like no known one may belong to another version of the package, and goes without a word.
static void report_typo(const KeelBlock *block, const KeelStore *store, size_t number)
{
    KeelNearest nearest = {.wanted = store->ini.lines.items[number - 1].name};
    for (size_t i = 0; i < block->schema->field_count; i++) {
        keel_nearest_offer(&nearest, keel_field_name(block->items[i].field));
    }
    if (nearest.name) {
        KeelError note;
        keel_error_set(&note, "there is no setting '%s'%s", nearest.wanted,
                       keel_nearest_hint(&nearest));
        warn(store, number, note.message);
    }
}

static void find_lines(const KeelBlock *block, const KeelStore *store, Reading *readings)
{
    const KeelIniLine *line = keel_ini_section(&store->ini, block->section);
    for (; line; line = line->next_in_section) {
        if (line->kind != KEEL_INI_ENTRY) {
            continue;
        }
        size_t number = (size_t)(line - store->ini.lines.items) + 1;
        KeelSetting *setting = keel_map_get(&block->items_by_key, line->key, strlen(line->key));
        if (!setting) {
            report_typo(block, store, number);
            continue;
        }
        Reading *reading = &readings[keel_setting_index(setting)];
        if (reading->line != 0) {
            KeelError note;
            keel_error_set(&note, "%s is set again on line %zu, which counts", line->name, number);
            warn(store, reading->line, note.message);
        }
        reading->line = number;
    }
}

static KeelStatus read_text(const KeelSetting *setting, const char *text, size_t size,
                            KeelLayer layer, KeelLayers *layers, KeelError *error)
{
    const KeelBlock *block = setting->block;
    KeelValue value = {0};
    KeelError cause;
    KeelStatus status =
        keel_spelling_read(block->memory, setting->field, block->settings->options.schemas, text,
                           size, &value, &cause);
    if (status != KEEL_OK) {
        return keel_fail(error, status, "%s %s", keel_field_name(setting->field), cause.message);
    }
    keel_value_release(layers->values[layer]);
    keel_layers_put(layers, layer, value);
    return KEEL_OK;
}

// False when out of memory, here and below.
static bool read_entry(const KeelSetting *setting, KeelLayer layer, Reading *reading)
{
    const KeelStore *store = &setting->block->settings->stores[layer];
    const KeelStoreEdit *edit =
        keel_store_find_edit(store, (KeelStoreEdit){.section = setting->block->schema->name,
                                                    .key = setting->field->name});
    KeelStatus status = KEEL_OK;
    KeelError error;
    if (edit && edit->text.type == KEEL_STRING) {
        const KeelString *text = edit->text.string;
        status = read_text(setting, text->bytes, text->size, layer, &reading->layers, NULL);
    } else if (!edit && reading->line != 0) {
        const KeelIniLine *line = &store->ini.lines.items[reading->line - 1];
        status = read_text(setting, line->value, line->value_size, layer, &reading->layers, &error);
        if (status != KEEL_OK && status != KEEL_NO_MEMORY) {
            keel_error_set(&error, "%s (the line is ignored)", error.message);
            warn(store, reading->line, error.message);
        }
    }
    reading->line = 0;
    return status != KEEL_NO_MEMORY;
}

static bool read_file_layer(const KeelBlock *block, KeelLayer layer, Reading *readings)
{
    const KeelStore *store = &block->settings->stores[layer];
    find_lines(block, store, readings);
    for (size_t i = 0; i < block->schema->field_count; i++) {
        if (!read_entry(&block->items[i], layer, &readings[i])) {
            return false;
        }
    }
    return true;
}

// Whether a change took the override's place while the block had its earlier definition.
static bool has_lost_override(const KeelSetting *setting)
{
    const KeelSetting *before = keel_setting_counterpart(setting, setting->block->predecessor);
    return before && !before->layers.is_set[KEEL_LAYER_OVERRIDE];
}

// Sets `is_meant` if the override names this block.
static KeelStatus read_override(const KeelBlock *block, const char *text, Reading *readings,
                                bool *is_meant, KeelError *error)
{
    const KeelSettings *settings = block->settings;
    const char *sign = strchr(text, '=');
    char *id = keel_copy_bytes(settings->memory, text, sign ? (size_t)(sign - text) : 0);
    if (!id) {
        return KEEL_NO_MEMORY;
    }
    char *dot = strrchr(id, '.');
    KeelBlock *named = NULL;
    KeelStatus status = KEEL_NOT_FOUND;
    if (sign && dot) {
        *dot = '\0';
        status = keel_settings_find(settings, settings->options.game, id, &named, NULL);
    }
    *is_meant = status == KEEL_OK && named == block;
    KeelSetting *setting = NULL;
    if (*is_meant) {
        status = keel_block_find(block, dot + 1, &setting, error);
    }
    if (setting && !has_lost_override(setting)) {
        KeelLayers *layers = &readings[keel_setting_index(setting)].layers;
        status = read_text(setting, sign + 1, strlen(sign + 1), KEEL_LAYER_OVERRIDE, layers, error);
    }
    keel_free(id);
    return status;
}

static bool read_overrides(const KeelBlock *block, Reading *readings)
{
    KeelSettings *settings = block->settings;
    for (size_t i = 0; i < settings->options.override_count; i++) {
        const char *text = settings->options.overrides[i];
        bool is_meant = false;
        KeelError error;
        KeelStatus status = read_override(block, text, readings, &is_meant, &error);
        if (status == KEEL_NO_MEMORY) {
            return false;
        }
        if (is_meant && status != KEEL_OK) {
            // One that suited an earlier definition is no mistake on the command line.
            bool is_bad = !settings->is_override_used[i];
            keel_log(&settings->options.platform->output, settings->memory,
                     is_bad ? KEEL_LOG_ERROR : KEEL_LOG_WARNING, NULL, "--set %s: %s", text,
                     error.message);
            settings->has_bad_override |= is_bad;
        }
        settings->is_override_used[i] |= is_meant;
    }
    return true;
}

// Overrides are read for a new block only, since a later change takes their place.
static KeelStatus read_layers(KeelBlock *block, bool is_new, KeelError *error)
{
    size_t count = block->schema->field_count;
    Reading *readings = keel_allocate(block->memory, count * sizeof *readings);
    if (!readings) {
        return keel_fail_memory(error);
    }
    bool is_read = read_file_layer(block, KEEL_LAYER_PROJECT, readings) &&
                   read_file_layer(block, KEEL_LAYER_USER, readings) &&
                   (!is_new || read_overrides(block, readings));
    KeelStatus status = is_read ? KEEL_OK : keel_fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        KeelSetting *setting = &block->items[i];
        if (status == KEEL_OK && !keel_setting_read_server_layer(setting, &readings[i].layers)) {
            status = keel_fail_memory(error);
        }
        KeelLayers layers = readings[i].layers;
        const KeelSetting *newer = keel_setting_counterpart(setting, block->successor);
        if (setting->layers.is_set[KEEL_LAYER_OVERRIDE] && !(newer && newer->is_edited)) {
            keel_layers_put(&layers, KEEL_LAYER_OVERRIDE,
                            setting->layers.values[KEEL_LAYER_OVERRIDE]);
        }
        status = status == KEEL_OK ? keel_setting_adopt(setting, layers, error) : status;
        keel_layers_release(readings[i].layers);
    }
    keel_free(readings);
    return status;
}

KeelStatus keel_settings_load_block(KeelBlock *block, KeelError *error)
{
    KeelSettings *settings = block->settings;
    KeelStatus status = settings->are_files_read ? KEEL_OK : read_files(settings, error);
    return status == KEEL_OK ? read_layers(block, true, error) : status;
}

void keel_settings_catch_up(KeelBlock *block)
{
    bool is_edited = false;
    for (size_t i = 0; i < block->successor->schema->field_count; i++) {
        is_edited |= block->successor->items[i].is_edited;
    }
    if (is_edited) {
        KeelList *written = block->written;
        block->written = NULL; // so that nothing is announced
        (void)read_layers(block, false, NULL);
        block->written = written;
    }
}

static KeelStatus apply_news(KeelSettings *settings, KeelError *error)
{
    for (KeelBlock *block = NULL; (block = keel_settings_next(settings, block));) {
        KeelStatus status = read_layers(block, false, error);
        if (status != KEEL_OK) {
            return status;
        }
    }
    keel_settings_report_sections(settings);
    for (size_t layer = 0; layer < KEEL_FILE_LAYER_COUNT; layer++) {
        KeelStore *store = &settings->stores[layer];
        if (store->has_news) {
            keel_log(&store->platform->output, store->memory, KEEL_LOG_INFO, NULL, "reloaded %s",
                     store->path);
        }
        store->has_news = false;
    }
    return KEEL_OK;
}

KeelStatus keel_settings_reload(KeelSettings *settings, KeelError *error)
{
    KeelStatus status = settings->are_files_read ? read_files(settings, error) : KEEL_OK;
    bool has_news =
        settings->stores[KEEL_LAYER_PROJECT].has_news || settings->stores[KEEL_LAYER_USER].has_news;
    return status == KEEL_OK && has_news ? apply_news(settings, error) : status;
}

// An absent mod may have a block named like a present one's, so another package is no typo.
static const char *suggest_section(const KeelSettings *settings, const KeelIniLine *line,
                                   KeelNearest *nearest)
{
    *nearest = (KeelNearest){.wanted = line->key};
    size_t package_size = strcspn(line->key, ":");
    for (KeelBlock *block = NULL; (block = keel_settings_next(settings, block));) {
        const char *name = block->section + strcspn(block->section, ":") + 1;
        if (strcmp(line->key, name) == 0) {
            nearest->name = keel_block_id(block);
            break;
        }
        if (line->key[package_size] == '\0' ||
            strncmp(line->key, block->section, package_size + 1) == 0) {
            keel_nearest_offer(nearest, keel_block_id(block));
        }
    }
    return keel_nearest_hint(nearest);
}

void keel_settings_report_sections(const KeelSettings *settings)
{
    for (size_t layer = 0; layer < KEEL_FILE_LAYER_COUNT; layer++) {
        const KeelStore *store = &settings->stores[layer];
        for (size_t i = 0; i < store->ini.lines.count; i++) {
            const KeelIniLine *line = &store->ini.lines.items[i];
            if (line->kind != KEEL_INI_SECTION ||
                keel_map_get(&settings->blocks_by_section, line->key, strlen(line->key))) {
                continue;
            }
            KeelNearest nearest;
            const char *hint = suggest_section(settings, line, &nearest);
            if (*hint) {
                KeelError note;
                keel_error_set(&note, "there is no block of settings '%s'%s", line->name, hint);
                warn(store, i + 1, note.message);
            }
        }
    }
}

bool keel_settings_is_override(const char *text)
{
    size_t name_size = strcspn(text, "=");
    return text[name_size] == '=' && memchr(text, '.', name_size);
}

bool keel_settings_overrides_are_used(const KeelSettings *settings)
{
    for (size_t i = 0; i < settings->options.override_count; i++) {
        if (!settings->is_override_used[i]) {
            return false;
        }
    }
    return true;
}

void keel_settings_report_overrides(const KeelSettings *settings, KeelLogLevel level)
{
    for (size_t i = 0; i < settings->options.override_count; i++) {
        const char *text = settings->options.overrides[i];
        if (settings->is_override_used[i]) {
            continue;
        }
        KeelError error = {"write it as PACKAGE:BLOCK.KEY=VALUE"};
        KeelSetting *setting = NULL;
        if (strchr(text, '=')) {
            (void)keel_settings_find_setting(settings, text, strcspn(text, "="), &setting, &error);
        }
        keel_log(&settings->options.platform->output, settings->memory, level, NULL, "--set %s: %s",
                 text, error.message);
    }
}
