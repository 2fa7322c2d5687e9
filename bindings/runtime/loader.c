#include "bindings/runtime/loader.h"

#include "bindings/runtime/scripts.h"
#include "bindings/runtime/tracing.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "core/packages/path.h"

// Its address is the Lua registry's key for a lone script, between its loading and its start.
static const char lone_script_key;

static bool is_lone_script(const char *path)
{
    return keel_path_has_extension(path, ".lua");
}

// The package `main`, whose files are those in a folder.
static KeelStatus read_loose(Package *package, const char *folder, size_t size, KeelError *error)
{
    KeelMemory *memory = package->vm.memory;
    package->path = keel_copy_bytes(memory, folder, size);
    if (!package->path ||
        keel_manifest_make(memory, "main", "0", "main", &package->manifest) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    return keel_files_open_loose(package->runtime->platform, memory, package->path, &package->files,
                                 error);
}

static KeelStatus read_lone_script(Package *package, const char *path, KeelError *error)
{
    package->lone_script = keel_copy_text(package->vm.memory, path);
    if (!package->lone_script) {
        return keel_fail_memory(error);
    }
    const char *slash = strrchr(path, '/');
    return slash ? read_loose(package, path, (size_t)(slash - path) + (slash == path), error)
                 : read_loose(package, ".", 1, error);
}

static void hint_at_folder(const Package *package, const char *path)
{
    const KeelFile *manifest = NULL;
    if (keel_text_ends_with(path, "init.lua") &&
        keel_files_find(package->files, "mod.ini", &manifest, NULL) == KEEL_OK) {
        runtime_log(package->runtime, KEEL_LOG_WARNING,
                    "%s runs as a lone script; to run its package, name the folder", path);
    }
}

static KeelStatus check_init(const Package *package, KeelError *error)
{
    const KeelFile *init = NULL;
    KeelStatus status = keel_files_find(package->files, "init.lua", &init, error);
    if (status == KEEL_NOT_FOUND) {
        return keel_fail(error, KEEL_NOT_FOUND, "%s has no init.lua; put one beside its mod.ini",
                         package->path);
    }
    return status;
}

// The game loads first, so a package that requires another can only be a mod.
static KeelStatus check_game(const Package *package, KeelError *error)
{
    const KeelDependencies *dependencies = &package->manifest.dependencies;
    for (size_t i = 0; i < dependencies->count; i++) {
        const KeelDependency *dependency = &dependencies->items[i];
        if (dependency->kind == KEEL_DEPENDENCY_REQUIRED && strcmp(dependency->name, "keel") != 0) {
            return keel_fail(error, KEEL_INVALID,
                             "%s is a mod, since it depends on %s; name its game, as in "
                             "`keel test %s --game GAME` or `keel run GAME --mod %s`",
                             package->manifest.name, dependency->name, package->path,
                             package->path);
        }
    }
    KeelError reason;
    if (keel_manifest_check_keel(&package->manifest, &reason) != KEEL_OK) {
        return keel_fail(error, KEEL_REFUSED, "%s cannot run: %s", package->path, reason.message);
    }
    return KEEL_OK;
}

static KeelStatus read_package(Package *package, const char *path, KeelError *error)
{
    const KeelPlatform *platform = package->runtime->platform;
    KeelMemory *memory = package->vm.memory;
    package->path = keel_copy_text(memory, path);
    if (!package->path) {
        return keel_fail_memory(error);
    }
    if (keel_text_ends_with(path, "mod.ini")) {
        return keel_fail(error, KEEL_INVALID, "%s is a manifest; name the folder that holds it",
                         path);
    }
    KeelStatus status = keel_files_open(platform, memory, path, &package->files, error);
    if (status == KEEL_OK) {
        status = keel_manifest_read(platform, memory, package->files, &package->manifest, error);
    }
    if (status == KEEL_OK) {
        status = check_game(package, error);
    }
    return status == KEEL_OK ? check_init(package, error) : status;
}

static KeelStatus choose_user_folder(Runtime *runtime, const char *game, KeelError *error)
{
    KeelBuffer folder = {.memory = runtime->memory};
    if (runtime->options.user_folder) {
        keel_buffer_append_text(&folder, runtime->options.user_folder);
    } else if (runtime->options.data_folder) {
        keel_buffer_format(&folder, "%s/%s", runtime->options.data_folder, game);
    }
    runtime->user_folder = folder.bytes;
    return folder.failed ? keel_fail_memory(error) : KEEL_OK;
}

// Gives a package that has been read its state and its place in the load order.
static KeelStatus admit(Package *package, KeelError *error)
{
    Runtime *runtime = package->runtime;
    const char *name = package->manifest.name;
    const Package *namesake = package_find(runtime, name, strlen(name));
    if (namesake) {
        return keel_fail(error, KEEL_REFUSED, "%s: the name '%s' is taken by %s; choose another",
                         package->path, name, namesake->path ? namesake->path : "Keel itself");
    }
    package->order = runtime->next_order++;
    if (package_open(package) != KEEL_OK ||
        !keel_array_push(runtime->memory, &runtime->packages, package)) {
        return keel_fail_memory(error);
    }
    if (package->role != PACKAGE_GAME) {
        return KEEL_OK;
    }
    runtime->game = package;
    return choose_user_folder(runtime, name, error);
}

static bool is_admitted(const Package *package)
{
    const Runtime *runtime = package->runtime;
    for (size_t i = 0; i < runtime->packages.count; i++) {
        if (runtime->packages.items[i] == package) {
            return true;
        }
    }
    return false;
}

static void discard(Package *package)
{
    Runtime *runtime = package->runtime;
    package_stop(package);
    if (runtime->vms.current && is_admitted(package)) {
        return; // a script asked for it, and whatever called that may be going through the list
    }
    for (size_t i = 0; i < runtime->packages.count; i++) {
        if (runtime->packages.items[i] == package) {
            keel_array_remove(&runtime->packages, i);
        }
    }
    if (runtime->game == package) {
        runtime->game = NULL;
    }
    package_free(package);
}

void loader_free_stopped(Runtime *runtime)
{
    for (size_t i = runtime->packages.count; i-- > 0;) {
        if (runtime->packages.items[i]->vm.is_stopped) {
            discard(runtime->packages.items[i]);
        }
    }
    // A release may have run a script that stopped one more.
    runtime->has_stopped_packages = false;
    for (size_t i = 0; i < runtime->packages.count; i++) {
        runtime->has_stopped_packages |= runtime->packages.items[i]->vm.is_stopped;
    }
}

static void compile_lone_script(lua_State *L, void *unused)
{
    (void)unused;
    script_push_lone(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &lone_script_key);
}

static void run_init(lua_State *L, void *package)
{
    script_push(L, package, "init.lua");
    script_run_top_level(L, 0, 0);
}

void loader_note_failure(Runtime *runtime, const char *text)
{
    keel_free(runtime->load_failure);
    runtime->load_failure = keel_copy_text(runtime->memory, text);
}

static bool load_game(Runtime *runtime, const char *path)
{
    Package *package = package_new(runtime, PACKAGE_GAME);
    if (!package) {
        runtime_log(runtime, KEEL_LOG_ERROR, "%s: not enough memory", path);
        return false;
    }
    KeelError error;
    bool is_lone = is_lone_script(path);
    KeelStatus status = (is_lone ? read_lone_script : read_package)(package, path, &error);
    if (status == KEEL_OK && is_lone) {
        hint_at_folder(package, path);
    }
    if (status == KEEL_OK) {
        status = admit(package, &error);
    }
    if (status != KEEL_OK) {
        runtime_log(runtime, KEEL_LOG_ERROR, "%s", error.message);
        loader_note_failure(runtime, error.message);
    } else if (vm_call(&package->vm, is_lone ? compile_lone_script : run_init, package) ||
               runtime->is_quitting) {
        package->has_loaded = true;
        return true;
    }
    discard(package);
    return false;
}

bool runtime_load_game(Runtime *runtime, const char *path)
{
    bool is_loaded = false;
    TRACED(runtime, trace_begin(runtime, "load", path), is_loaded = load_game(runtime, path));
    runtime->game_failed |= !is_loaded;
    return is_loaded;
}

bool runtime_load_empty_game(Runtime *runtime, const char *folder)
{
    KeelError error;
    Package *package = package_new(runtime, PACKAGE_GAME);
    KeelStatus status =
        package ? read_loose(package, folder, strlen(folder), &error) : keel_fail_memory(&error);
    if (status == KEEL_OK && admit(package, &error) == KEEL_OK) {
        return true;
    }
    runtime_log(runtime, KEEL_LOG_ERROR, "%s", error.message);
    runtime->game_failed = true;
    if (package) {
        discard(package);
    }
    return false;
}

static bool start_read_mod(Package *package, KeelError *reason)
{
    if (check_init(package, reason) != KEEL_OK || admit(package, reason) != KEEL_OK) {
        return false;
    }
    keel_error_set(reason, "its init.lua failed");
    package->load_error = reason;
    package->has_loaded = vm_call(&package->vm, run_init, package) || package->runtime->is_quitting;
    package->load_error = NULL;
    return package->has_loaded;
}

bool loader_load_read_mod(Runtime *runtime, const char *path, KeelFiles *files,
                          const KeelManifest *manifest, KeelError *reason)
{
    keel_error_set(reason, "%s", keel_status_text(KEEL_NO_MEMORY));
    Package *package = package_new(runtime, PACKAGE_MOD);
    if (!package) {
        return false;
    }
    keel_files_retain(files);
    package->files = files;
    package->path = keel_copy_text(package->vm.memory, path);
    bool is_loaded = false;
    if (package->path &&
        keel_manifest_copy(package->vm.memory, manifest, &package->manifest) == KEEL_OK) {
        TRACED(runtime, trace_begin(runtime, "load", path),
               is_loaded = start_read_mod(package, reason));
    }
    if (!is_loaded) {
        discard(package);
    }
    return is_loaded;
}

KeelStatus loader_add_builtin(Runtime *runtime)
{
    Package *package = package_new(runtime, PACKAGE_BUILTIN);
    runtime->builtin = package;
    if (!package) {
        return KEEL_NO_MEMORY;
    }
    package->order = UINT32_MAX;
    KeelMemory *memory = package->vm.memory;
    KeelStatus status =
        keel_manifest_make(memory, "keel", KEEL_VERSION, "Keel", &package->manifest);
    if (status != KEEL_OK) {
        return status;
    }
    return keel_files_open_embedded(memory, runtime->options.builtin_files,
                                    runtime->options.builtin_file_count, &package->files, NULL);
}

static void start_lone_script(lua_State *L, void *unused)
{
    (void)unused;
    lua_rawgetp(L, LUA_REGISTRYINDEX, &lone_script_key);
    script_spawn(L, NULL);
}

void loader_start_lone_script(Runtime *runtime)
{
    if (runtime->game && runtime->game->lone_script) {
        vm_call(&runtime->game->vm, start_lone_script, NULL);
    }
}

static void start_builtin(lua_State *L, void *path)
{
    script_push(L, package_of(L), path);
    script_spawn(L, NULL);
}

bool runtime_run_builtin(Runtime *runtime, const char *path)
{
    Package *package = runtime->builtin;
    if (!package->vm.main && package_open(package) != KEEL_OK) {
        runtime_log(runtime, KEEL_LOG_ERROR, "keel:%s: not enough memory", path);
        runtime->game_failed = true;
        return false;
    }
    return vm_call(&package->vm, start_builtin, (void *)path);
}
