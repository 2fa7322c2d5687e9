#include "bindings/runtime/globals.h"

#include "bindings/library/restricted.h"
#include "bindings/runtime/package.h"
#include "bindings/runtime/require.h"
#include "bindings/values/view.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/collector.h"
#include "bindings/vm/interrupt.h"
#include "bindings/vm/meter.h"
#include "bindings/vm/wrapping.h"
#include "core/base/hash.h"

#include <locale.h>
#include <lualib.h>
#include <time.h>

void push_joined_arguments(lua_State *L, const char *separator)
{
    int count = lua_gettop(L);
    luaL_Buffer joined;
    luaL_buffinit(L, &joined);
    for (int i = 1; i <= count; i++) {
        luaL_addstring(&joined, i > 1 ? separator : "");
        luaL_tolstring(L, i, NULL);
        luaL_addvalue(&joined);
    }
    luaL_pushresult(&joined);
}

const char *push_printed_line(lua_State *L, size_t *size)
{
    push_joined_arguments(L, "\t");
    lua_pushliteral(L, "\n");
    lua_concat(L, 2);
    return lua_tolstring(L, -1, size);
}

static int print(lua_State *L)
{
    size_t size = 0;
    const char *text = push_printed_line(L, &size);
    const KeelOutput *output = &vm_of(L)->group->platform->output;
    output->print(output->context, text, size);
    return 0;
}

// The stock one would end the process at once, losing what is unsaved, and an embedding program.
static int exit_cleanly(lua_State *L)
{
    lua_Integer status = lua_isboolean(L, 1) ? !lua_toboolean(L, 1) : luaL_optinteger(L, 1, 0);
    runtime_quit(runtime_of(L), (int)(status & 0xff));
    interrupt_begin(vm_of(L), INTERRUPT_QUIETLY);
    return 0;
}

// Numbers in files and scripts are written with a point, whatever the language.
static int set_locale(lua_State *L)
{
    bool only_asks = lua_isnoneornil(L, 1);
    call_original(L);
    if (!only_asks) {
        (void)setlocale(LC_NUMERIC, "C");
    }
    return 1;
}

static int read_clock(lua_State *L)
{
    meter_ring_if_late(vm_of(L)->group);
    lua_pushnumber(L, (lua_Number)clock() / CLOCKS_PER_SEC);
    return 1;
}

static void change_os(lua_State *L)
{
    lua_getglobal(L, LUA_OSLIBNAME);
    lua_pushcfunction(L, read_clock);
    lua_setfield(L, -2, "clock");
    lua_pushcfunction(L, exit_cleanly);
    lua_setfield(L, -2, "exit");
    wrap_function(L, "setlocale", set_locale);
    lua_pop(L, 1);
}

void offer_natives(lua_State *L, const char *name, const luaL_Reg *functions)
{
    if (package_of(L)->role == PACKAGE_BUILTIN) {
        luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
        lua_newtable(L);
        luaL_setfuncs(L, functions, 0);
        lua_setfield(L, -2, name);
        lua_pop(L, 1);
    }
}

bool push_module(lua_State *L, const Runtime *runtime, const char *name)
{
    for (const Module *const *module = runtime->options.modules; *module; module++) {
        if ((*module)->open && strcmp((*module)->name, name) == 0) {
            luaL_requiref(L, lua_pushfstring(L, "keel.%s", name), (*module)->open, false);
            return true;
        }
    }
    return false;
}

// The __index of the global `keel`. A module costs nothing until it is used.
static int open_module(lua_State *L)
{
    const char *name = lua_type(L, 2) == LUA_TSTRING ? lua_tostring(L, 2) : "";
    if (!push_module(L, package_of_vm(vm_of(L))->runtime, name)) {
        return 0;
    }
    lua_pushvalue(L, -1);
    lua_setfield(L, 1, name);
    return 1;
}

static void offer_modules(lua_State *L, const Runtime *runtime)
{
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    for (const Module *const *module = runtime->options.modules; *module; module++) {
        if ((*module)->open) {
            lua_pushfstring(L, "keel.%s", (*module)->name);
            lua_pushcfunction(L, (*module)->open);
            lua_rawset(L, -3);
        }
        if ((*module)->prepare_state) {
            (*module)->prepare_state(L);
        }
    }
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_newtable(L);
    lua_newtable(L);
    lua_pushcfunction(L, open_module);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);
    lua_pushvalue(L, -1);
    lua_setglobal(L, "keel");
    lua_setfield(L, -2, "keel");
    lua_pop(L, 2);
}

// Each package draws from a sequence of its own, which other packages do not disturb.
static void seed_random(lua_State *L, int64_t seed, const char *name)
{
    lua_getglobal(L, LUA_MATHLIBNAME);
    lua_getfield(L, -1, "randomseed");
    lua_pushinteger(L, seed);
    lua_pushinteger(L, (lua_Integer)keel_hash_bytes(name, strlen(name)));
    lua_call(L, 2, 0);
    lua_pop(L, 1);
}

void globals_open(lua_State *L, void *unused)
{
    (void)unused;
    const Runtime *runtime = runtime_of(L);
    lua_register(L, "print", print);
    offer_modules(L, runtime);
    require_open(L);
    if (package_of(L)->role == PACKAGE_MOD) {
        library_restrict(L);
    } else {
        change_os(L);
        collector_open(L);
    }
    views_open(L, &runtime->schemas);
    if (runtime->options.has_seed) {
        seed_random(L, runtime->options.seed, vm_of(L)->name);
    }
}
