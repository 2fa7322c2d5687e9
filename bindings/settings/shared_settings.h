// The settings that all packages of a runtime share, and their part in a run.
#pragma once

#include "bindings/runtime/package.h"
#include "core/settings/settings.h"

extern const Module settings_module;

typedef struct SettingsState {
    KeelSettings *settings;        // NULL until they are needed
    KEEL_ARRAY(KeelValue) orphans; // the structs of blocks that have gone, and may come back
    char *wanted_page;             // by a settings.show that the screen has yet to see; or NULL
    char *wanted_block;            // likewise; either is empty if none was named
    bool has_checked_names;
    bool must_save; // saving is the point of this run, which otherwise fails
} SettingsState;

// Makes them on first use.
KeelSettings *settings_of(lua_State *L);

// The same without raising: NULL without a game, or without memory.
KeelSettings *settings_open(Runtime *runtime);

// A block by its id, where a bare name is the caller's own.
KeelBlock *check_block(lua_State *L, int argument);

// Announces the changes so far, which runs scripts, and then raises unless `status` is KEEL_OK.
void finish_settings_change(lua_State *L, KeelStatus status, const KeelError *error);

// The module's hooks.
void settings_step(Runtime *runtime, void *state);
void settings_refresh(Runtime *runtime, void *state);
void settings_end(Runtime *runtime, void *state);
void settings_destroy(Runtime *runtime, void *state);
