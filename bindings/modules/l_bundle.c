/// Loads files on worker threads, and keeps them in memory for as long as they are wanted.
/// @module bundle
#include "bindings/modules/l_bundle.h"

#include "bindings/loading/bundles.h"
#include "bindings/modules/modules.h"
#include "bindings/runtime/handles.h"
#include "bindings/values/convert.h"
#include "bindings/values/view.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/options.h"
#include "core/base/text.h"

/// Files that load together. `:wait()` gives true, or nil, a summary and a list of
/// `keel.BundleError`. Releasing it gives up its assets; if it is unfinished, that cancels it, and
/// `:wait()` gives `nil, "cancelled"`.
/// @class keel.Bundle: keel.Awaitable

/// @class keel.BundleError
/// @field path string the file, or the glob that matched nothing
/// @field message string

/// @class keel.BundleOptions
/// @field hold? string the reason and text of a loading hold that follows the bundle
/// @field priority? integer higher loads first; 0 by default
/// @field on_progress? fun(fraction: number) at most once a frame, and last with 1
/// @field on_complete? fun(assets: keel.Asset[], errors: keel.BundleError[]) once, unless cancelled

/// @class keel.BundleStats
/// @field count integer assets in memory
/// @field bytes integer their contents, and the pixels of images

static const KeelBundle *check_bundle(lua_State *L)
{
    return &((Bundle *)check_entry(L, 1, &bundle_kind))->core;
}

/// How much has loaded, by bytes. It never falls, and is exactly 1 at the end.
/// @method keel.Bundle:progress
/// @return number fraction
static int l_bundle_progress(lua_State *L)
{
    lua_pushnumber(L, check_bundle(L)->progress);
    return 1;
}

/// Whether every file has loaded or failed. Never before the next frame.
/// @method keel.Bundle:is_done
/// @return boolean is_done
static int l_bundle_is_done(lua_State *L)
{
    lua_pushboolean(L, check_bundle(L)->is_done);
    return 1;
}

/// The assets that have loaded, in the order of the request, with a glob's matches sorted.
/// @method keel.Bundle:assets
/// @return keel.Asset[] assets
static int l_bundle_assets(lua_State *L)
{
    push_bundle_assets(L, check_entry(L, 1, &bundle_kind));
    return 1;
}

static const KeelBundleEntry *find_entry(Bundle *bundle, const char *name)
{
    Package *package = NULL;
    const char *path = NULL;
    const KeelFile *file = NULL;
    if (package_resolve(bundle->entry.package, name, &package, &path, NULL) == KEEL_OK &&
        keel_files_find(package->files, path, &file, NULL) == KEEL_OK) {
        return keel_bundle_find(&bundle->core, file);
    }
    // It was missing, or its package has gone since.
    const KeelBundleEntry *entry = bundle->core.first;
    while (entry && !(keel_text_starts_with(name, entry->prefix) &&
                      strcmp(name + strlen(entry->prefix), entry->path) == 0)) {
        entry = entry->next;
    }
    return entry;
}

static _Noreturn void raise_unknown_path(lua_State *L, const Bundle *bundle, const char *name)
{
    KeelNearest nearest = {.wanted = name};
    for (const KeelBundleEntry *entry = bundle->core.first; entry; entry = entry->next) {
        const char *known = lua_pushfstring(L, "%s%s", entry->prefix, entry->path);
        keel_nearest_offer(&nearest, known);
        if (nearest.name == known) {
            lua_replace(L, 3); // keeps it alive
        } else {
            lua_pop(L, 1);
        }
    }
    raise_argument(L, 2, "'%s' is not in this bundle%s", name, keel_nearest_hint(&nearest));
}

/// One asset, or nil and a message if it failed or is still loading. A path that the bundle did
/// not ask for raises.
/// @method keel.Bundle:get
/// @param path string
/// @return keel.Asset? asset, string? message
static int l_bundle_get(lua_State *L)
{
    Bundle *bundle = check_entry(L, 1, &bundle_kind);
    const char *name = check_text(L, 2);
    lua_settop(L, 3);
    const KeelBundleEntry *entry = find_entry(bundle, name);
    if (!entry) {
        raise_unknown_path(L, bundle, name);
    }
    if (keel_bundle_entry_failure(entry)) {
        return push_failure(L, keel_bundle_entry_failure(entry));
    }
    if (entry->asset->state == KEEL_ASSET_LOADING) {
        return push_failure(L, lua_pushfstring(L, "'%s' is still loading", name));
    }
    push_asset(L, entry);
    return 1;
}

// Leaves a plain list at the argument, in place of a lone path or a view.
static size_t check_path_list(lua_State *L, int argument)
{
    if (lua_type(L, argument) == LUA_TSTRING) {
        lua_createtable(L, 1, 0);
        lua_pushvalue(L, argument);
        lua_rawseti(L, -2, 1);
        lua_replace(L, argument);
    } else if (to_view(L, argument).type == KEEL_TABLE) {
        push_value(L, to_view(L, argument));
        lua_replace(L, argument);
    } else if (!lua_istable(L, argument)) {
        raise_argument(L, argument, "list of paths expected, got %s", luaL_typename(L, argument));
    }
    size_t count = lua_rawlen(L, argument);
    size_t keys = 0;
    for (lua_pushnil(L); lua_next(L, argument); lua_pop(L, 1)) {
        keys++;
    }
    if (keys != count) {
        raise_argument(L, argument,
                       "list of paths expected, without gaps or named keys; "
                       "options go in a second table");
    }
    return count;
}

