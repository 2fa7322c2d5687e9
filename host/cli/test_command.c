// luaunit's runner lives in a runtime of its own, in scripts/keel/commands/test.lua. This file
// gives it the module `trials`, by which it has each test run on a fresh runtime.
#include "bindings/modules/modules.h"
#include "bindings/modules/testing.h"
#include "bindings/runtime/package.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/scratch.h"
#include "core/base/text.h"
#include "host/cli/commands.h"
#include "host/cli/game.h"
#include "host/cli/test_target.h"
#include "host/cli/trial.h"
#include "host/platform/signals.h"
#include "host/platform/temporary.h"

#include <stdlib.h>

enum { DEFAULT_SEED = 1 };

typedef KEEL_ARRAY(const Module *) Modules;

typedef struct TestRun {
    Suite suite;
    TestTarget target;
    Modules modules;
    char *user_folder;
} TestRun;

static void push_words(lua_State *L, TextList words)
{
    lua_newtable(L);
    for (size_t i = 0; i < words.count; i++) {
        lua_pushstring(L, words.items[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

// run(luaunit, file?, test?) gives the names found, each followed by a NUL, and the failure or "".
// It gives nothing if the run was interrupted.
static int trials_run(lua_State *L)
{
    const TestRun *run = runtime_of(L)->options.host;
    Trial trial = {.suite = &run->suite};
    trial.luaunit = check_string(L, 1, &trial.luaunit_size);
    trial.file = luaL_optstring(L, 2, NULL);
    trial.test = luaL_optstring(L, 3, NULL);
    trial.found = push_scratch(L);
    trial.failure = push_scratch(L);
    output_flush(&run->suite.host->output);
    trial_run(&trial);
    temporary_folder_empty(run->user_folder);
    if (signals_stop_is_asked()) {
        return 0;
    }
    push_buffer_text(L, trial.found);
    push_buffer_text(L, trial.failure);
    return 2;
}

// hint(typed, names) gives the end of a message that suggests the nearest name, or "".
static int trials_hint(lua_State *L)
{
    KeelNearest nearest = {.wanted = check_text(L, 1)};
    for (lua_Integer i = 1; lua_geti(L, 2, i) == LUA_TSTRING; i++) {
        keel_nearest_offer(&nearest, lua_tostring(L, -1));
        lua_pop(L, 1);
    }
    lua_pushstring(L, keel_nearest_hint(&nearest));
    return 1;
}

static int open_trials(lua_State *L)
{
    const TestRun *run = runtime_of(L)->options.host;
    const CommandLine *line = run->suite.line;
    lua_newtable(L);
    lua_pushcfunction(L, trials_run);
    lua_setfield(L, -2, "run");
    lua_pushcfunction(L, trials_hint);
    lua_setfield(L, -2, "hint");
    lua_pushstring(L, run->target.package_path);
    lua_setfield(L, -2, "package_path");
    lua_pushstring(L, run->target.only_file);
    lua_setfield(L, -2, "only_file");
    push_words(L, run->target.names);
    lua_setfield(L, -2, "names");
    push_words(L, words_from(&line->luaunit_flags, 0));
    lua_setfield(L, -2, "flags");
    return 1;
}

static const Module trials_module = {.name = "trials", .open = open_trials};

static int run_runner(TestRun *run)
{
    static const Module *const modules[] = {&app_module, &log_module, &trials_module, NULL};
    RuntimeOptions options = game_options(run->suite.host, run->suite.line);
    options.modules = modules;
    options.host = run;
    Runtime *runtime = game_create(run->suite.host, &options);
    if (!runtime) {
        return EXIT_FAILURE;
    }
    runtime_run_builtin(runtime, "commands/test.lua");
    return game_close(runtime);
}

static bool list_modules(KeelMemory *memory, Modules *modules)
{
    for (const Module *const *module = standard_modules; *module; module++) {
        if (!keel_array_push(memory, modules, *module)) {
            return false;
        }
    }
    return keel_array_push(memory, modules, &testing_module) &&
           keel_array_push(memory, modules, NULL);
}

static bool list_mod_paths(Suite *suite, const char *package_path)
{
    const Words *others = &suite->line->mods;
    KeelMemory *memory = suite->host->memory;
    for (size_t i = 0; i < others->count; i++) {
        if (!keel_array_push(memory, &suite->mod_paths, others->items[i])) {
            return false;
        }
    }
    return keel_array_push(memory, &suite->mod_paths, package_path);
}

static KeelStatus prepare(TestRun *run, KeelError *error)
{
    Suite *suite = &run->suite;
    KeelMemory *memory = suite->host->memory;
    if (!list_modules(memory, &run->modules) || !test_target_find(suite->line, &run->target) ||
        !list_mod_paths(suite, run->target.package_path)) {
        return keel_fail_memory(error);
    }
    KeelStatus status = temporary_folder_make(memory, &run->user_folder, error);
    suite->package_path = run->target.package_path;
    suite->options = game_options(suite->host, suite->line);
    suite->options.modules = run->modules.items;
    suite->options.user_folder = run->user_folder;
    suite->options.seed = suite->line->has_seed ? suite->line->seed : DEFAULT_SEED;
    return status;
}

int test_command(Host *host, const CommandLine *line)
{
    TestRun run = {.suite = {.host = host, .line = line}};
    KeelError error;
    int status = EXIT_FAILURE;
    signals_catch_stop();
    if (prepare(&run, &error) == KEEL_OK) {
        status = run_runner(&run);
    } else {
        output_error(&host->output, "%s", error.message);
    }
    temporary_folder_remove(run.user_folder);
    test_target_free(&run.target);
    keel_array_free(&run.suite.mod_paths);
    keel_array_free(&run.modules);
    return status;
}
