/// Declared values that people change: checked, announced, saved, and arranged on pages.
/// @module settings
#include "bindings/screens/layers.h"
#include "bindings/settings/block_entries.h"
#include "bindings/settings/command_helpers.h"
#include "bindings/settings/page_tables.h"
#include "bindings/settings/screen_helpers.h"
#include "bindings/settings/shared_settings.h"
#include "bindings/values/convert.h"
#include "bindings/values/view.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/options.h"
#include "bindings/vm/scratch.h"
#include "core/settings/edits.h"
#include "core/settings/saving.h"

static void check_may_change(lua_State *L, void *context)
{
    const KeelBlock *block = context;
    const Package *caller = package_of(L);
    if (caller->role == PACKAGE_MOD && strcmp(caller->vm.name, block->package) != 0) {
        raise_error(L, "a mod cannot change the settings of another package (%s)",
                    keel_block_id(block));
    }
}

static void commit_write(lua_State *L, void *context)
{
    (void)context;
    KeelError error;
    finish_settings_change(L, keel_settings_commit(settings_of(L), &error), &error);
}

static const ViewHooks block_hooks = {.before_write = check_may_change,
                                      .after_write = commit_write};

static const char *option_name(lua_State *L, const char *name)
{
    const char *text = option_text(L, 1, name, NULL);
    if (text && *text == '\0') {
        raise_argument(L, 1, "option '%s' cannot be empty", name);
    }
    return text;
}

/// What settings.define takes.
/// @class keel.SettingsDefinition
/// @field name string the block's name; its id is "package:name"
/// @field fields? keel.FieldDeclaration[]
/// @field page? string the package's title by default
/// @field topic? string follows from the names by default
/// @field scope? "user"|"server" always saved to the user's file; or the server's on its clients

/// Adds a block of settings, which lasts as long as its package. Read and write the result like a
/// table: each write is checked, announced and saved.
/// @param definition keel.SettingsDefinition
/// @return table<string, any> block
static int l_settings_define(lua_State *L)
{
    static const char *const OPTIONS[] = {"name", "fields", "page", "topic", "scope", NULL};
    enum { USER, SERVER };
    static const char *const SCOPES[] = {[USER] = "user", [SERVER] = "server", NULL};
    luaL_checktype(L, 1, LUA_TTABLE);
    check_options(L, 1, OPTIONS);
    option_require(L, 1, "name");
    Package *package = package_of(L);
    KeelSchemaDefinition type = {
        .package = package->vm.name,
        .name = option_name(L, "name"),
        .schemas = &package->runtime->schemas,
        .is_stored_whole = true,
    };
    int scope = option_choice(L, 1, "scope", SCOPES, -1);
    KeelBlockDefinition definition = {
        .page = option_name(L, "page"),
        .topic = option_name(L, "topic"),
        .is_personal = scope == USER,
        .is_shared = scope == SERVER,
        .hooks = &block_hooks,
    };
    option_push(L, 1, "fields", LUA_TTABLE);
    definition.schema = check_fields(L, lua_gettop(L), type);
    push_view(L, define_block(L, definition)->values);
    return 1;
}

/// A block that any package has defined. For a mod, those of other packages are read-only.
/// @param id string "package:name", or the name of one of your own
/// @return table<string, any> block
static int l_settings_get(lua_State *L)
{
    push_view(L, check_block(L, 1)->values);
    return 1;
}

/// What settings.pages takes.
/// @class keel.SettingsFilter
/// @field grouped? boolean false gives one page for each block
/// @field topic? string only the blocks of this topic
/// @field search? string only the settings that have all these words

/// The pages in load order, with copies of their blocks and values.
/// @param filter? keel.SettingsFilter
/// @return keel.SettingsPage[] pages
static int l_settings_pages(lua_State *L)
{
    static const char *const OPTIONS[] = {"grouped", "topic", "search", NULL};
    check_options(L, 1, OPTIONS);
    KeelPageFilter filter = {
        .is_ungrouped = !option_boolean(L, 1, "grouped", true),
        .topic = option_text(L, 1, "topic", NULL),
        .search = option_text(L, 1, "search", NULL),
    };
    push_page_tables(L, push_arranged_pages(L, filter));
    return 1;
}

