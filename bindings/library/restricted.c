#include "bindings/library/restricted.h"

#include "bindings/library/polling.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/collector.h"
#include "bindings/vm/wrapping.h"

#include <lualib.h>
#include <string.h>

enum { SOURCE_BYTES_BETWEEN_POLLS = 1024, KILOBYTES_BETWEEN_POLLS = 64 };

// What is left of the piece of source at PIECE.
typedef struct Source {
    const char *rest;
    size_t size;
    bool has_reader;
} Source;

enum { CHUNK = 1, CHUNK_NAME = 2, MODE = 3, ENVIRONMENT = 4, PIECE = 5 };

// Pushes a table with only those fields of the one on top. `names` ends with NULL.
static void push_selection(lua_State *L, const char *const *names)
{
    lua_newtable(L);
    for (; *names; names++) {
        lua_getfield(L, -2, *names);
        lua_setfield(L, -2, *names);
    }
}

static const char *read_source(lua_State *L, void *context, size_t *size)
{
    Source *source = context;
    check_stack(L, 2, "too many nested functions");
    interrupt_poll(L);
    if (source->size == 0 && source->has_reader) {
        lua_pushvalue(L, CHUNK);
        lua_call(L, 0, 1);
        if (!lua_isnil(L, -1) && !lua_isstring(L, -1)) {
            luaL_error(L, "reader function must return a string");
        }
        lua_replace(L, PIECE);
        source->rest = lua_tolstring(L, PIECE, &source->size);
    }
    *size = source->size < SOURCE_BYTES_BETWEEN_POLLS ? source->size : SOURCE_BYTES_BETWEEN_POLLS;
    if (*size == 0) {
        return NULL;
    }
    source->rest += *size;
    source->size -= *size;
    return source->rest - *size;
}

static int load_text(lua_State *L)
{
    Source source = {0};
    source.rest = lua_tolstring(L, CHUNK, &source.size);
    source.has_reader = !source.rest;
    const char *mode = strchr(luaL_optstring(L, MODE, "t"), 't') ? "t" : "";
    const char *name = luaL_optstring(L, CHUNK_NAME, source.rest ? source.rest : "=(load)");
    if (source.has_reader) {
        luaL_checktype(L, CHUNK, LUA_TFUNCTION);
    }
    bool has_environment = !lua_isnone(L, ENVIRONMENT);
    lua_settop(L, PIECE);
    if (lua_load(L, read_source, &source, name, mode) != LUA_OK) {
        lua_pushnil(L);
        lua_insert(L, -2);
        return 2;
    }
    if (has_environment) {
        lua_pushvalue(L, ENVIRONMENT);
        lua_setupvalue(L, -2, 1);
    }
    return 1;
}

// Hooks are off in a finalizer. Even `__gc = false` marks the table, and could be replaced later.
static int set_metatable(lua_State *L)
{
    if (lua_istable(L, 2)) {
        lua_pushvalue(L, lua_upvalueindex(2));
        if (lua_rawget(L, 2) != LUA_TNIL) {
            raise_argument(L, 2, "a mod cannot use __gc; use a <close> variable instead");
        }
        lua_pop(L, 1);
    }
    return call_original(L);
}

static void finish_cycle(lua_State *L)
{
    while (!lua_gc(L, LUA_GCSTEP, 0)) {
        interrupt_poll(L);
    }
}

// Says whether a cycle ended. A negative size would put the collector off, so it counts as 0.
static bool step_collector(lua_State *L, lua_Integer kilobytes)
{
    if (kilobytes > 0 && collector_hand_back(L)) {
        return true;
    }
    for (; kilobytes > KILOBYTES_BETWEEN_POLLS; kilobytes -= KILOBYTES_BETWEEN_POLLS) {
        interrupt_poll(L);
        if (lua_gc(L, LUA_GCSTEP, KILOBYTES_BETWEEN_POLLS)) {
            return true;
        }
    }
    return lua_gc(L, LUA_GCSTEP, kilobytes > 0 ? (int)kilobytes : 0);
}

static int collect_garbage(lua_State *L)
{
    const char *option = luaL_optstring(L, 1, "collect");
    if (strcmp(option, "collect") == 0) {
        finish_cycle(L); // the one under way may have marked what has died since
        finish_cycle(L);
        lua_pushinteger(L, 0);
        return 1;
    }
    if (strcmp(option, "step") == 0) {
        lua_pushboolean(L, step_collector(L, luaL_optinteger(L, 2, 0)));
        return 1;
    }
    if (strcmp(option, "count") != 0 && strcmp(option, "isrunning") != 0) {
        raise_argument(L, 1,
                       "a mod cannot stop or retune the collector; use 'collect', 'step', "
                       "'count' or 'isrunning'");
    }
    return call_original(L);
}

// Above all without `func`, which would hand out the functions of Keel's own scripts.
static int get_source_and_line(lua_State *L)
{
    static const char *const fields[] = {
        "source", "short_src", "what", "linedefined", "lastlinedefined", "currentline", NULL,
    };
    call_original(L);
    if (lua_istable(L, -1)) {
        push_selection(L, fields);
    }
    return 1;
}

static void remove_field(lua_State *L, const char *name)
{
    lua_pushnil(L);
    lua_setfield(L, -2, name);
}

// Pops a value into the globals and into package.loaded.
static void set_library(lua_State *L, const char *name)
{
    lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_pushvalue(L, -2);
    lua_setfield(L, -2, name);
    lua_pop(L, 1);
    lua_setglobal(L, name);
}

static void keep_only(lua_State *L, const char *library, const char *const *names)
{
    lua_getglobal(L, library);
    push_selection(L, names);
    set_library(L, library);
}

static void restrict_base(lua_State *L)
{
    lua_register(L, "load", load_text);
    lua_pushglobaltable(L);
    remove_field(L, "dofile");
    remove_field(L, "loadfile");
    wrap_function(L, "collectgarbage", collect_garbage);
    lua_getfield(L, -1, "setmetatable");
    lua_pushliteral(L, "__gc");
    lua_pushcclosure(L, set_metatable, 2);
    lua_setfield(L, -2, "setmetatable");
}

static void restrict_package(lua_State *L)
{
    lua_getglobal(L, LUA_LOADLIBNAME);
    lua_getfield(L, -1, "searchers");
    for (lua_Integer i = luaL_len(L, -1); i > 1; i--) {
        lua_pushnil(L);
        lua_rawseti(L, -2, i);
    }
    keep_only(L, LUA_LOADLIBNAME, (const char *const[]){"loaded", "preload", NULL});
}

void library_restrict(lua_State *L)
{
    int top = lua_gettop(L);
    check_stack(L, LUA_MINSTACK, NULL);
    restrict_base(L);
    restrict_package(L);
    lua_pushnil(L);
    set_library(L, LUA_IOLIBNAME);
    keep_only(L, LUA_OSLIBNAME, (const char *const[]){"clock", "time", "date", "difftime", NULL});
    keep_only(L, LUA_DBLIBNAME, (const char *const[]){"traceback", "getinfo", NULL});
    lua_getglobal(L, LUA_DBLIBNAME);
    wrap_function(L, "getinfo", get_source_and_line);
    lua_getglobal(L, LUA_STRLIBNAME);
    remove_field(L, "dump");
    polling_string_open(L);
    lua_getglobal(L, LUA_TABLIBNAME);
    polling_table_open(L);
    lua_settop(L, top);
}
