#include "host/cli/trial.h"

#include "bindings/mods/startup.h"
#include "bindings/modules/testing.h"
#include "bindings/runtime/package.h"
#include "core/base/text.h"
#include "host/cli/game.h"
#include "host/cli/trial_harness.h"
#include "host/platform/signals.h"

#define TEST_FILES "tests/**_test.lua"

// A call of testing.step or testing.advance counts as one frame.
enum { WAIT_LIMIT_FRAMES = 36000 };

static bool has_failed(const Trial *trial)
{
    return trial->failure->size > 0 || trial->failure->failed;
}

void trial_fail(Trial *trial, const char *text, size_t size)
{
    if (has_failed(trial)) {
        return;
    }
    const TestClient *client = trial->network.running;
    if (client) {
        keel_buffer_append_text(trial->failure, "on the client '");
        keel_text_escape(trial->failure, client->name, strlen(client->name));
        keel_buffer_append_text(trial->failure, "': ");
    }
    keel_text_escape(trial->failure, text, size);
}

static void fail_with(Trial *trial, const char *text)
{
    trial_fail(trial, text, strlen(text));
}

static void fail_for_script_error(void *host, const char *package, const char *text)
{
    (void)package;
    fail_with(host, text ? text : "a script raised an error");
}

// The package under test, or NULL once it has been stopped.
static Package *find_subject(const Trial *trial, const Runtime *runtime)
{
    if (!trial->suite->line->game_path) {
        return runtime->game;
    }
    for (size_t i = 0; i < runtime->packages.count; i++) {
        Package *package = runtime->packages.items[i];
        if (package->role == PACKAGE_MOD && !package->vm.is_stopped &&
            strcmp(package->path, trial->suite->package_path) == 0) {
            return package;
        }
    }
    return NULL;
}

// Why no more frames will be run for the test, or NULL.
static const char *find_obstacle(const Runtime *runtime, int64_t waited, KeelError *error)
{
    if (runtime->is_quitting) {
        keel_error_set(error, "app.quit(%d) was called during the test", runtime->quit_status);
    } else if (!runtime_is_busy(runtime)) {
        keel_error_set(error, "the test waits here, and nothing is left that could wake it");
    } else if (waited >= WAIT_LIMIT_FRAMES) {
        keel_error_set(error,
                       "the test still waits here after %d frames; to pass more time than that, "
                       "call testing.advance",
                       WAIT_LIMIT_FRAMES);
    } else {
        return NULL;
    }
    return error->message;
}

static void play(Trial *trial, Runtime *runtime)
{
    if (!vm_call(&find_subject(trial, runtime)->vm, trial_spawn_harness, trial) &&
        find_subject(trial, runtime)) {
        fail_with(trial, "the test could not be started");
        return;
    }
    int64_t waited = 0;
    while ((!trial->is_finished || runtime->is_quitting) && !signals_stop_is_asked()) {
        Package *subject = find_subject(trial, runtime);
        if (!subject) {
            fail_with(trial, "the mod was stopped during the test; the log says why");
            return;
        }
        KeelError error;
        const char *obstacle = find_obstacle(runtime, waited, &error);
        if (obstacle) {
            if (!has_failed(trial)) {
                fail_with(trial, obstacle);
                vm_call(&subject->vm, trial_append_traceback, trial);
            }
            return;
        }
        waited += testing_is_stepping(runtime) ? 0 : 1;
        runtime_finish_work(runtime);
        runtime_step(runtime);
    }
}

static void list_test_files(Trial *trial, Runtime *runtime)
{
    KeelFileList files = {0};
    KeelError error;
    const Package *subject = find_subject(trial, runtime);
    if (keel_files_list(subject->files, TEST_FILES, runtime->memory, &files, &error) != KEEL_OK) {
        fail_with(trial, error.message);
    }
    for (size_t i = 0; i < files.count; i++) {
        const char *path = keel_file_path(files.items[i]);
        keel_buffer_append(trial->found, path, strlen(path) + 1);
    }
    keel_array_free(&files);
}

static void ignore_print(void *context, const char *text, size_t size)
{
    (void)context;
    (void)text;
    (void)size;
}

static void ignore_log(void *context, KeelLogLevel level, const char *package, const char *text,
                       size_t size)
{
    (void)level;
    (void)package;
    ignore_print(context, text, size);
}

static void ignore_progress(void *context, const char *text, double fraction)
{
    (void)fraction;
    ignore_print(context, text, 0);
}

// Listing is silent, except that the first trial of all says why a package does not load.
static KeelPlatform quieten(const Trial *trial)
{
    KeelPlatform platform = trial->suite->host->platform;
    platform.output.show_progress = ignore_progress;
    if (!trial->test) {
        platform.output.print = ignore_print;
    }
    if (!trial->test && trial->file) {
        platform.output.log = ignore_log;
    }
    return platform;
}

// A mod is tested beside the mods that it depends on, and no others but those of --mod.
static bool load_mods(const Suite *suite, Runtime *runtime)
{
    if (!suite->line->game_path) {
        return game_load_mods(runtime, suite->line);
    }
    if (!mods_find(runtime, words_from(&suite->mod_paths, 0))) {
        return false;
    }
    catalog_narrow(catalog_of(runtime));
    return mods_load_found(runtime);
}

static bool load_packages(Trial *trial, Runtime *runtime)
{
    const Suite *suite = trial->suite;
    const char *game_path = suite->line->game_path;
    if (!runtime_load_game(runtime, game_path ? game_path : suite->package_path)) {
        fail_with(trial, game_path ? "the game did not load" : "the package did not load");
        return false;
    }
    if (!load_mods(suite, runtime) || !find_subject(trial, runtime)) {
        fail_with(trial, "a mod did not load");
        return false;
    }
    return true;
}

// What the test's clients call.

static bool load_client(void *host, Runtime *runtime)
{
    return load_packages(host, runtime) &&
           vm_call(&find_subject(host, runtime)->vm, trial_spawn_harness, host);
}

static Package *find_clients_subject(void *host, const Runtime *runtime)
{
    return find_subject(host, runtime);
}

static void fail_for_client(void *host, const char *text)
{
    fail_with(host, text);
}

static void run_on(Trial *trial, Runtime *runtime)
{
    trial->network.host = (TestHost){load_client, find_clients_subject, fail_for_client};
    testing_set_network(runtime, &trial->network);
    if (!load_packages(trial, runtime)) {
        return;
    }
    if (trial->file) {
        play(trial, runtime);
    } else {
        list_test_files(trial, runtime);
    }
}

void trial_run(Trial *trial)
{
    const Suite *suite = trial->suite;
    KeelPlatform platform = quieten(trial);
    RuntimeOptions options = suite->options;
    options.platform = &platform;
    options.on_error = fail_for_script_error;
    options.host = trial;
    options.is_watched = true;
    bool has_network =
        test_network_open(&trial->network, suite->host->memory, options.seed, &platform.transport);
    Runtime *runtime = has_network ? game_create(suite->host, &options) : NULL;
    if (runtime) {
        run_on(trial, runtime);
        test_network_end_clients(&trial->network);
        game_close(runtime);
    } else {
        fail_with(trial, "the runtime could not be made");
    }
    test_network_close(&trial->network);
}
