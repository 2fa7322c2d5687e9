#include "core/settings/settings.h"

#include "core/base/text.h"
#include "core/settings/edits.h"
#include "core/settings/layers.h"

#include <math.h>

static const char PROJECT_FILE[] = "config/settings.ini";

static bool place_store(KeelStore *store, const char *folder, const char *name)
{
    KeelBuffer path = {.memory = store->memory};
    keel_buffer_format(&path, "%s%s%s", folder, keel_text_ends_with(folder, "/") ? "" : "/", name);
    store->path = path.bytes;
    return !path.failed;
}

// A folder is read through the platform, since the file may be newer than the package's index.
static bool place_project_store(KeelStore *store, const KeelSettingsOptions *options)
{
    const KeelFile *file = NULL;
    KeelStatus status = KEEL_NOT_FOUND;
    if (options->game_files) {
        status = keel_files_find(options->game_files, PROJECT_FILE, &file, NULL);
    }
    if (status == KEEL_NO_MEMORY) {
        return false;
    }
    if (status != KEEL_OK) {
        return options->is_zipped || place_store(store, options->game_path, PROJECT_FILE);
    }
    store->archive = options->is_zipped ? options->game_files : NULL;
    store->archived = file;
    return place_store(store, options->game_path, keel_file_path(file));
}

KeelStatus keel_settings_new(KeelMemory *memory, KeelSettingsOptions options,
                             KeelSettings **settings)
{
    KeelSettings *made = keel_allocate(memory, sizeof *made);
    if (!made) {
        return KEEL_NO_MEMORY;
    }
    made->memory = memory;
    made->options = options;
    made->target = KEEL_LAYER_USER;
    made->save_at = INFINITY;
    made->is_override_used = keel_allocate(memory, options.override_count * sizeof(bool));
    KeelStore *project = &made->stores[KEEL_LAYER_PROJECT];
    KeelStore *user = &made->stores[KEEL_LAYER_USER];
    *project = *user = (KeelStore){.platform = options.platform, .memory = memory};
    if (!made->is_override_used || !place_project_store(project, &options) ||
        (options.user_folder && !place_store(user, options.user_folder, KEEL_USER_SETTINGS_FILE))) {
        keel_settings_free(made);
        return KEEL_NO_MEMORY;
    }
    *settings = made;
    return KEEL_OK;
}

void keel_settings_free(KeelSettings *settings)
{
    if (!settings) {
        return;
    }
    while (settings->blocks.first) {
        keel_settings_remove(keel_settings_next(settings, NULL));
    }
    for (size_t i = settings->announced_count; i < settings->changes.count; i++) {
        keel_setting_change_release(settings->changes.items[i]);
    }
    for (size_t layer = 0; layer < KEEL_FILE_LAYER_COUNT; layer++) {
        keel_store_free(&settings->stores[layer]);
    }
    keel_array_free(&settings->changes);
    keel_array_free(&settings->history);
    keel_map_free(&settings->blocks_by_section);
    keel_value_release(settings->server_texts);
    keel_free(settings->is_override_used);
    keel_free(settings);
}

static void take_place(KeelBlock *block, KeelBlock *old)
{
    KeelSettings *settings = old->settings;
    size_t size = strlen(block->section);
    keel_map_remove(&settings->blocks_by_section, old->section, size);
    // The removal has left room.
    (void)keel_map_put(settings->memory, &settings->blocks_by_section, block->section, size, block);
    keel_list_replace(&old->link, &block->link);
}

static KeelStatus add_block(KeelSettings *settings, KeelBlock *block, KeelError *error)
{
    size_t size = strlen(block->section);
    KeelBlock *twin = keel_map_get(&settings->blocks_by_section, block->section, size);
    block->settings = settings;
    if (twin && twin->is_replaceable && !twin->predecessor) {
        twin->successor = block;
        block->predecessor = twin;
        take_place(block, twin);
        return KEEL_OK;
    }
    if (twin) {
        return keel_fail(error, KEEL_INVALID,
                         "the settings '%s' are already defined; settings.get gives them",
                         keel_block_id(twin));
    }
    if (!keel_map_put(settings->memory, &settings->blocks_by_section, block->section, size,
                      block)) {
        return keel_fail_memory(error);
    }
    keel_list_append(&settings->blocks, &block->link);
    return KEEL_OK;
}

static KeelStatus check_storable(const KeelSchema *schema, KeelError *error)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        const KeelField *field = &schema->fields[i];
        if (field->type == KEEL_FIELD_ACTOR || field->type == KEEL_FIELD_PLAYER) {
            return keel_fail(error, KEEL_INVALID,
                             "the setting '%s' outlasts the world, and cannot be of the type '%s'; "
                             "store a name or an id",
                             keel_field_name(field), keel_field_type_name(field->type));
        }
    }
    return KEEL_OK;
}

