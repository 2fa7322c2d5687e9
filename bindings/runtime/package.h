// A game, a mod or Keel's own scripts: a manifest, files and a Lua state.
#pragma once

#include "bindings/runtime/runtime.h"
#include "core/packages/manifest.h"
#include "core/packages/overrides.h"

typedef enum PackageRole {
    PACKAGE_GAME,
    PACKAGE_MOD,
    PACKAGE_BUILTIN, // `keel`: trusted like the game
} PackageRole;

// Lives until the runtime is destroyed, or, once stopped, until the next gap between frames.
struct Package {
    Vm vm; // vm.name is the package's name, and vm.memory its account
    Runtime *runtime;
    PackageRole role;
    bool has_loaded;
    KeelError *load_error; // while a mod's init.lua runs: gets the reason why it would be skipped
    bool has_overrides;
    bool is_released; // package_stop has begun
    uint32_t order;   // its place in the load order

    KeelManifest manifest;
    KeelFiles *files;
    char *path;        // the folder or zip; for a lone script, its folder
    char *lone_script; // its path as it was given; NULL for a real package

    KeelMap scripts;         // see scripts.h
    KeelList loaded_scripts; // each after those that it required

    KeelList entries;     // all that it has added, oldest first
    const char *top_file; // the file whose top level is running, or NULL
};

// Makes a package with no manifest, files or state. NULL when out of memory.
Package *package_new(Runtime *runtime, PackageRole role);

// Opens the Lua state of a package that has its manifest.
KeelStatus package_open(Package *package);

// Stops it first. No call into it may be in progress. Harmless on NULL.
void package_free(Package *package);

static inline Package *package_of_vm(Vm *vm)
{
    return KEEL_CONTAINER(vm, Package, vm);
}

// The calling package and its runtime. They raise inside a script's __gc.
Package *package_of(lua_State *L);
Runtime *runtime_of(lua_State *L);

// Raises if the caller is a mod. `action` completes "a mod cannot".
void check_not_mod(lua_State *L, const char *action);

// NULL unless a running package has that name.
Package *package_find(const Runtime *runtime, const char *name, size_t size);

// Splits "package:rest", where a bare name means `caller`. `rest` points into `name`.
KeelStatus package_resolve(Package *caller, const char *name, Package **package, const char **rest,
                           KeelError *error);

// What to read for a package's file: the override of the last running mod that has one, or
// else the file itself.
KeelFileOrigin package_find_origin(const Runtime *runtime, KeelFileOrigin own);

// Looks at the package's folder again.
KeelStatus package_refresh_files(Package *package, KeelError *error);

// It runs no more Lua from now on. Follow it with package_stop.
void package_halt(Package *package);

// Halts it, and releases all that it added.
void package_stop(Package *package);
