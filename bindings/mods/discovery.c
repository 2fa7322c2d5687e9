#include "bindings/mods/catalog_private.h"

#include "bindings/mods/disabled.h"
#include "core/base/text.h"
#include "core/packages/path.h"
#include "core/packages/version.h"

#include <stdlib.h>

#define MODS_FOLDER "mods"

// The paths of the mods in one folder.
typedef struct Listing {
    KeelMemory *memory;
    const char *folder;
    KEEL_ARRAY(char *) paths;
} Listing;

// `outer` is the game's files, if the path is within them.
static KeelStatus read_mod(const Catalog *catalog, KeelFiles *outer, Mod *mod, KeelError *error)
{
    const KeelPlatform *platform = catalog->platform;
    KeelMemory *memory = catalog->memory;
    if (keel_text_ends_with(mod->path, KEEL_MANIFEST_FILE)) {
        return keel_fail(error, KEEL_INVALID, "%s is a manifest; name the folder that holds it",
                         mod->path);
    }
    KeelStatus status =
        outer ? keel_files_open_within(platform, memory, outer, mod->path, &mod->files, error)
              : keel_files_open(platform, memory, mod->path, &mod->files, error);
    if (status != KEEL_OK) {
        return status;
    }
    return keel_manifest_read(platform, memory, mod->files, &mod->manifest, error);
}

static Mod *new_mod(const Catalog *catalog, const char *path, ModSource source)
{
    Mod *mod = keel_allocate(catalog->memory, sizeof *mod);
    if (!mod) {
        return NULL;
    }
    mod->source = source;
    mod->path = keel_copy_text(catalog->memory, path);
    if (!mod->path) {
        catalog_free_mod(mod);
        return NULL;
    }
    return mod;
}

// A mod that cannot be read goes by its file's name, which is what its dependants likely call it.
static bool mark_unreadable(Catalog *catalog, Mod *mod, const char *reason)
{
    keel_files_release(mod->files);
    mod->files = NULL;
    catalog_set_state(catalog, mod, MOD_SKIPPED, reason);
    bool is_zip = keel_path_has_extension(mod->path, ".zip");
    const char *end = mod->path + strlen(mod->path) - (is_zip ? strlen(".zip") : 0);
    while (end > mod->path && end[-1] == '/') {
        end--;
    }
    const char *start = end;
    while (start > mod->path && start[-1] != '/') {
        start--;
    }
    KeelError name;
    keel_error_set(&name, "%.*s", (int)(end - start), start);
    return mod->reason &&
           keel_manifest_make(catalog->memory, name.message, "0", NULL, &mod->manifest) == KEEL_OK;
}

// Whether a copy takes the place of one that was found before it.
static bool is_preferred(const Mod *later, const Mod *earlier)
{
    if (!later->files || later->source != earlier->source) {
        return later->files || later->source == MOD_FROM_PATH;
    }
    if (!earlier->files) {
        return later->source != MOD_FROM_PATH;
    }
    int order = keel_version_compare(later->manifest.version, earlier->manifest.version);
    if (order != 0) {
        return order > 0;
    }
    // A folder beside its own zip is the one being worked on.
    return keel_files_folder(later->files) || !keel_files_folder(earlier->files);
}

static void name_both(const Catalog *catalog, const Mod *used, const Mod *unused)
{
    if (!unused->files) {
        catalog_warn(catalog, "the mod at %s is not used: %s", unused->path, unused->reason);
    } else if (used->files) {
        catalog_warn(catalog, "there are two copies of the mod %s: %s (%s) is used, not %s (%s)",
                     used->manifest.name, used->path, used->manifest.version, unused->path,
                     unused->manifest.version);
    } else {
        catalog_warn(catalog, "the mod at %s is not used, since %s has its name", unused->path,
                     used->path);
    }
}

// False when out of memory, here and below.
static bool consider(Catalog *catalog, KeelFiles *outer, const char *path, ModSource source)
{
    Mod *mod = new_mod(catalog, path, source);
    if (!mod) {
        return false;
    }
    KeelError error;
    if (read_mod(catalog, outer, mod, &error) != KEEL_OK &&
        !mark_unreadable(catalog, mod, error.message)) {
        catalog_free_mod(mod);
        return false;
    }
    const Mod *namesake = catalog_find(catalog, mod->manifest.name);
    if (namesake && !is_preferred(mod, namesake)) {
        name_both(catalog, namesake, mod);
        catalog_free_mod(mod);
        return true;
    }
    if (namesake) {
        name_both(catalog, mod, namesake);
    }
    return catalog_put(catalog, mod);
}