TextList check_paths(lua_State *L, int argument)
{
    size_t count = check_path_list(L, argument);
    const char **paths = lua_newuserdatauv(L, count * sizeof *paths, 0);
    for (size_t i = 0; i < count; i++) {
        if (lua_rawgeti(L, argument, (lua_Integer)i + 1) != LUA_TSTRING) {
            raise_argument(L, argument, "path %zu: string expected, got %s", i + 1,
                           luaL_typename(L, -1));
        }
        paths[i] = lua_tostring(L, -1);
        if (strlen(paths[i]) != lua_rawlen(L, -1)) {
            raise_argument(L, argument, "path %zu contains a zero byte", i + 1);
        }
        lua_pop(L, 1);
    }
    return (TextList){paths, count};
}

/// Starts to load files, and returns at once. What is missing or damaged becomes an error in the
/// result, and the rest still loads. The bundle keeps its assets until it is released.
/// @param paths string[]|string paths and globs; `package:path` names another package's
/// @param options? keel.BundleOptions
/// @return keel.Bundle bundle
static int l_bundle_load(lua_State *L)
{
    static const char *const NAMES[] = {"hold", "priority", "on_progress", "on_complete", NULL};
    lua_settop(L, 2);
    BundleOptions options = {.paths = check_paths(L, 1)};
    check_options(L, 2, NAMES);
    options.hold = option_text(L, 2, "hold", NULL);
    luaL_argcheck(L, !options.hold || *options.hold, 2, "option 'hold' cannot be empty");
    options.priority = option_integer(L, 2, "priority", 0);
    bool has_on_progress = option_push(L, 2, "on_progress", LUA_TFUNCTION);
    bool has_on_complete = option_push(L, 2, "on_complete", LUA_TFUNCTION);
    int top = lua_gettop(L);

    Bundle *bundle = registry_add(L, &bundle_kind);
    if (has_on_progress) {
        entry_keep(L, &bundle->entry, BUNDLE_ON_PROGRESS, top - 1);
    }
    if (has_on_complete) {
        entry_keep(L, &bundle->entry, BUNDLE_ON_COMPLETE, top);
    }
    KeelError error;
    check_result(L, bundle_start(bundle, options, &error), &error);
    return 1;
}

/// What is in memory, for all packages together.
/// @return keel.BundleStats stats
static int l_bundle_stats(lua_State *L)
{
    KeelAssets assets = bundles_of(runtime_of(L))->core.assets;
    lua_createtable(L, 0, 2);
    lua_pushinteger(L, (lua_Integer)assets.count);
    lua_setfield(L, -2, "count");
    lua_pushinteger(L, (lua_Integer)assets.bytes);
    lua_setfield(L, -2, "bytes");
    return 1;
}

static const luaL_Reg BUNDLE_METHODS[] = {
    {"progress", l_bundle_progress},
    {"is_done", l_bundle_is_done},
    {"assets", l_bundle_assets},
    {"get", l_bundle_get},
    {NULL, NULL},
};

const Class bundle_class = {
    .name = "keel.Bundle",
    .parent = &awaitable_class,
    .methods = BUNDLE_METHODS,
};

static int open_bundle(lua_State *L)
{
    static const luaL_Reg FUNCTIONS[] = {
        {"load", l_bundle_load},
        {"stats", l_bundle_stats},
        {NULL, NULL},
    };
    class_declare(L, &bundle_class);
    class_declare(L, &asset_class);
    luaL_newlib(L, FUNCTIONS);
    return 1;
}

static void sweep(Runtime *runtime, void *state)
{
    Bundles *bundles = state;
    asset_objects_sweep(runtime, &bundles->sweep, &bundles->core.assets);
}

static bool is_loading(const Runtime *runtime, const void *state)
{
    (void)runtime;
    return ((const Bundles *)state)->core.unfinished.count > 0;
}

static void finish_work(Runtime *runtime, void *state)
{
    (void)runtime;
    keel_assets_finish(&((Bundles *)state)->core.assets);
}

static void refresh(Runtime *runtime, void *state)
{
    (void)runtime;
    keel_assets_refresh(&((Bundles *)state)->core.assets);
}

static void destroy(Runtime *runtime, void *state)
{
    (void)runtime;
    keel_assets_close(&((Bundles *)state)->core.assets);
}

const Module bundle_module = {
    .name = "bundle",
    .open = open_bundle,
    .state_size = sizeof(Bundles),
    .step = {[PHASE_LOADS] = bundles_deliver, [PHASE_AFTER] = sweep},
    .is_busy = is_loading,
    .finish_work = finish_work,
    .refresh = refresh,
    .destroy = destroy,
};
