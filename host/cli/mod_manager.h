// What the actions of `keel mods` share: a game that is read but never run, and its mods.
#pragma once

#include "bindings/mods/catalog.h"
#include "host/cli/command_line.h"

// Must not move once open.
typedef struct ModManager {
    Host *host;
    const CommandLine *line;
    KeelPlatform quiet; // logs nothing, for reading mods that the action is not about
    KeelFiles *game_files;
    KeelManifest game;
    char *user_folder; // NULL if the user has no home
    Catalog catalog;
} ModManager;

// The game is the line's first operand. Close it even after a failure.
KeelStatus manager_open(ModManager *manager, Host *host, const CommandLine *line, KeelError *error);
void manager_close(ModManager *manager);

// Fills the catalog afresh with what a run would make of the mods, if no script failed.
KeelStatus manager_search(ModManager *manager, const KeelPlatform *platform, KeelError *error);

// Searches quietly, and gives the mod of that name, which is good until the next search.
KeelStatus manager_find(ModManager *manager, const char *name, const Mod **mod, KeelError *error);

// Prints a line that is safe for a terminal.
void manager_say(const ModManager *manager, const char *format, ...) KEEL_PRINTF(2, 3);

// After a change to the named mod, searches again and says if it or a dependant will be skipped.
KeelStatus manager_say_effects(ModManager *manager, const char *name, KeelError *error);

// The actions that change the user's mods folder.
KeelStatus manager_install(ModManager *manager, const char *path, KeelError *error);
KeelStatus manager_remove(ModManager *manager, const char *name, KeelError *error);
