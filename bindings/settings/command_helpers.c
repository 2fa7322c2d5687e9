#include "bindings/settings/command_helpers.h"

#include "bindings/settings/page_tables.h"
#include "bindings/settings/shared_settings.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/scratch.h"
#include "core/settings/edits.h"
#include "core/settings/spelling.h"

static int push_outcome(lua_State *L, KeelStatus status, const KeelError *error)
{
    if (status != KEEL_OK) {
        return push_failure(L, error->message);
    }
    lua_pushboolean(L, true);
    return 1;
}

// From two arguments, an id and a key.
static KeelSetting *check_setting(lua_State *L)
{
    KeelSetting *setting = NULL;
    KeelError error;
    check_result(L, keel_block_find(check_block(L, 1), check_text(L, 2), &setting, &error), &error);
    return setting;
}

// list(page_or_block?) prints.
static int command_list(lua_State *L)
{
    const char *name = lua_isnoneornil(L, 1) ? NULL : check_text(L, 1);
    KeelError error;
    return push_outcome(L, print_pages(L, settings_of(L)->options.game, name, &error), &error);
}

// find(name) gives a block's id, and a key unless it names the whole block.
static int command_find(lua_State *L)
{
    const char *name = check_text(L, 1);
    const KeelSettings *settings = settings_of(L);
    KeelSetting *setting = NULL;
    KeelError error;
    if (keel_settings_find_setting(settings, name, strlen(name), &setting, &error) == KEEL_OK) {
        lua_pushstring(L, keel_block_id(setting->block));
        lua_pushstring(L, keel_field_name(setting->field));
        return 2;
    }
    KeelBlock *block = NULL;
    bool is_like_an_id = strchr(name, ':') && !strchr(name, '.');
    if (keel_settings_find(settings, settings->options.game, name, &block,
                           is_like_an_id ? &error : NULL) != KEEL_OK) {
        return push_failure(L, error.message);
    }
    lua_pushstring(L, keel_block_id(block));
    return 1;
}

// spell(id, key) gives the value as text.
static int command_spell(lua_State *L)
{
    const KeelSetting *setting = check_setting(L);
    KeelBuffer *text = push_scratch(L);
    KeelError error;
    check_result(L, keel_spelling_write(text, keel_setting_value(setting), &error), &error);
    push_buffer_text(L, text);
    return 1;
}

// assign(id, key, text, step?), where changes with the same step are undone together.
static int command_assign(lua_State *L)
{
    const char *text = check_text(L, 3);
    KeelSettingChange shared = {.step = (uint64_t)luaL_optinteger(L, 4, 0)};
    KeelSetting *setting = check_setting(L);
    KeelSettings *settings = settings_of(L);
    const KeelSettingChange *outer = settings->cause;
    settings->cause = shared.step != 0 ? &shared : outer;
    KeelError error;
    KeelStatus status = keel_setting_assign(setting, text, &error);
    settings->cause = outer;
    finish_settings_change(L, KEEL_OK, NULL);
    return push_outcome(L, status, &error);
}

// require_saving() makes the run fail if its changes cannot be saved when it ends.
static int command_require_saving(lua_State *L)
{
    SettingsState *state = runtime_state(runtime_of(L), &settings_module);
    state->must_save = true;
    return 0;
}

void push_settings_command_helpers(lua_State *L)
{
    static const luaL_Reg FUNCTIONS[] = {
        {"list", command_list},
        {"find", command_find},
        {"spell", command_spell},
        {"assign", command_assign},
        {"require_saving", command_require_saving},
        {NULL, NULL},
    };
    luaL_newlib(L, FUNCTIONS);
}