/// Where a person finds a block: "Settings > Online > Sessions".
/// @param id string
/// @return string location
static int l_settings_location(lua_State *L)
{
    const KeelBlock *block = check_block(L, 1);
    const KeelPlacement *placement =
        keel_pages_find(push_arranged_pages(L, (KeelPageFilter){0}), block);
    if (!placement) {
        raise_argument(L, 1, "the package of '%s' has stopped", keel_block_id(block));
    }
    KeelBuffer *text = push_scratch(L);
    keel_placement_location(placement, text);
    push_buffer_text(L, text);
    return 1;
}

/// Opens the settings screen: where it was left, at a page, or at a block, which it expands. With
/// no window, outside tests and `--screenshot`, it prints that page as text instead, or all of them.
/// @param id_or_page? string
static int l_settings_show(lua_State *L)
{
    const char *name = lua_isnoneornil(L, 1) ? NULL : check_text(L, 1);
    KeelError error;
    if (show_settings(L, name, &error) != KEEL_OK) {
        raise_argument(L, 1, "%s", error.message);
    }
    return 0;
}

/// Closes the settings screen, if it is open.
static int l_settings_hide(lua_State *L)
{
    screens_show(runtime_of(L), "settings", false);
    return 0;
}

/// Whether the settings screen is up.
/// @return boolean is_open
static int l_settings_is_open(lua_State *L)
{
    lua_pushboolean(L, screens_is_shown(runtime_of(L), "settings"));
    return 1;
}

/// Goes back to the declared default, for one setting or for the whole block.
/// @param id string
/// @param key? string
static int l_settings_reset(lua_State *L)
{
    KeelBlock *block = check_block(L, 1);
    KeelSetting *only = NULL;
    KeelError error;
    if (!lua_isnoneornil(L, 2) &&
        keel_block_find(block, check_text(L, 2), &only, &error) != KEEL_OK) {
        raise_argument(L, 2, "%s", error.message);
    }
    check_may_change(L, block);
    finish_settings_change(L, keel_block_reset(block, only, &error), &error);
    return 0;
}

/// Takes back the latest change or reset. A mod takes back only those of its own blocks.
/// @return boolean undone false if there was nothing to take back
static int l_settings_undo(lua_State *L)
{
    const Package *caller = package_of(L);
    const char *only = caller->role == PACKAGE_MOD ? caller->vm.name : NULL;
    KeelError error;
    KeelStatus status = keel_settings_undo(settings_of(L), only, &error);
    finish_settings_change(L, status == KEEL_NOT_FOUND ? KEEL_OK : status, &error);
    lua_pushboolean(L, status == KEEL_OK);
    return 1;
}

/// Picks the file for later changes: the user's, which is the default, or the game's own. Fails
/// for the project of a zipped game. A mod may not.
/// @param target "user"|"project"
/// @return true? ok, string? message
static int l_settings_save_to(lua_State *L)
{
    static const char *const TARGETS[] = {"user", "project", NULL};
    KeelLayer target = check_choice(L, 1, TARGETS) == 0 ? KEEL_LAYER_USER : KEEL_LAYER_PROJECT;
    check_not_mod(L, "choose where settings are saved");
    KeelError error;
    if (keel_settings_save_to(settings_of(L), target, &error) != KEEL_OK) {
        return push_failure(L, error.message);
    }
    lua_pushboolean(L, true);
    return 1;
}

static int open_settings(lua_State *L)
{
    static const luaL_Reg FUNCTIONS[] = {
        {"define", l_settings_define},
        {"get", l_settings_get},
        {"pages", l_settings_pages},
        {"location", l_settings_location},
        {"show", l_settings_show},
        {"hide", l_settings_hide},
        {"is_open", l_settings_is_open},
        {"reset", l_settings_reset},
        {"undo", l_settings_undo},
        {"save_to", l_settings_save_to},
        {NULL, NULL},
    };
    luaL_newlib(L, FUNCTIONS);
    if (package_of(L)->role == PACKAGE_BUILTIN) {
        push_settings_command_helpers(L);
        lua_setfield(L, -2, "command");
        push_settings_screen_helpers(L);
        lua_setfield(L, -2, "screen");
    }
    return 1;
}

const Module settings_module = {
    .name = "settings",
    .open = open_settings,
    .state_size = sizeof(SettingsState),
    .step[PHASE_OUTPUT] = settings_step,
    .refresh = settings_refresh,
    .end = settings_end,
    .destroy = settings_destroy,
};
