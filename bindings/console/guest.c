#include "bindings/console/guest.h"

#include "bindings/console/console.h"
#include "bindings/runtime/scripts.h"
#include "bindings/vm/arguments.h"

#include <lualib.h>

// Their addresses are keys in the Lua registry.
static const char globals_key;
static const char modules_key;

static int require_guest(lua_State *L)
{
    push_guest_module(L, check_text(L, 1));
    return 1;
}

static int open_libraries(lua_State *L)
{
    static const luaL_Reg libraries[] = {
        {LUA_STRLIBNAME, luaopen_string}, {LUA_TABLIBNAME, luaopen_table},
        {LUA_MATHLIBNAME, luaopen_math},  {LUA_UTF8LIBNAME, luaopen_utf8},
        {LUA_DBLIBNAME, luaopen_debug},
    };
    lua_pushcfunction(L, luaopen_base);
    lua_call(L, 0, 1);
    for (size_t i = 0; i < KEEL_COUNT(libraries); i++) {
        lua_pushcfunction(L, libraries[i].func);
        lua_call(L, 0, 1);
        lua_setfield(L, -2, libraries[i].name);
    }
    lua_pushcfunction(L, require_guest);
    lua_setfield(L, -2, "require");
    return 0;
}

// Opening Lua's libraries writes to the globals and replaces the metatable of strings, so both
// are set aside meanwhile.
static void push_own_globals(lua_State *L)
{
    lua_newtable(L);
    int own = lua_gettop(L);
    lua_pushglobaltable(L);
    lua_pushliteral(L, "");
    if (!lua_getmetatable(L, -1)) {
        lua_pushnil(L);
    }
    lua_pushvalue(L, own);
    lua_rawseti(L, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
    lua_pushcfunction(L, open_libraries);
    int status = lua_pcall(L, 0, 0, 0);
    lua_settop(L, own + 3);
    lua_setmetatable(L, -2);
    lua_pop(L, 1);
    lua_rawseti(L, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
    check_memory(L, status == LUA_OK);
}

static void push_modules(lua_State *L)
{
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &modules_key) != LUA_TNIL) {
        return;
    }
    lua_pop(L, 1);
    push_own_globals(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &globals_key);
    lua_newtable(L);
    lua_newtable(L);
    add_guest_natives(L);
    lua_setfield(L, -2, "console.natives");
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &modules_key);
}

void push_guest_module(lua_State *L, const char *name)
{
    check_stack(L, LUA_MINSTACK, NULL);
    push_modules(L);
    int modules = lua_gettop(L);
    if (lua_getfield(L, modules, name) == LUA_TNIL) {
        const char *path = lua_pushfstring(L, "%s.lua", luaL_gsub(L, name, ".", "/"));
        script_push(L, runtime_of(L)->builtin, path);
        lua_rawgetp(L, LUA_REGISTRYINDEX, &globals_key);
        lua_setupvalue(L, -2, 1);
        lua_call(L, 0, 1);
        lua_pushvalue(L, -1);
        lua_setfield(L, modules, name);
    }
    lua_replace(L, modules);
    lua_settop(L, modules);
}
