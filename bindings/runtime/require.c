#include "bindings/runtime/require.h"

#include "bindings/runtime/scripts.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/place.h"
#include "core/base/text.h"

#include <lualib.h>

// One file is one module, however its name is spelt.
typedef struct Found {
    Package *owner;
    const KeelFile *file;
    const char *ending; // what follows the module's name in the file's path
} Found;

static bool find_file(lua_State *L, Package *owner, const char *name, Found *found)
{
    static const char *const endings[] = {".lua", "/init.lua"};
    const char *stem = luaL_gsub(L, name, ".", "/");
    for (size_t i = 0; i < KEEL_COUNT(endings); i++) {
        const char *path = lua_pushfstring(L, "%s%s", stem, endings[i]);
        *found = (Found){.owner = owner, .ending = endings[i]};
        KeelError error;
        KeelStatus status = keel_files_find(owner->files, path, &found->file, &error);
        if (status != KEEL_NOT_FOUND) {
            check_result(L, status, &error);
            return true;
        }
    }
    return false;
}

// The package that the calling script comes from. Another package's library runs in the state of
// whoever requires it, and its own bare names still mean its own files.
static Package *home_of_caller(lua_State *L)
{
    Package *package = package_of(L);
    const char *source = place_of_caller(L).source;
    const char *colon = strchr(source, ':');
    Package *home = colon ? package_find(package->runtime, source, (size_t)(colon - source)) : NULL;
    return home ? home : package;
}

// Pushes the name under which package.loaded has the file.
static const char *push_true_name(lua_State *L, Found found)
{
    const char *path = keel_file_path(found.file);
    lua_pushlstring(L, path, strlen(path) - strlen(found.ending));
    const char *name = luaL_gsub(L, lua_tostring(L, -1), "/", ".");
    if (found.owner == package_of(L)) {
        return name;
    }
    return lua_pushfstring(L, "%s:%s", found.owner->manifest.name, name);
}

// Pushes package.loaded[name], and says whether the module is there.
static bool push_loaded(lua_State *L, const char *name)
{
    lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_getfield(L, -1, name);
    lua_remove(L, -2);
    return lua_toboolean(L, -1);
}

// A file is loading for as long as its main chunk is on the stack.
static void refuse_cycle(lua_State *L, const char *source)
{
    lua_Debug frame;
    for (int level = 1; lua_getstack(L, level, &frame); level++) {
        lua_getinfo(L, "S", &frame);
        if (strcmp(frame.what, "main") == 0 && strcmp(frame.source + 1, source) == 0) {
            raise_error(L,
                        "%s is required while it is still loading; move what both files need "
                        "into a third, or require it inside a function",
                        source);
        }
    }
}

static int load_module(lua_State *L, Found found)
{
    const char *name = push_true_name(L, found);
    if (push_loaded(L, name)) {
        return 1;
    }
    lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    int loaded = lua_gettop(L);
    script_push_file(L, found.owner, found.file);
    const char *source = script_name(L, -1);
    refuse_cycle(L, source);
    lua_pushstring(L, name);
    lua_pushstring(L, source);
    script_run_top_level(L, 2, 1);
    if (lua_isnil(L, -1) && lua_getfield(L, loaded, name) == LUA_TNIL) {
        lua_pushboolean(L, true);
    }
    lua_pushvalue(L, -1);
    lua_setfield(L, loaded, name);
    lua_pushstring(L, source);
    return 2;
}

static bool is_preloaded(lua_State *L, const char *name)
{
    lua_getfield(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    return lua_getfield(L, -1, name) != LUA_TNIL;
}

static int require_as_lua_would(lua_State *L)
{
    lua_settop(L, 1);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_call(L, 1, LUA_MULTRET);
    return lua_gettop(L);
}

// Whether one of Lua's own searchers has the module, such as a library installed on the system.
static bool is_on_system(lua_State *L, const char *name)
{
    if (lua_getfield(L, lua_upvalueindex(2), "searchers") != LUA_TTABLE) {
        return false;
    }
    for (int i = 1; lua_rawgeti(L, -1, i) != LUA_TNIL; i++) {
        lua_pushstring(L, name);
        lua_call(L, 1, 1);
        if (lua_isfunction(L, -1)) {
            return true;
        }
        lua_pop(L, 1);
    }
    return false;
}

static int raise_not_found(lua_State *L, const Package *owner, const char *name, const char *rest)
{
    KeelNearest nearest = {.wanted = name};
    lua_getfield(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (lua_type(L, -2) == LUA_TSTRING) {
            keel_nearest_offer(&nearest, lua_tostring(L, -2));
        }
    }
    const char *hint =
        keel_text_ends_with(name, ".lua") ? "; leave out the '.lua'" : keel_nearest_hint(&nearest);
    const char *stem = luaL_gsub(L, rest, ".", "/");
    raise_error(L, "module '%s' not found: the package %s has no %s.lua or %s/init.lua%s", name,
                owner->manifest.name, stem, stem, hint);
}

static int require(lua_State *L)
{
    const char *name = check_text(L, 1);
    check_stack(L, 2 * LUA_MINSTACK, NULL);
    Package *home = home_of_caller(L);
    if ((home == package_of(L) && push_loaded(L, name)) || is_preloaded(L, name)) {
        return require_as_lua_would(L);
    }
    Package *owner = NULL;
    const char *rest = NULL;
    KeelError error;
    check_result(L, package_resolve(home, name, &owner, &rest, &error), &error);
    Found found;
    if (find_file(L, owner, rest, &found)) {
        return load_module(L, found);
    }
    if (rest == name && (push_loaded(L, name) || is_on_system(L, name))) {
        return require_as_lua_would(L);
    }
    return raise_not_found(L, owner, name, rest);
}

void require_open(lua_State *L)
{
    lua_getglobal(L, "require");
    lua_getglobal(L, LUA_LOADLIBNAME);
    // Lua also looks in the current folder, where a game's zip and its folder would differ.
    lua_getfield(L, -1, "path");
    luaL_gsub(L, lua_tostring(L, -1), ";./?.lua;./?/init.lua", "");
    lua_setfield(L, -3, "path");
    lua_pop(L, 1);
    lua_pushcclosure(L, require, 2);
    lua_setglobal(L, "require");
}
