#include "host/cli/trial_harness.h"

#include "bindings/runtime/scripts.h"
#include "bindings/runtime/tasks.h"
#include "bindings/vm/arguments.h"
#include "core/base/text.h"
#include "host/cli/trial.h"

#define HARNESS "testing/harness.lua"

// Its address is the registry's key for the coroutine that runs the test.
static const char test_thread_key;

// What the harness may call. Each has the trial as its upvalue.

static Trial *trial_of(lua_State *L)
{
    return lua_touserdata(L, lua_upvalueindex(1));
}

static int harness_begin(lua_State *L)
{
    lua_pushthread(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &test_thread_key);
    return 0;
}

static int harness_compile_luaunit(lua_State *L)
{
    const Trial *trial = trial_of(L);
    if (luaL_loadbufferx(L, trial->luaunit, trial->luaunit_size, "luaunit", "b") != LUA_OK) {
        return lua_error(L);
    }
    lua_pushvalue(L, 1);
    lua_setupvalue(L, -2, 1);
    return 1;
}

static int harness_compile_file(lua_State *L)
{
    script_push(L, package_of(L), trial_of(L)->file);
    return 1;
}

static int harness_found(lua_State *L)
{
    const char *name = check_text(L, 1);
    keel_buffer_append(trial_of(L)->found, name, strlen(name) + 1);
    return 0;
}

static int harness_fail(lua_State *L)
{
    size_t size = 0;
    const char *text = check_string(L, 1, &size);
    trial_fail(trial_of(L), text, size);
    return 0;
}

static int harness_finish(lua_State *L)
{
    trial_of(L)->is_finished = true;
    return 0;
}

static void push_harness(lua_State *L, const RuntimeOptions *options)
{
    for (size_t i = 0; i < options->builtin_file_count; i++) {
        const KeelEmbeddedFile *file = &options->builtin_files[i];
        if (strcmp(file->path, HARNESS) == 0) {
            script_push_text(L, file->bytes, file->size, "keel:" HARNESS);
            return;
        }
    }
    raise_error(L, "this build lacks " HARNESS);
}

void trial_spawn_harness(lua_State *L, void *context)
{
    static const luaL_Reg functions[] = {
        {"begin", harness_begin},
        {"compile_luaunit", harness_compile_luaunit},
        {"compile_file", harness_compile_file},
        {"found", harness_found},
        {"fail", harness_fail},
        {"finish", harness_finish},
        {NULL, NULL},
    };
    Trial *trial = context;
    push_harness(L, &trial->suite->options);
    lua_newtable(L);
    lua_pushlightuserdata(L, trial);
    luaL_setfuncs(L, functions, 1);
    lua_pushstring(L, trial->test);
    lua_pushboolean(L, trial->network.running != NULL);
    task_spawn(L, 3);
}

void trial_append_traceback(lua_State *L, void *context)
{
    Trial *trial = context;
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &test_thread_key) == LUA_TTHREAD) {
        luaL_traceback(L, lua_tothread(L, -1), "", 0);
        keel_text_escape(trial->failure, lua_tostring(L, -1), lua_rawlen(L, -1));
    }
}