static KeelStatus note_name(void *context, const char *name, KeelPathInfo info, KeelError *error)
{
    Listing *listing = context;
    bool may_be_folder = info.kind == KEEL_PATH_FOLDER || info.kind == KEEL_PATH_LINK;
    if (keel_path_is_hidden(name) || !(may_be_folder || keel_path_has_extension(name, ".zip"))) {
        return KEEL_OK;
    }
    KeelBuffer path = {.memory = listing->memory};
    keel_buffer_format(&path, "%s/%s", listing->folder, name);
    if (path.failed || !keel_array_push(listing->memory, &listing->paths, path.bytes)) {
        keel_buffer_free(&path);
        return keel_fail_memory(error);
    }
    return KEEL_OK;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool search_folder(Catalog *catalog, KeelFiles *outer, const char *folder, ModSource source)
{
    const KeelFileSystem *system = outer ? keel_files_system(outer) : &catalog->platform->files;
    Listing listing = {.memory = catalog->memory, .folder = folder};
    KeelError error;
    KeelStatus status =
        system->list(system->context, folder, (KeelFolderVisitor){&listing, note_name}, &error);
    if (status != KEEL_OK && status != KEEL_NOT_FOUND) {
        catalog_warn(catalog, "%s; the mods in it are left out", error.message);
    }
    if (listing.paths.count > 0) {
        qsort((void *)listing.paths.items, listing.paths.count, sizeof(char *), compare_paths);
    }
    bool has_room = status != KEEL_NO_MEMORY;
    for (size_t i = 0; i < listing.paths.count; i++) {
        has_room = has_room && consider(catalog, outer, listing.paths.items[i], source);
        keel_free(listing.paths.items[i]);
    }
    keel_array_free(&listing.paths);
    return has_room;
}

static bool search_game(Catalog *catalog, KeelFiles *files)
{
    if (!files || keel_files_are_loose(files)) {
        return true;
    }
    const char *folder = NULL;
    if (keel_files_find_top_folder(files, MODS_FOLDER, &folder) == KEEL_NO_MEMORY) {
        return false;
    }
    return !folder || search_folder(catalog, files, folder, MOD_FROM_GAME);
}

static bool search_user_folder(Catalog *catalog, const char *user_folder)
{
    if (!user_folder) {
        return true;
    }
    KeelBuffer folder = {.memory = catalog->memory};
    keel_buffer_format(&folder, "%s/" MODS_FOLDER, user_folder);
    bool has_room = !folder.failed && search_folder(catalog, NULL, folder.bytes, MOD_FROM_USER);
    keel_buffer_free(&folder);
    return has_room;
}

// Naming a mod's path outweighs the list.
static void mark_disabled(Catalog *catalog, const char *user_folder)
{
    DisabledMods list = {0};
    KeelError error;
    if (disabled_mods_read(&list, catalog->platform, catalog->memory, user_folder, &error) !=
        KEEL_OK) {
        catalog_warn(catalog, "%s; no mod is disabled", error.message);
    }
    for (size_t i = 0; i < catalog->mods.count; i++) {
        Mod *mod = catalog->mods.items[i];
        if (mod->source != MOD_FROM_PATH && disabled_mods_has(&list, mod->manifest.name)) {
            catalog_set_state(catalog, mod, MOD_DISABLED, NULL);
        }
    }
    disabled_mods_free(&list);
}

KeelStatus catalog_search(Catalog *catalog, const ModSearch *search, KeelError *error)
{
    catalog->game = search->game;
    bool has_room = search_game(catalog, search->game_files) &&
                    search_user_folder(catalog, search->user_folder);
    for (size_t i = 0; i < search->path_count && has_room; i++) {
        has_room = consider(catalog, NULL, search->paths[i], MOD_FROM_PATH);
    }
    if (has_room && catalog->mods.count > 0) {
        mark_disabled(catalog, search->user_folder);
        has_room = catalog_sort(catalog);
    }
    return has_room ? KEEL_OK : keel_fail_memory(error);
}

// A mod that was stopped within its init.lua is still on its way out of the loader.
static bool is_in_use(const Mod *mod)
{
    return mod->state == MOD_LOADED || mod->state == MOD_PENDING ||
           (mod->state == MOD_STOPPED && mod->files);
}

KeelStatus catalog_add(Catalog *catalog, const char *path, Mod **mod, KeelError *error)
{
    Mod *added = new_mod(catalog, path, MOD_FROM_PATH);
    if (!added) {
        return keel_fail_memory(error);
    }
    added->is_opposed = true;
    KeelStatus status = read_mod(catalog, NULL, added, error);
    const Mod *namesake = status == KEEL_OK ? catalog_find(catalog, added->manifest.name) : NULL;
    if (namesake && is_in_use(namesake)) {
        status = keel_fail(error, KEEL_REFUSED, "%s: the mod %s is %s already, from %s", path,
                           added->manifest.name,
                           namesake->state == MOD_LOADED ? "loaded" : "loading", namesake->path);
    }
    if (status != KEEL_OK) {
        catalog_free_mod(added);
        return status;
    }
    if (!catalog_put(catalog, added)) {
        return keel_fail_memory(error);
    }
    *mod = added;
    return KEEL_OK;
}
