#include "bindings/mods/startup.h"

#include "bindings/runtime/loader.h"

static void create(Runtime *runtime, void *state)
{
    *(Catalog *)state = (Catalog){.platform = runtime->platform, .memory = runtime->memory};
}

static void destroy(Runtime *runtime, void *state)
{
    (void)runtime;
    catalog_free(state);
}

const Module catalog_module = {
    .name = "catalog",
    .state_size = sizeof(Catalog),
    .create = create,
    .destroy = destroy,
};

Catalog *catalog_of(const Runtime *runtime)
{
    Catalog *catalog = runtime_state(runtime, &catalog_module);
    catalog->game = runtime->game ? &runtime->game->manifest : NULL;
    return catalog;
}

static void report_skipped(const Runtime *runtime, const Mod *mod)
{
    runtime_log(runtime, KEEL_LOG_WARNING, "the mod %s was skipped: %s", mod->manifest.name,
                mod->reason ? mod->reason : keel_status_text(KEEL_NO_MEMORY));
}

bool mod_load(Runtime *runtime, Mod *mod)
{
    Catalog *catalog = catalog_of(runtime);
    mod->is_tried = true;
    KeelError reason;
    bool is_loaded = catalog_allows(catalog, mod, &reason) &&
                     loader_load_read_mod(runtime, mod->path, mod->files, &mod->manifest, &reason);
    keel_files_release(mod->files);
    mod->files = NULL;
    if (mod->state == MOD_STOPPED) {
        return false;
    }
    if (is_loaded) {
        catalog_set_state(catalog, mod, MOD_LOADED, NULL);
    } else {
        catalog_set_state(catalog, mod, MOD_SKIPPED, reason.message);
        report_skipped(runtime, mod);
    }
    return is_loaded;
}

bool mods_find(Runtime *runtime, TextList paths)
{
    ModSearch search = {
        .game = &runtime->game->manifest,
        .game_files = runtime->game->files,
        .user_folder = runtime->user_folder,
        .paths = paths.items,
        .path_count = paths.count,
    };
    KeelError error;
    if (catalog_search(catalog_of(runtime), &search, &error) != KEEL_OK) {
        runtime_log(runtime, KEEL_LOG_ERROR, "no mod is loaded: %s", error.message);
        return false;
    }
    return true;
}

static Mod *first_untried(const Catalog *catalog, size_t *index)
{
    // A script may have replaced a mod meanwhile, which moves those after it.
    while (*index > 0 &&
           (*index > catalog->mods.count || !catalog->mods.items[*index - 1]->is_tried)) {
        --*index;
    }
    while (*index < catalog->mods.count && catalog->mods.items[*index]->is_tried) {
        ++*index;
    }
    return *index < catalog->mods.count ? catalog->mods.items[*index] : NULL;
}

bool mods_load_found(Runtime *runtime)
{
    Catalog *catalog = catalog_of(runtime);
    bool have_named_loaded = true;
    size_t index = 0;
    for (Mod *mod; !runtime->is_quitting && (mod = first_untried(catalog, &index));) {
        mod->is_tried = true;
        if (mod->state == MOD_PENDING) {
            mod_load(runtime, mod);
        } else if (mod->state == MOD_SKIPPED) {
            report_skipped(runtime, mod);
        }
        have_named_loaded &= mod->source != MOD_FROM_PATH || mod->state == MOD_LOADED;
    }
    return have_named_loaded;
}

bool mods_load_all(Runtime *runtime, TextList paths)
{
    return mods_find(runtime, paths) && mods_load_found(runtime);
}
