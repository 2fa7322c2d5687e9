// Making a runtime from the engine's options, and freeing it.
#include "bindings/modules/modules.h"
#include "bindings/runtime/package.h"
#include "core/base/version.h"
#include "core/settings/layers.h"
#include "host/library/embedding.h"
#include "host/platform/builtin.h"

#include <math.h>
#include <uv.h>

static const double LOWEST_RATE = 0.001;

const char *keel_library_version(void)
{
    return KEEL_VERSION;
}

// What an older keel.h lacks stays zero. What a newer one adds must be zero.
static KeelResult read_struct(void *own, size_t own_size, const void *given, size_t size)
{
    if (!given) {
        return KEEL_SUCCESS;
    }
    memcpy(own, given, size < own_size ? size : own_size);
    for (size_t i = own_size; i < size; i++) {
        if (((const char *)given)[i] != 0) {
            return call_fail(KEEL_ERROR_REFUSED,
                             "keel_create: an option needs a newer libkeel than " KEEL_VERSION);
        }
    }
    return KEEL_SUCCESS;
}

static bool is_empty(const char *path)
{
    return path && path[0] == '\0';
}

static const char *find_bad_option(const KeelOptions *options, const KeelPlatformTable *table)
{
    if (options->rate != 0 && !(options->rate >= LOWEST_RATE && options->rate <= KEEL_RATE_LIMIT)) {
        return "'rate' must be from 0.001 to 1000, or 0 for the default";
    }
    if (!isfinite(options->cpu_limit) || options->cpu_limit < 0) {
        return "'cpu_limit' must be a number of seconds, or 0 for the default";
    }
    if (is_empty(options->user_folder) || is_empty(options->console_path) ||
        is_empty(options->screen_folder)) {
        return "'user_folder', 'console_path' and 'screen_folder' must each be a path, or NULL";
    }
    if (options->stores_nothing && options->user_folder) {
        return "give 'user_folder' or 'stores_nothing', not both";
    }
    if (options->console_path && !options->serves_console) {
        return "'console_path' needs 'serves_console'";
    }
    bool has_any = table->inspect_file || table->read_file || table->list_folder ||
                   table->write_file || table->remove_file;
    if (has_any && !(table->inspect_file && table->read_file && table->list_folder)) {
        return "the engine's files need all of 'inspect_file', 'read_file' and 'list_folder'";
    }
    return NULL;
}

static KeelResult check_options(const KeelOptions *options, const KeelPlatformTable *table)
{
    const char *problem = find_bad_option(options, table);
    if (problem) {
        return call_fail(KEEL_ERROR_INVALID, "keel_create: %s", problem);
    }
    for (const char *const *setting = options->settings; setting && *setting; setting++) {
        if (!keel_settings_is_override(*setting)) {
            return call_fail(KEEL_ERROR_INVALID,
                             "keel_create: write the setting '%s' as PACKAGE:BLOCK.KEY=VALUE",
                             *setting);
        }
    }
    return KEEL_SUCCESS;
}

// The copy lasts as long as the runtime. NULL stays NULL.
static bool keep_text(KeelRuntime *runtime, const char *text, const char **kept)
{
    KeelMemory *memory = runtime->host.memory;
    char *copy = text ? keel_copy_text(memory, text) : NULL;
    if (text && (!copy || !keel_array_push(memory, &runtime->texts, copy))) {
        keel_free(copy);
        return false;
    }
    *kept = copy;
    return true;
}

static bool keep_list(KeelRuntime *runtime, const char *const *list, TextList *kept)
{
    KeelMemory *memory = runtime->host.memory;
    size_t count = 0;
    while (list && list[count]) {
        count++;
    }
    const char **items = keel_allocate(memory, (count + 1) * sizeof *items);
    if (!items || !keel_array_push(memory, &runtime->texts, (char *)items)) {
        keel_free(items);
        return false;
    }
    *kept = (TextList){items, count};
    for (size_t i = 0; i < count; i++) {
        if (!keep_text(runtime, list[i], &items[i])) {
            return false;
        }
    }
    return true;
}

static bool list_modules(KeelRuntime *runtime)
{
    size_t count = 0;
    while (standard_modules[count]) {
        count++;
    }
    runtime->modules = keel_allocate(runtime->host.memory, (count + 2) * sizeof(Module *));
    if (!runtime->modules) {
        return false;
    }
    memcpy(runtime->modules, standard_modules, count * sizeof(Module *));
    runtime->modules[count] = &engine_module;
    return true;
}

