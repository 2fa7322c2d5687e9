// Changing settings, and taking changes back. A change goes to its file's layer and clears those
// above it, so that the value is the same after a restart. One that alters the value is queued for
// the caller to announce, and can be undone.
//
// Memory can run out between two settings of one call. Each is then changed wholly or not at all.
#pragma once

#include "core/settings/settings.h"

enum {
    KEEL_SETTING_TEXT_LIMIT = 1 << 20, // bytes of one value, as it is saved
    KEEL_UNDO_LIMIT = 100,             // steps
};

// Turns the writes to the blocks' structs into changes. A write that fails here is taken back.
KeelStatus keel_settings_commit(KeelSettings *settings, KeelError *error);

// Sets a value from text that a person typed, and saves it even if it is the present one.
KeelStatus keel_setting_assign(KeelSetting *setting, const char *text, KeelError *error);

// Goes back to the declared default, as one step: one setting, or with NULL the whole block.
KeelStatus keel_block_reset(KeelBlock *block, KeelSetting *only, KeelError *error);

// Takes back the latest step, or the latest in the blocks of `package` if that is not NULL.
// KEEL_NOT_FOUND if there is none.
KeelStatus keel_settings_undo(KeelSettings *settings, const char *package, KeelError *error);

void keel_settings_forget_history(const KeelBlock *block);

// Gives a setting the layers that were read for it, which are borrowed. There is nothing to save
// or to undo.
KeelStatus keel_setting_adopt(KeelSetting *setting, KeelLayers layers, KeelError *error);

// Queues a change for each value that the new definition, and no edit since, has made differ from
// the old one's. Without memory they go unannounced.
void keel_block_queue_differences(const KeelBlock *block, const KeelBlock *old);

// Hands over the oldest change that has not been announced. False if there is none.
bool keel_settings_next_change(KeelSettings *settings, KeelSettingChange *change);
void keel_setting_change_release(KeelSettingChange change);
