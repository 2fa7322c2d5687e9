#include "bindings/settings/shared_settings.h"

#include "bindings/runtime/callbacks.h"
#include "bindings/values/convert.h"
#include "bindings/vm/arguments.h"
#include "core/base/tags.h"
#include "core/settings/edits.h"
#include "core/settings/layers.h"
#include "core/settings/saving.h"

enum { WRONG_COMMAND_LINE = 2 };

static KeelStatus open_settings(Runtime *runtime, SettingsState *state)
{
    if (state->settings) {
        return KEEL_OK;
    }
    const Package *game = runtime->game;
    const char *folder = keel_files_folder(game->files);
    KeelSettingsOptions options = {
        .platform = runtime->platform,
        .schemas = &runtime->schemas,
        .game = game->manifest.name,
        .game_files = game->files,
        .game_path = folder ? folder : game->path,
        .is_zipped = !folder,
        .user_folder = runtime->user_folder,
        .overrides = runtime->options.setting_overrides.items,
        .override_count = runtime->options.setting_overrides.count,
    };
    return keel_settings_new(runtime->memory, options, &state->settings);
}

KeelSettings *settings_of(lua_State *L)
{
    Runtime *runtime = runtime_of(L);
    SettingsState *state = runtime_state(runtime, &settings_module);
    if (!runtime->game) {
        raise_error(L, "there are no settings without a game");
    }
    check_status(L, open_settings(runtime, state));
    return state->settings;
}

KeelSettings *settings_open(Runtime *runtime)
{
    SettingsState *state = runtime_state(runtime, &settings_module);
    return runtime->game && open_settings(runtime, state) == KEEL_OK ? state->settings : NULL;
}

KeelBlock *check_block(lua_State *L, int argument)
{
    const char *id = check_text(L, argument);
    KeelBlock *block = NULL;
    KeelError error;
    if (keel_settings_find(settings_of(L), vm_of(L)->name, id, &block, &error) != KEEL_OK) {
        raise_argument(L, argument, "%s", error.message);
    }
    return block;
}

static int push_change(lua_State *L, void *context)
{
    const KeelSettingChange *change = context;
    lua_createtable(L, 0, 4);
    push_value(L, change->id);
    lua_setfield(L, -2, "id");
    push_value(L, change->key);
    lua_setfield(L, -2, "key");
    push_value(L, change->value);
    lua_setfield(L, -2, "value");
    push_value(L, change->old);
    lua_setfield(L, -2, "old");
    return 1;
}

static KeelStatus announce_changes(Runtime *runtime, KeelSettings *settings)
{
    KeelStatus status = KEEL_OK;
    const KeelSettingChange *outer = settings->cause;
    KeelSettingChange change;
    while (status == KEEL_OK && keel_settings_next_change(settings, &change)) {
        settings->cause = &change;
        status = messages_send(runtime, KEEL_TAG_SETTINGS_CHANGED, push_change, &change);
        settings->cause = outer;
        keel_setting_change_release(change);
    }
    return status;
}

void finish_settings_change(lua_State *L, KeelStatus status, const KeelError *error)
{
    check_dispatch(L, announce_changes(runtime_of(L), settings_of(L)));
    check_result(L, status, error);
}

// For writes that no view has seen through, such as one that an error cut short.
static void commit_leftovers(const Runtime *runtime, KeelSettings *settings)
{
    KeelError error;
    if (keel_settings_commit(settings, &error) != KEEL_OK) {
        runtime_log(runtime, KEEL_LOG_ERROR, "%s", error.message);
    }
}

// Whether there is anything to look after. An override needs checking even if no script asks.
static bool is_in_use(Runtime *runtime, SettingsState *state)
{
    if (runtime->game && runtime->options.setting_overrides.count > 0) {
        (void)open_settings(runtime, state);
    }
    return state->settings && runtime->game;
}

void settings_step(Runtime *runtime, void *state)
{
    SettingsState *shared = state;
    if (!is_in_use(runtime, shared)) {
        return;
    }
    commit_leftovers(runtime, shared->settings);
    (void)announce_changes(runtime, shared->settings);
    keel_settings_update(shared->settings);

    // Only a warning yet, as a script may still define the block.
    if (!shared->has_checked_names) {
        shared->has_checked_names = true;
        keel_settings_report_sections(shared->settings);
        keel_settings_report_overrides(shared->settings, KEEL_LOG_WARNING);
    }
    if (shared->settings->has_bad_override) {
        runtime_quit(runtime, WRONG_COMMAND_LINE);
    }
}

void settings_refresh(Runtime *runtime, void *state)
{
    SettingsState *shared = state;
    if (!is_in_use(runtime, shared)) {
        return;
    }
    commit_leftovers(runtime, shared->settings);
    KeelError error;
    if (keel_settings_reload(shared->settings, &error) != KEEL_OK) {
        runtime_log(runtime, KEEL_LOG_ERROR, "cannot reload the settings: %s", error.message);
    }
    (void)announce_changes(runtime, shared->settings);
}

static void check_names_at_end(Runtime *runtime, const SettingsState *state)
{
    const KeelSettings *settings = state->settings;
    if (!state->has_checked_names) {
        keel_settings_report_sections(settings);
        keel_settings_report_overrides(settings, KEEL_LOG_ERROR);
    }
    bool is_wrong = settings->has_bad_override || !keel_settings_overrides_are_used(settings);
    if (is_wrong && runtime->quit_status == 0) {
        runtime->quit_status = WRONG_COMMAND_LINE;
    }
}

void settings_end(Runtime *runtime, void *state)
{
    SettingsState *shared = state;
    if (!is_in_use(runtime, shared)) {
        return;
    }
    commit_leftovers(runtime, shared->settings);
    KeelError error;
    if (keel_settings_save(shared->settings, &error) != KEEL_OK) {
        runtime_log(runtime, KEEL_LOG_ERROR, "cannot save the settings: %s", error.message);
        runtime->game_failed |= shared->must_save;
    }
    if (!runtime->game_failed) {
        check_names_at_end(runtime, shared);
    }
}

void settings_destroy(Runtime *runtime, void *state)
{
    (void)runtime;
    SettingsState *shared = state;
    for (size_t i = 0; i < shared->orphans.count; i++) {
        keel_value_release(shared->orphans.items[i]);
    }
    keel_array_free(&shared->orphans);
    keel_free(shared->wanted_page);
    keel_free(shared->wanted_block);
    keel_settings_free(shared->settings);
}