static bool open_core(KeelRuntime *runtime, const KeelOptions *options)
{
    RuntimeOptions core = {
        .platform = &runtime->platform,
        .modules = runtime->modules,
        .builtin_files = builtin_files,
        .builtin_file_count = builtin_file_count,
        .rate = options->rate,
        .cpu_limit = options->cpu_limit,
        .memory_limit = options->memory_limit,
        .is_watched = true,
        .has_seed = true,
        .seed = options->has_seed ? options->seed : (int64_t)uv_hrtime(),
        .data_folder = options->stores_nothing ? NULL : runtime->host.data_folder,
        .host = runtime,
    };
    // The engine's holds and listeners belong to the package `keel`, so that opens at once.
    return keep_text(runtime, options->user_folder, &core.user_folder) &&
           keep_list(runtime, options->arguments, &core.arguments) &&
           keep_list(runtime, options->settings, &core.setting_overrides) &&
           runtime_create(&core, &runtime->core) == KEEL_OK &&
           package_open(runtime->core->builtin) == KEEL_OK;
}

static KeelResult open_parts(KeelRuntime *runtime, const KeelOptions *options)
{
    if (!engine_platform_open(runtime, options) || !list_modules(runtime) ||
        !keep_list(runtime, options->mods, &runtime->mods) ||
        !keep_text(runtime, options->console_path, &runtime->console_path) ||
        !keep_text(runtime, options->screen_folder, &runtime->host.screen.folder)) {
        return call_result(KEEL_NO_MEMORY, NULL);
    }
    if (options->serves_console) {
        host_open_missing_streams();
        KeelError error;
        KeelStatus status = console_server_open(runtime->host.memory, &runtime->console, &error);
        RETURN_IF_FAILED(call_result(status, &error));
        runtime->platform.console = console_server_port(runtime->console);
    }
    return call_result(open_core(runtime, options) ? KEEL_OK : KEEL_NO_MEMORY, NULL);
}

static void free_runtime(KeelRuntime *runtime, int status)
{
    // What the last finalizers and log entries ask of it is refused.
    Runtime *core = runtime->core;
    runtime->core = NULL;
    runtime_destroy(core);
    console_server_close(runtime->console, status);
    engine_holds_free(&runtime->holds);
    for (size_t i = 0; i < runtime->engine_modules.count; i++) {
        keel_free(runtime->engine_modules.items[i].name);
    }
    keel_array_free(&runtime->engine_modules);
    for (size_t i = 0; i < runtime->texts.count; i++) {
        keel_free(runtime->texts.items[i]);
    }
    keel_array_free(&runtime->texts);
    keel_free(runtime->modules);
    host_close_machine(&runtime->host);
    pthread_cond_destroy(&runtime->jobs.has_finished);
    pthread_mutex_destroy(&runtime->jobs.lock);
    keel_free(runtime);
}

static KeelRuntime *allocate_runtime(const KeelPlatformTable *table, void *context)
{
    KeelAllocator allocator = keel_system_allocator;
    if (table->resize) {
        allocator = (KeelAllocator){.resize = table->resize, .context = context};
    }
    KeelMemory *memory = keel_memory_open(allocator);
    KeelRuntime *runtime = memory ? keel_allocate(memory, sizeof *runtime) : NULL;
    keel_memory_close(memory);
    if (runtime) {
        *runtime = (KeelRuntime){
            .platform.allocator = allocator,
            .engine = *table,
            .context = context,
            .thread = pthread_self(),
            .holds.lock = PTHREAD_MUTEX_INITIALIZER,
            .jobs = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER},
        };
    }
    return runtime;
}

KeelResult keel_create_sized(const KeelOptions *options, size_t options_size, size_t platform_size,
                             KeelRuntime **runtime)
{
    if (!runtime) {
        return call_missing("keel_create", "runtime");
    }
    *runtime = NULL;
    KeelOptions own = {0};
    KeelPlatformTable table = {0};
    RETURN_IF_FAILED(read_struct(&own, sizeof own, options, options_size));
    RETURN_IF_FAILED(read_struct(&table, sizeof table, own.platform, platform_size));
    RETURN_IF_FAILED(check_options(&own, &table));
    KeelRuntime *made = allocate_runtime(&table, own.context);
    if (!made) {
        return call_result(KEEL_NO_MEMORY, NULL);
    }
    KeelResult result = open_parts(made, &own);
    if (result == KEEL_SUCCESS) {
        *runtime = made;
    } else {
        free_runtime(made, 1);
    }
    return result;
}

KeelResult keel_destroy(KeelRuntime *runtime)
{
    if (runtime) {
        int status = 0;
        RETURN_IF_FAILED(call_check_outside(runtime, __func__));
        keel_end(runtime, &status);
        free_runtime(runtime, status);
    }
    return KEEL_SUCCESS;
}
