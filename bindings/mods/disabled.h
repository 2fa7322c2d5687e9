// The mods that the player has turned off: mods.ini in the user folder, with lines such as
// `night_raid = off`.
#pragma once

#include "core/base/ini.h"
#include "core/base/platform.h"

// Zeroed disables nothing.
typedef struct DisabledMods {
    char *path; // NULL if there is no user folder
    KeelIni ini;
} DisabledMods;

// With no such file, or a NULL `user_folder`, nothing is disabled. A line that makes no sense is
// ignored, with a warning in the platform's log. Free the list even after a failure.
KeelStatus disabled_mods_read(DisabledMods *list, const KeelPlatform *platform, KeelMemory *memory,
                              const char *user_folder, KeelError *error);

// Letter case does not count.
bool disabled_mods_has(const DisabledMods *list, const char *name);

// Changes the mod's line and no other, and saves the file. There must be a user folder.
KeelStatus disabled_mods_set(DisabledMods *list, const KeelPlatform *platform, const char *name,
                             bool is_disabled, KeelError *error);

void disabled_mods_free(DisabledMods *list);
