// Reading the layers: the two files and the overrides. What cannot be used is reported in the
// platform's log, and the layer below counts. Only a lack of memory makes these calls fail.
#pragma once

#include "core/settings/settings.h"

// Gives a new block its values. The first call reads the files.
KeelStatus keel_settings_load_block(KeelBlock *block, KeelError *error);

// Gives a block the edits that were made to its successor, and already announced.
void keel_settings_catch_up(KeelBlock *block);

// Reads the files again and applies what differs, as changes to announce. Unsaved changes stay,
// and so do the values of a file that can no longer be read. Each changed file is named in
// the log, and a file that only Keel has written to is not changed.
KeelStatus keel_settings_reload(KeelSettings *settings, KeelError *error);

// Warns of sections that look like a block's id, mistyped. Others may be those of absent mods.
void keel_settings_report_sections(const KeelSettings *settings);

// Whether the text has the shape of an override.
bool keel_settings_is_override(const char *text);

// Whether every override has found its block. `report` logs those that have not, at that level.
bool keel_settings_overrides_are_used(const KeelSettings *settings);
void keel_settings_report_overrides(const KeelSettings *settings, KeelLogLevel level);
