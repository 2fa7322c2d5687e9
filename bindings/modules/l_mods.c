/// The game's mods: their states, what they offer each other, and loading them while it runs.
/// @module mods
#include "bindings/mods/exports.h"
#include "bindings/mods/startup.h"
#include "bindings/mods/stopping.h"
#include "bindings/modules/modules.h"
#include "bindings/saves/storage.h"
#include "bindings/vm/arguments.h"
#include "core/base/text.h"

/// @class keel.ModInfo
/// @field name string
/// @field version string
/// @field state "loaded"|"skipped"|"stopped"|"disabled"
/// @field reason? string why it was skipped or stopped

static void push_mod(lua_State *L, const Mod *mod)
{
    lua_createtable(L, 0, 4);
    lua_pushstring(L, mod->manifest.name);
    lua_setfield(L, -2, "name");
    lua_pushstring(L, mod->manifest.version);
    lua_setfield(L, -2, "version");
    lua_pushstring(L, mod_state_name(mod->state));
    lua_setfield(L, -2, "state");
    lua_pushstring(L, mod->reason);
    lua_setfield(L, -2, "reason");
}

/// Every known mod, in load order. One is listed once its turn to load is over.
/// @return keel.ModInfo[] mods
static int l_mods_list(lua_State *L)
{
    const Catalog *catalog = catalog_of(runtime_of(L));
    lua_newtable(L);
    lua_Integer count = 0;
    for (size_t i = 0; i < catalog->mods.count; i++) {
        if (catalog->mods.items[i]->state != MOD_PENDING) {
            push_mod(L, catalog->mods.items[i]);
            lua_rawseti(L, -2, ++count);
        }
    }
    return 1;
}

/// Offers a table's functions and values to other packages, in place of any earlier table.
/// @param exports table<string, any>
static int l_mods_export(lua_State *L)
{
    vm_refuse_finalizer(L);
    exports_set(L, 1);
    return 0;
}

static void check_may_import(lua_State *L, const Package *caller, const char *name)
{
    const KeelDependencies *declared = &caller->manifest.dependencies;
    if (caller->role != PACKAGE_MOD || keel_dependencies_include(declared, name)) {
        return;
    }
    KeelNearest nearest = {.wanted = name};
    for (size_t i = 0; i < declared->count; i++) {
        if (declared->items[i].kind != KEEL_DEPENDENCY_CONFLICT) {
            keel_nearest_offer(&nearest, declared->items[i].name);
        }
    }
    raise_argument(L, 1, "add '%s' to `depends` in the mod.ini of %s to import it%s", name,
                   caller->vm.name, keel_nearest_hint(&nearest));
}

/// What a package exports, or nil if it is not running. Arguments, results and values are copied.
/// A mod must name the package in its `depends`; the game may import any mod.
/// @param name string
/// @return table<string, any>? imports
static int l_mods_import(lua_State *L)
{
    const char *name = check_text(L, 1);
    check_may_import(L, package_of(L), name);
    Package *owner = package_find(runtime_of(L), name, strlen(name));
    if (owner && owner->role != PACKAGE_BUILTIN) {
        push_imports(L, owner);
    } else {
        lua_pushnil(L);
    }
    return 1;
}

static bool is_any_loading(const Runtime *runtime)
{
    for (size_t i = 0; i < runtime->packages.count; i++) {
        const Package *package = runtime->packages.items[i];
        if (!package->has_loaded && package->vm.depth > 0 && package->top_file) {
            return true;
        }
    }
    return false;
}

static Runtime *check_may_manage(lua_State *L)
{
    const Package *caller = package_of(L);
    check_not_mod(L, "load or unload mods");
    if (is_any_loading(caller->runtime)) {
        raise_error(L, "cannot load or unload a mod while an init.lua is loading; do it in "
                       "app.on_start or task.defer");
    }
    return caller->runtime;
}

/// Loads a mod and runs its `init.lua` now, and its `app.on_start` callbacks soon after. Gives nil
/// and a message if it cannot load. A mod may not.
/// @param path string a folder or zip on the machine, as for `--mod`
/// @return string? name, string? message
static int l_mods_load(lua_State *L)
{
    const char *path = check_text(L, 1);
    Runtime *runtime = check_may_manage(L);
    Mod *record = NULL;
    KeelError error;
    if (catalog_add(catalog_of(runtime), path, &record, &error) != KEEL_OK) {
        return push_failure(L, error.message);
    }
    const char *name = record->manifest.name;
    Package *mod = mod_load(runtime, record) ? package_find(runtime, name, strlen(name)) : NULL;
    if (!mod) {
        const char *reason = record->reason ? record->reason : "the game is ending";
        return push_failure(L, lua_pushfstring(L, "the mod %s did not load: %s", name, reason));
    }
    storage_announce_kept(mod);
    lua_pushstring(L, mod->vm.name);
    return 1;
}

/// Stops a mod and those that need it, and releases all that they added. Gives nil and a message
/// if no such mod is running. A mod may not.
/// @param name string
/// @return true? unloaded, string? message
static int l_mods_unload(lua_State *L)
{
    const char *name = check_text(L, 1);
    Package *mod = package_find(check_may_manage(L), name, strlen(name));
    if (!mod || mod->role != PACKAGE_MOD) {
        return push_failure(L, lua_pushfstring(L, "no mod '%s' is loaded; see mods.list()", name));
    }
    mod_unload(mod);
    lua_pushboolean(L, true);
    return 1;
}

static int open_mods(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"list", l_mods_list}, {"export", l_mods_export}, {"import", l_mods_import},
        {"load", l_mods_load}, {"unload", l_mods_unload}, {NULL, NULL},
    };
    luaL_newlib(L, functions);
    return 1;
}

const Module mods_module = {.name = "mods", .open = open_mods};
