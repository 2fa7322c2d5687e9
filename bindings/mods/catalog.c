#include "bindings/mods/catalog_private.h"

#include "core/base/log.h"
#include "core/base/text.h"
#include "core/base/version.h"

// Of a longer chain of reasons, the end is kept: the first cause is there.
enum { CHAIN_LIMIT = 700 };

const char *mod_state_name(ModState state)
{
    static const char *const NAMES[] = {"pending", "loaded", "skipped", "stopped", "disabled"};
    return NAMES[state];
}

Mod *catalog_find(const Catalog *catalog, const char *name)
{
    return keel_map_get(&catalog->by_name, name, strlen(name));
}

void catalog_set_state(Catalog *catalog, Mod *mod, ModState state, const char *reason)
{
    char *copy = reason ? keel_copy_text(catalog->memory, reason) : NULL;
    keel_free(mod->reason);
    mod->reason = copy;
    mod->state = state;
    mod->is_stop_told = false;
}

// The version of the game or of Keel, if the name is theirs.
static const char *host_version(const Catalog *catalog, const char *name)
{
    if (catalog->game && strcmp(name, catalog->game->name) == 0) {
        return catalog->game->version;
    }
    return strcmp(name, "keel") == 0 ? KEEL_VERSION : NULL;
}

static const char *loaded_version(const Catalog *catalog, const char *name)
{
    const Mod *mod = catalog_find(catalog, name);
    return mod && mod->state == MOD_LOADED ? mod->manifest.version : host_version(catalog, name);
}

static void explain_missing(const Catalog *catalog, const char *name, KeelError *reason)
{
    KeelNearest nearest = {.wanted = name};
    if (catalog->game) {
        keel_nearest_offer(&nearest, catalog->game->name);
    }
    for (size_t i = 0; i < catalog->mods.count; i++) {
        keel_nearest_offer(&nearest, catalog->mods.items[i]->manifest.name);
    }
    keel_error_set(reason, "it needs %s, which is not installed%s", name,
                   keel_nearest_hint(&nearest));
}

static void explain_absence(const Catalog *catalog, const char *name, KeelError *reason)
{
    const Mod *mod = catalog_find(catalog, name);
    if (!mod) {
        explain_missing(catalog, name, reason);
    } else if (mod->state == MOD_PENDING) {
        keel_error_set(reason, "it needs %s, which has not loaded yet", name);
    } else if (!mod->reason) {
        keel_error_set(reason, "it needs %s, which is %s", name, mod_state_name(mod->state));
    } else {
        size_t size = strlen(mod->reason);
        const char *end =
            size > CHAIN_LIMIT ? strstr(mod->reason + size - CHAIN_LIMIT, ": ") : NULL;
        keel_error_set(reason, "it needs %s, which was %s: %s%s", name, mod_state_name(mod->state),
                       end ? "..." : "", end ? end : mod->reason);
    }
}

static bool is_met(const Catalog *catalog, const KeelDependency *dependency, KeelError *reason)
{
    const char *name = dependency->name;
    const char *version = loaded_version(catalog, name);
    if (keel_dependency_allows(dependency, version)) {
        return true;
    }
    if (!version) {
        explain_absence(catalog, name, reason);
    } else if (dependency->kind == KEEL_DEPENDENCY_CONFLICT) {
        keel_error_set(reason, "it conflicts with %s %s; disable one of them", name, version);
    } else {
        keel_error_set(reason, "it needs %s %.200s, but %s is %s", name, dependency->range, name,
                       version);
    }
    return false;
}

static bool opposes(const KeelManifest *loaded, const Mod *mod, KeelError *reason)
{
    for (size_t i = 0; i < loaded->dependencies.count; i++) {
        const KeelDependency *dependency = &loaded->dependencies.items[i];
        if (dependency->kind == KEEL_DEPENDENCY_CONFLICT &&
            strcmp(dependency->name, mod->manifest.name) == 0 &&
            !keel_dependency_allows(dependency, mod->manifest.version)) {
            keel_error_set(reason, "%s %s conflicts with it", loaded->name, loaded->version);
            return true;
        }
    }
    return false;
}

static bool is_refused_by_another(const Catalog *catalog, const Mod *mod, KeelError *reason)
{
    for (size_t i = 0; mod->is_opposed && i < catalog->mods.count; i++) {
        const Mod *other = catalog->mods.items[i];
        if (other->state == MOD_LOADED && opposes(&other->manifest, mod, reason)) {
            return true;
        }
    }
    return catalog->game && opposes(catalog->game, mod, reason);
}

bool catalog_allows(const Catalog *catalog, const Mod *mod, KeelError *reason)
{
    const KeelManifest *manifest = &mod->manifest;
    if (host_version(catalog, manifest->name)) {
        keel_error_set(reason, "the name '%s' is taken by %s; choose another", manifest->name,
                       strcmp(manifest->name, "keel") == 0 ? "Keel itself" : "the game");
        return false;
    }
    if (keel_manifest_check_keel(manifest, reason) != KEEL_OK) {
        return false;
    }
    for (size_t i = 0; i < manifest->dependencies.count; i++) {
        if (!is_met(catalog, &manifest->dependencies.items[i], reason)) {
            return false;
        }
    }
    return !is_refused_by_another(catalog, mod, reason);
}

void catalog_predict(Catalog *catalog)
{
    for (size_t i = 0; i < catalog->mods.count; i++) {
        Mod *mod = catalog->mods.items[i];
        KeelError reason;
        if (mod->state != MOD_PENDING) {
            continue;
        }
        if (catalog_allows(catalog, mod, &reason)) {
            catalog_set_state(catalog, mod, MOD_LOADED, NULL);
        } else {
            catalog_set_state(catalog, mod, MOD_SKIPPED, reason.message);
        }
    }
}

void catalog_free_mod(Mod *mod)
{
    keel_manifest_free(&mod->manifest);
    keel_files_release(mod->files);
    keel_free(mod->path);
    keel_free(mod->reason);
    keel_free(mod);
}

static void remove_mod(Catalog *catalog, Mod *mod)
{
    size_t index = 0;
    while (catalog->mods.items[index] != mod) {
        index++;
    }
    keel_array_remove(&catalog->mods, index);
    keel_map_remove(&catalog->by_name, mod->manifest.name, strlen(mod->manifest.name));
    catalog_free_mod(mod);
}

bool catalog_put(Catalog *catalog, Mod *mod)
{
    const char *name = mod->manifest.name;
    Mod *namesake = catalog_find(catalog, name);
    if (namesake) {
        remove_mod(catalog, namesake);
    }
    if (!keel_array_reserve(catalog->memory, &catalog->mods, catalog->mods.count + 1) ||
        !keel_map_put(catalog->memory, &catalog->by_name, name, strlen(name), mod)) {
        catalog_free_mod(mod);
        return false;
    }
    catalog->mods.items[catalog->mods.count++] = mod;
    return true;
}

void catalog_free(Catalog *catalog)
{
    for (size_t i = 0; i < catalog->mods.count; i++) {
        catalog_free_mod(catalog->mods.items[i]);
    }
    keel_array_free(&catalog->mods);
    keel_map_free(&catalog->by_name);
}

void catalog_warn(const Catalog *catalog, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    keel_log_list(&catalog->platform->output, catalog->memory, KEEL_LOG_WARNING, NULL, format,
                  arguments);
    va_end(arguments);
}
