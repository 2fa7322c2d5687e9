// The settings of one game: its blocks, and the files and overrides that give them values.
// layers.h reads them, edits.h changes them, saving.h saves them and pages.h arranges them.
#pragma once

#include "core/base/text.h"
#include "core/settings/block.h"
#include "core/settings/store.h"
#include "core/value/schemas.h"

#define KEEL_USER_SETTINGS_FILE "settings.ini"

// All is borrowed for the life of the settings.
typedef struct KeelSettingsOptions {
    const KeelPlatform *platform; // warnings go to its log
    const KeelSchemas *schemas;   // for settings that hold structs

    const char *game;      // its package's name, which an override may leave out
    KeelFiles *game_files; // may be NULL for a folder
    const char *game_path; // its folder or zip
    bool is_zipped;
    const char *user_folder; // NULL keeps the user's changes in memory

    const char *const *overrides; // each "PACKAGE:BLOCK.KEY=VALUE"
    size_t override_count;
} KeelSettingsOptions;

// The values are owned, and never written to.
typedef struct KeelSettingChange {
    KeelValue id;
    KeelValue key;
    KeelValue value;
    KeelValue old;
    uint64_t step; // of undo; 0 if it cannot be undone
} KeelSettingChange;

// What one change replaced.
typedef struct KeelUndo {
    uint64_t step; // shared by those that are undone together
    KeelSetting *setting;
    KeelLayers layers; // owned
    KeelLayer target;  // the lowest layer that it touched
} KeelUndo;

typedef struct KeelSettings {
    KeelMemory *memory;
    KeelSettingsOptions options;

    KeelList blocks;
    KeelMap blocks_by_section;
    uint64_t revision; // grows whenever a value is edited, or a block comes or goes

    KeelStore stores[KEEL_FILE_LAYER_COUNT];
    bool are_files_read;
    KeelLayer target;       // where changes go
    double save_at;         // by the platform's clock; infinite while nothing waits
    double retry_delay;     // 0 unless the last save failed
    KeelError save_failure; // the last one that was reported

    bool *is_override_used;
    bool has_bad_override;
    KeelValue server_texts; // see server_layer.h; a table by "PACKAGE:BLOCK.KEY", or nil

    KeelList written;                      // settings whose writes are not yet committed
    KEEL_ARRAY(KeelSettingChange) changes; // oldest first
    size_t announced_count;       // those at the start of `changes`, which have been handed out
    KEEL_ARRAY(KeelUndo) history; // oldest first
    uint64_t last_step;

    // The caller sets this while it announces a change, so that what listeners do in answer is
    // undone with it. Otherwise a listener that corrects a value would defeat every undo.
    const KeelSettingChange *cause;
} KeelSettings;

// Reads no file: the first definition does.
KeelStatus keel_settings_new(KeelMemory *memory, KeelSettingsOptions options,
                             KeelSettings **settings);

// Frees the blocks too, and saves nothing. Harmless on NULL.
void keel_settings_free(KeelSettings *settings);

// Adds a block, charged to `memory`, with the values that its layers give. Announces no change.
//
// It takes the place of a replaceable block of its id, and then one of the two must be removed.
// Removing the predecessor queues the values that differ as changes. Removing the successor brings
// the predecessor back, with the edits that were made meanwhile.
KeelStatus keel_settings_define(KeelSettings *settings, KeelMemory *memory,
                                KeelBlockDefinition definition, KeelBlock **block,
                                KeelError *error);

// Frees the block. Its changes are still announced and saved, but can no longer be undone.
void keel_settings_remove(KeelBlock *block);

// Walks the blocks in the order of their definition: NULL gives the first, and follows the last.
KeelBlock *keel_settings_next(const KeelSettings *settings, const KeelBlock *block);

// Finds "package:name", or a bare name of `package`, in any letter case. KEEL_NOT_FOUND suggests
// the nearest id.
KeelStatus keel_settings_find(const KeelSettings *settings, const char *package, const char *id,
                              KeelBlock **block, KeelError *error);

// The same for `size` bytes of "PACKAGE:BLOCK.KEY", where the package may be left out for the game.
KeelStatus keel_settings_find_setting(const KeelSettings *settings, const char *name, size_t size,
                                      KeelSetting **setting, KeelError *error);

// Words to end a message with, which name the block nearest to `id`. They live in `nearest`.
const char *keel_settings_suggest(const KeelSettings *settings, const char *id,
                                  KeelNearest *nearest);
