/// The files of packages, read-only and at once. `keel.bundle` reads without holding up a frame.
/// A path is `"img/logo.png"` in the caller's own package, or `"base:img/logo.png"` in another.
/// @module files
#include "bindings/modules/modules.h"
#include "bindings/runtime/package.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/scratch.h"

#include <string.h>

// Running out of memory raises. The other failures are expected ones.
static bool find_file(lua_State *L, KeelFileOrigin *found, KeelError *error)
{
    const char *path = check_text(L, 1);
    Package *package = NULL;
    KeelStatus status = package_resolve(package_of(L), path, &package, &path, error);
    if (status == KEEL_OK) {
        found->files = package->files;
        status = keel_files_find(package->files, path, &found->file, error);
    }
    check_memory(L, status != KEEL_NO_MEMORY);
    return status == KEEL_OK;
}

static KeelStatus read_with_fallback(const Runtime *runtime, KeelFileOrigin own, KeelBuffer *bytes,
                                     KeelError *error)
{
    KeelFileOrigin origin = package_find_origin(runtime, own);
    KeelStatus status = keel_files_read(origin.files, origin.file, KEEL_FILE_LIMIT, bytes, error);
    if (status == KEEL_OK || status == KEEL_NO_MEMORY || origin.file == own.file) {
        return status;
    }
    keel_override_report_broken(&runtime->platform->output, runtime->memory, origin.file,
                                error->message);
    keel_buffer_free(bytes);
    return keel_files_read(own.files, own.file, KEEL_FILE_LIMIT, bytes, error);
}

/// The bytes of a file, or nil and a message if it is missing or damaged.
/// @param path string
/// @return string? bytes, string? message
static int l_files_read(lua_State *L)
{
    check_text(L, 1);
    KeelBuffer *bytes = push_scratch(L);
    KeelFileOrigin own = {0};
    KeelError error;
    if (!find_file(L, &own, &error)) {
        return push_failure(L, error.message);
    }
    if (read_with_fallback(runtime_of(L), own, bytes, &error) != KEEL_OK) {
        return push_failure(L, error.message);
    }
    push_buffer_text(L, bytes);
    return 1;
}

/// Whether there is a file at the path. A folder is not a file.
/// @param path string
/// @return boolean exists
static int l_files_exists(lua_State *L)
{
    KeelFileOrigin own = {0};
    lua_pushboolean(L, find_file(L, &own, NULL));
    return 1;
}

// Appends each match's path and a NUL. It names the package if the glob did, or if a colon in the
// path would otherwise be taken for that.
static KeelStatus collect_paths(Package *package, const char *glob, bool names_package,
                                KeelBuffer *paths, KeelError *error)
{
    KeelFileList list = {0};
    KeelStatus status = keel_files_list(package->files, glob, paths->memory, &list, error);
    for (size_t i = 0; i < list.count; i++) {
        const char *path = keel_file_path(list.items[i]);
        if (names_package || strchr(path, ':')) {
            keel_buffer_format(paths, "%s:", package->vm.name);
        }
        keel_buffer_append(paths, path, strlen(path) + 1);
    }
    keel_array_free(&list);
    return paths->failed ? keel_fail_memory(error) : status;
}

/// The paths of the files that match a glob, sorted. They name their package if the glob does.
/// Gives nil and a message if there is no such package, or its folder cannot be read.
/// @param glob string such as `"levels/*.json"` or `"base:img/**"`
/// @return string[]? paths, string? message
static int l_files_list(lua_State *L)
{
    const char *name = check_text(L, 1);
    KeelBuffer *paths = push_scratch(L);
    Package *package = NULL;
    const char *glob = NULL;
    KeelError error;
    if (package_resolve(package_of(L), name, &package, &glob, &error) != KEEL_OK) {
        return push_failure(L, error.message);
    }
    KeelStatus status = collect_paths(package, glob, glob != name, paths, &error);
    check_memory(L, status != KEEL_NO_MEMORY);
    if (status == KEEL_IO_ERROR) {
        return push_failure(L, error.message);
    }
    if (status != KEEL_OK) {
        raise_argument(L, 1, "%s", error.message);
    }
    lua_newtable(L);
    lua_Integer count = 0;
    for (size_t at = 0; at < paths->size; at += strlen(paths->bytes + at) + 1) {
        lua_pushstring(L, paths->bytes + at);
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

static int open_files(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"read", l_files_read},
        {"exists", l_files_exists},
        {"list", l_files_list},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
    return 1;
}

const Module files_module = {.name = "files", .open = open_files};
