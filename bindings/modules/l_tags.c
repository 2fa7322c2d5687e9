#include "bindings/modules/modules.h"
#include "bindings/vm/arguments.h"
#include "core/base/array.h"
#include "core/base/tags.h"

/// Tags are dotted names such as `Team.Red`, compared without regard to case.
/// @module tags
/// @field MESSAGE string "Keel.Message", above all of Keel's own channels
/// @field SETTINGS_CHANGED string "Keel.Message.Settings.Changed"
/// @field HOLD_CHANGED string "Keel.Message.Loading.HoldChanged"
/// @field SETTING string "Keel.Setting"
/// @field SETTING_CATEGORY string "Keel.SettingCategory"
/// @field GAMEPLAY string "Keel.SettingCategory.Gameplay"
/// @field VIDEO string "Keel.SettingCategory.Video"
/// @field AUDIO string "Keel.SettingCategory.Audio"
/// @field CONTROLS string "Keel.SettingCategory.Controls"
/// @field INTERFACE string "Keel.SettingCategory.Interface"
/// @field ACCESSIBILITY string "Keel.SettingCategory.Accessibility"

static const struct {
    const char *name;
    const char *tag;
} constants[] = {
    {"MESSAGE", "Keel.Message"},
    {"SETTINGS_CHANGED", KEEL_TAG_SETTINGS_CHANGED},
    {"HOLD_CHANGED", KEEL_TAG_HOLD_CHANGED},
    {"SETTING", "Keel.Setting"},
    {"SETTING_CATEGORY", "Keel.SettingCategory"},
    {"GAMEPLAY", "Keel.SettingCategory.Gameplay"},
    {"VIDEO", "Keel.SettingCategory.Video"},
    {"AUDIO", "Keel.SettingCategory.Audio"},
    {"CONTROLS", "Keel.SettingCategory.Controls"},
    {"INTERFACE", "Keel.SettingCategory.Interface"},
    {"ACCESSIBILITY", "Keel.SettingCategory.Accessibility"},
};

/// Whether `tag` is `parent` or lies below it: `A.B.C` matches `A.B`, and `A.BC` does not.
/// @param tag string
/// @param parent string
/// @return boolean matches
static int l_tags_matches(lua_State *L)
{
    const char *tag = check_tag(L, 1);
    lua_pushboolean(L, keel_tag_matches(tag, check_tag(L, 2)));
    return 1;
}

static int open_tags(lua_State *L)
{
    static const luaL_Reg functions[] = {{"matches", l_tags_matches}, {NULL, NULL}};
    luaL_newlib(L, functions);
    for (size_t i = 0; i < KEEL_COUNT(constants); i++) {
        lua_pushstring(L, constants[i].tag);
        lua_setfield(L, -2, constants[i].name);
    }
    return 1;
}

const Module tags_module = {.name = "tags", .open = open_tags};
