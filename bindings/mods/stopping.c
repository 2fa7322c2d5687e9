#include "bindings/mods/stopping.h"

#include "bindings/mods/startup.h"

static bool needs(const Package *package, const char *name)
{
    const KeelDependencies *dependencies = &package->manifest.dependencies;
    for (size_t i = 0; i < dependencies->count; i++) {
        const KeelDependency *dependency = &dependencies->items[i];
        if (dependency->kind == KEEL_DEPENDENCY_REQUIRED && strcmp(dependency->name, name) == 0) {
            return true;
        }
    }
    return false;
}

static void halt(Package *mod, const char *reason, KeelLogLevel level)
{
    Runtime *runtime = mod->runtime;
    Catalog *catalog = catalog_of(runtime);
    Mod *record = catalog_find(catalog, mod->vm.name);
    if (record) {
        catalog_set_state(catalog, record, MOD_STOPPED, reason);
    }
    package_halt(mod);
    runtime_log(runtime, level, "the mod %s was stopped: %s", mod->vm.name, reason);
}

// The reason of a mod that needs one that has stopped. False if it needs none.
static bool explain_loss(const Package *package, KeelError *reason)
{
    const Runtime *runtime = package->runtime;
    for (size_t i = 0; runtime->packages.items[i] != package; i++) {
        const Package *other = runtime->packages.items[i];
        const char *name = other->vm.name;
        if (other->vm.is_stopped && !other->is_released && needs(package, name)) {
            const Mod *record = catalog_find(catalog_of(runtime), name);
            const char *cause = record && record->reason ? record->reason : "for no known reason";
            keel_error_set(reason, "it needs %s, which was stopped: %.*s", name,
                           (int)strcspn(cause, "\n"), cause);
            return true;
        }
    }
    return false;
}

// All are halted before any is released, since a release may call the others' listeners. A mod
// comes after those that it needs, so one pass finds every dependant.
static void stop(Package *mod, const char *reason, KeelLogLevel level)
{
    if (mod->vm.is_stopped) {
        return;
    }
    const Runtime *runtime = mod->runtime;
    halt(mod, reason, level);
    for (size_t i = 0; i < runtime->packages.count; i++) {
        Package *other = runtime->packages.items[i];
        KeelError loss;
        if (other->role == PACKAGE_MOD && !other->vm.is_stopped && explain_loss(other, &loss)) {
            halt(other, loss.message, KEEL_LOG_WARNING);
        }
    }
    for (size_t i = runtime->packages.count; i-- > 0;) {
        Package *other = runtime->packages.items[i];
        if (other->vm.is_stopped && !other->is_released) {
            package_stop(other);
        }
    }
}

void mod_stop(Package *mod, const char *reason)
{
    stop(mod, reason, KEEL_LOG_ERROR);
}

void mod_unload(Package *mod)
{
    stop(mod, "the game unloaded it", KEEL_LOG_INFO);
}