KeelStatus keel_settings_define(KeelSettings *settings, KeelMemory *memory,
                                KeelBlockDefinition definition, KeelBlock **block, KeelError *error)
{
    KeelBlock *made = NULL;
    KeelStatus status = check_storable(definition.schema, error);
    if (status == KEEL_OK) {
        status = keel_block_new(memory, definition, &made, error);
    }
    if (status != KEEL_OK) {
        return status;
    }
    status = add_block(settings, made, error);
    if (status != KEEL_OK) {
        keel_block_free(made);
        return status;
    }
    status = keel_settings_load_block(made, error);
    if (status != KEEL_OK) {
        keel_settings_remove(made);
        return status;
    }
    made->written = &settings->written;
    settings->revision++;
    *block = made;
    return KEEL_OK;
}

void keel_settings_remove(KeelBlock *block)
{
    block->settings->revision++;
    keel_settings_forget_history(block);
    if (block->successor) {
        keel_block_queue_differences(block->successor, block);
        block->successor->predecessor = NULL;
    } else if (block->predecessor) {
        take_place(block->predecessor, block);
        keel_settings_catch_up(block->predecessor);
        block->predecessor->successor = NULL;
    } else {
        keel_map_remove(&block->settings->blocks_by_section, block->section,
                        strlen(block->section));
        keel_list_remove(&block->link);
    }
    keel_block_free(block);
}

KeelBlock *keel_settings_next(const KeelSettings *settings, const KeelBlock *block)
{
    KeelLink *link = block ? block->link.next : settings->blocks.first;
    return link ? KEEL_CONTAINER(link, KeelBlock, link) : NULL;
}

// A name is compared with names alone, so that one with a wrong or missing package is found too.
const char *keel_settings_suggest(const KeelSettings *settings, const char *id,
                                  KeelNearest *nearest)
{
    const char *colon = strchr(id, ':');
    *nearest = (KeelNearest){.wanted = colon ? colon + 1 : id};
    const char *nearest_id = NULL;
    for (KeelBlock *block = NULL; (block = keel_settings_next(settings, block));) {
        keel_nearest_offer(nearest, keel_block_name(block));
        if (nearest->name == keel_block_name(block)) {
            nearest_id = keel_block_id(block);
        }
    }
    nearest->name = nearest_id;
    return keel_nearest_hint(nearest);
}

KeelStatus keel_settings_find(const KeelSettings *settings, const char *package, const char *id,
                              KeelBlock **block, KeelError *error)
{
    KeelBuffer section = {.memory = settings->memory};
    if (!strchr(id, ':')) {
        keel_ini_fold(&section, package);
        keel_buffer_append_byte(&section, ':');
    }
    keel_ini_fold(&section, id);
    bool failed = section.failed;
    *block = keel_map_get(&settings->blocks_by_section, keel_buffer_text(&section), section.size);
    keel_buffer_free(&section);
    if (failed) {
        return keel_fail_memory(error);
    }
    KeelNearest nearest;
    return *block ? KEEL_OK
                  : keel_fail(error, KEEL_NOT_FOUND, "there is no block of settings '%s'%s", id,
                              keel_settings_suggest(settings, id, &nearest));
}

// For a name without a block: looks for the key in every block.
static KeelStatus suggest_setting(const KeelSettings *settings, const char *key, KeelError *error)
{
    KeelNearest nearest = {.wanted = key};
    const KeelBlock *nearest_block = NULL;
    for (KeelBlock *block = NULL; (block = keel_settings_next(settings, block));) {
        for (size_t i = 0; i < block->schema->field_count; i++) {
            const char *before = nearest.name;
            keel_nearest_offer(&nearest, keel_field_name(block->items[i].field));
            nearest_block = nearest.name == before ? nearest_block : block;
        }
    }
    if (nearest_block) {
        return keel_fail(error, KEEL_NOT_FOUND, "there is no setting '%s'; did you mean '%s.%s'?",
                         key, keel_block_id(nearest_block), nearest.name);
    }
    return keel_fail(error, KEEL_NOT_FOUND,
                     "there is no setting '%s'; name one as PACKAGE:BLOCK.KEY", key);
}

KeelStatus keel_settings_find_setting(const KeelSettings *settings, const char *name, size_t size,
                                      KeelSetting **setting, KeelError *error)
{
    char *id = keel_copy_bytes(settings->memory, name, size);
    if (!id) {
        return keel_fail_memory(error);
    }
    char *dot = strrchr(id, '.');
    KeelStatus status = KEEL_NOT_FOUND;
    if (dot) {
        *dot = '\0';
        KeelBlock *block = NULL;
        status = keel_settings_find(settings, settings->options.game, id, &block, error);
        status = status == KEEL_OK ? keel_block_find(block, dot + 1, setting, error) : status;
    } else {
        status = suggest_setting(settings, id, error);
    }
    keel_free(id);
    return status;
}
