#include "bindings/runtime/package.h"

#include "bindings/runtime/globals.h"
#include "bindings/runtime/registry.h"
#include "bindings/runtime/scripts.h"
#include "bindings/runtime/watchdog.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/heap.h"
#include "bindings/vm/interrupt.h"
#include "core/base/text.h"

Package *package_new(Runtime *runtime, PackageRole role)
{
    KeelMemory *memory = keel_memory_open(runtime->platform->allocator);
    Package *package = memory ? keel_allocate(memory, sizeof *package) : NULL;
    if (!package) {
        keel_memory_close(memory);
        return NULL;
    }
    package->vm.group = &runtime->vms;
    package->vm.memory = memory;
    package->runtime = runtime;
    package->role = role;
    return package;
}

static void look_for_overrides(Package *package)
{
    package->has_overrides =
        package->role == PACKAGE_MOD && keel_overrides_exist(package->files, package->vm.memory);
}

KeelStatus package_refresh_files(Package *package, KeelError *error)
{
    KeelStatus status = keel_files_refresh(package->files, error);
    look_for_overrides(package);
    return status;
}

KeelStatus package_open(Package *package)
{
    look_for_overrides(package);
    package->runtime->have_overrides_changed |= package->has_overrides;
    package->vm.name = package->manifest.name;
    KeelStatus status = vm_open(&package->vm);
    if (status == KEEL_OK && !vm_try(&package->vm, globals_open, NULL, NULL)) {
        vm_close(&package->vm);
        return KEEL_NO_MEMORY;
    }
    watchdog_limit(package);
    return status;
}

void package_halt(Package *package)
{
    package->vm.is_stopped = true;
    heap_set_limit(&package->vm, 0); // others may go on with what is on its account
    package->runtime->has_stopped_packages = true;
    package->runtime->have_overrides_changed |= package->has_overrides;
    interrupt_begin(&package->vm, INTERRUPT_QUIETLY);
}

void package_stop(Package *package)
{
    package_halt(package);
    package->is_released = true;
    registry_release_package(package);
}

void package_free(Package *package)
{
    if (!package) {
        return;
    }
    KeelMemory *memory = package->vm.memory;
    package_stop(package);
    vm_close(&package->vm);
    scripts_free(package);
    keel_manifest_free(&package->manifest);
    keel_files_release(package->files);
    keel_free(package->path);
    keel_free(package->lone_script);
    keel_free(package);
    keel_memory_close(memory);
}

Package *package_of(lua_State *L)
{
    vm_refuse_finalizer(L);
    return package_of_vm(vm_of(L));
}

Runtime *runtime_of(lua_State *L)
{
    return package_of(L)->runtime;
}

void check_not_mod(lua_State *L, const char *action)
{
    if (package_of(L)->role == PACKAGE_MOD) {
        raise_error(L, "a mod cannot %s; send the game a message instead", action);
    }
}

static bool is_running_as(const Package *package, const char *name, size_t size)
{
    const char *own = package->manifest.name;
    return !package->vm.is_stopped && strlen(own) == size && memcmp(own, name, size) == 0;
}

Package *package_find(const Runtime *runtime, const char *name, size_t size)
{
    for (size_t i = 0; i < runtime->packages.count; i++) {
        if (is_running_as(runtime->packages.items[i], name, size)) {
            return runtime->packages.items[i];
        }
    }
    return is_running_as(runtime->builtin, name, size) ? runtime->builtin : NULL;
}

static const Package *find_owner(const Runtime *runtime, const KeelFiles *files)
{
    for (size_t i = 0; i < runtime->packages.count; i++) {
        if (runtime->packages.items[i]->files == files) {
            return runtime->packages.items[i];
        }
    }
    return NULL;
}

KeelFileOrigin package_find_origin(const Runtime *runtime, KeelFileOrigin own)
{
    const Package *owner = find_owner(runtime, own.files);
    for (size_t i = runtime->packages.count; owner && i-- > 0;) {
        const Package *mod = runtime->packages.items[i];
        if (!mod->has_overrides || mod->vm.is_stopped) {
            continue;
        }
        const KeelFile *file = keel_override_find(mod->files, owner->vm.name, own.file);
        if (file) {
            return (KeelFileOrigin){mod->files, file};
        }
    }
    return own;
}

static KeelStatus fail_unknown_package(const Runtime *runtime, const char *name, size_t size,
                                       KeelError *error)
{
    KeelError wanted;
    keel_error_set(&wanted, "%.*s", (int)size, name);
    KeelNearest nearest = {.wanted = wanted.message};
    for (size_t i = 0; i < runtime->packages.count; i++) {
        keel_nearest_offer(&nearest, runtime->packages.items[i]->manifest.name);
    }
    return keel_fail(error, KEEL_NOT_FOUND, "%s: no package '%s' is loaded%s", name, wanted.message,
                     keel_nearest_hint(&nearest));
}

KeelStatus package_resolve(Package *caller, const char *name, Package **package, const char **rest,
                           KeelError *error)
{
    size_t size = strcspn(name, ":/");
    if (name[size] != ':') {
        *package = caller;
        *rest = name;
        return KEEL_OK;
    }
    Package *named = package_find(caller->runtime, name, size);
    if (!named) {
        return fail_unknown_package(caller->runtime, name, size, error);
    }
    *package = named;
    *rest = name + size + 1;
    return KEEL_OK;
}
