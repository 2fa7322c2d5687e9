// When and where changed settings are saved.
#pragma once

#include "core/settings/settings.h"

// Picks the file for later changes. KEEL_REFUSED for the project of a zipped game.
KeelStatus keel_settings_save_to(KeelSettings *settings, KeelLayer target, KeelError *error);

// Saves now. What fails stays unsaved, and is tried again later.
KeelStatus keel_settings_save(KeelSettings *settings, KeelError *error);

// For every frame: saves if it is time, and logs a failure unless it is the same as the last.
void keel_settings_update(KeelSettings *settings);
