// Installing into the user's mods folder, and removing from it. Keel writes and deletes only zips:
// a folder there may be a modder's one copy of their work.
#include "core/base/text.h"
#include "core/packages/path.h"
#include "host/cli/inspection.h"
#include "host/cli/mod_manager.h"

static const size_t ZIP_LIMIT = (size_t)2 << 30;

typedef struct Copy {
    char *path;
    KeelPathKind kind;
} Copy;

// All that holds one mod in the user's mods folder, whatever its file is called.
typedef struct Copies {
    ModManager *manager;
    const char *name;
    KeelBuffer folder;
    KEEL_ARRAY(Copy) found;
} Copies;

static bool is_named_for(const char *file_name, const char *name)
{
    if (!keel_text_starts_with(file_name, name)) {
        return false;
    }
    const char *rest = file_name + strlen(name);
    return *rest == '\0' || keel_text_equal_ignoring_case(rest, ".zip");
}

// What cannot be read goes by its file's name.
static bool holds_mod(const Copies *copies, const char *path, const char *file_name)
{
    const KeelPlatform *platform = &copies->manager->quiet;
    KeelMemory *memory = copies->folder.memory;
    KeelFiles *files = NULL;
    KeelManifest manifest = {0};
    KeelError error;
    bool is_read = keel_files_open(platform, memory, path, &files, &error) == KEEL_OK &&
                   keel_manifest_read(platform, memory, files, &manifest, &error) == KEEL_OK;
    bool holds =
        is_read ? strcmp(manifest.name, copies->name) == 0 : is_named_for(file_name, copies->name);
    keel_manifest_free(&manifest);
    keel_files_release(files);
    return holds;
}

static KeelStatus note_copy(void *context, const char *name, KeelPathInfo info, KeelError *error)
{
    Copies *copies = context;
    if (name[0] == '.' || (info.kind == KEEL_PATH_FILE && !keel_path_has_extension(name, ".zip"))) {
        return KEEL_OK;
    }
    KeelBuffer path = {.memory = copies->folder.memory};
    keel_buffer_format(&path, "%s/%s", copies->folder.bytes, name);
    bool is_copy = !path.failed && holds_mod(copies, path.bytes, name);
    if (is_copy && keel_array_push(path.memory, &copies->found, (Copy){path.bytes, info.kind})) {
        return KEEL_OK;
    }
    KeelStatus status = is_copy || path.failed ? keel_fail_memory(error) : KEEL_OK;
    keel_buffer_free(&path);
    return status;
}

// Free them even after a failure.
static KeelStatus copies_find(Copies *copies, ModManager *manager, const char *name,
                              KeelError *error)
{
    *copies = (Copies){manager, name, .folder.memory = manager->host->memory};
    keel_buffer_format(&copies->folder, "%s/mods", manager->user_folder);
    if (copies->folder.failed) {
        return keel_fail_memory(error);
    }
    const KeelFileSystem *disk = &manager->quiet.files;
    KeelFolderVisitor visitor = {copies, note_copy};
    KeelStatus status = disk->list(disk->context, copies->folder.bytes, visitor, error);
    return status == KEEL_NOT_FOUND ? KEEL_OK : status;
}

static void copies_free(Copies *copies)
{
    for (size_t i = 0; i < copies->found.count; i++) {
        keel_free(copies->found.items[i].path);
    }
    keel_array_free(&copies->found);
    keel_buffer_free(&copies->folder);
}

// Whether the path holds nothing, or a zip of this very mod.
static bool may_write(const Copies *copies, const char *path)
{
    for (size_t i = 0; i < copies->found.count; i++) {
        if (strcmp(copies->found.items[i].path, path) == 0) {
            return copies->found.items[i].kind == KEEL_PATH_FILE;
        }
    }
    const KeelFileSystem *disk = &copies->manager->quiet.files;
    KeelPathInfo info;
    KeelError error;
    return disk->inspect(disk->context, path, &info, &error) != KEEL_OK;
}

// One rename puts the zip in place. Only then may other copies go.
static KeelStatus write_zip(const Copies *copies, const char *source, KeelBuffer *target,
                            KeelError *error)
{
    keel_buffer_format(target, "%s/%s.zip", copies->folder.bytes, copies->name);
    for (int number = 2; !target->failed && !may_write(copies, target->bytes); number++) {
        keel_buffer_truncate(target, 0);
        keel_buffer_format(target, "%s/%s-%d.zip", copies->folder.bytes, copies->name, number);
    }
    const KeelFileSystem *disk = &copies->manager->quiet.files;
    KeelBuffer zip = {.memory = target->memory};
    KeelStatus status = target->failed ? keel_fail_memory(error)
                                       : disk->read(disk->context, source, ZIP_LIMIT, &zip, error);
    if (status == KEEL_OK) {
        status = disk->replace(disk->context, target->bytes, zip.bytes, zip.size, error);
    }
    keel_buffer_free(&zip);
    return status;
}

static void remove_replaced(const Copies *copies, const char *target)
{
    const KeelFileSystem *disk = &copies->manager->quiet.files;
    for (size_t i = 0; i < copies->found.count; i++) {
        const Copy *copy = &copies->found.items[i];
        KeelError error;
        if (copy->kind != KEEL_PATH_FILE) {
            manager_say(copies->manager, "left %s, a folder or link of the same mod", copy->path);
        } else if (strcmp(copy->path, target) == 0 ||
                   disk->remove(disk->context, copy->path, &error) == KEEL_OK) {
            manager_say(copies->manager, "replaced %s", copy->path);
        } else {
            manager_say(copies->manager, "left another copy: %s", error.message);
        }
    }
}

static void say_what_is_missing(const ModManager *manager, const KeelManifest *manifest)
{
    for (size_t i = 0; i < manifest->dependencies.count; i++) {
        const KeelDependency *needed = &manifest->dependencies.items[i];
        if (needed->kind == KEEL_DEPENDENCY_REQUIRED &&
            strcmp(needed->name, manager->game.name) != 0 && strcmp(needed->name, "keel") != 0 &&
            !catalog_find(&manager->catalog, needed->name)) {
            manager_say(manager, "missing: %s%s%s", needed->name, *needed->range ? " " : "",
                        needed->range);
        }
    }
}

static KeelStatus say_outlook(ModManager *manager, const KeelManifest *manifest, const char *target,
                              KeelError *error)
{
    KeelStatus status = manager_say_effects(manager, manifest->name, error);
    const Mod *mod = status == KEEL_OK ? catalog_find(&manager->catalog, manifest->name) : NULL;
    if (!mod) {
        return status;
    }
    say_what_is_missing(manager, manifest);
    if (strcmp(mod->path, target) != 0) {
        manager_say(manager, "%s is used instead", mod->path);
    }
    if (mod->state == MOD_DISABLED) {
        manager_say(manager, "it is disabled; 'enable %s' turns it on", manifest->name);
    }
    return KEEL_OK;
}

static KeelStatus put_in_place(ModManager *manager, const Inspection *zip, KeelError *error)
{
    const KeelManifest *manifest = &zip->manifest;
    KeelBuffer target = {.memory = manager->host->memory};
    Copies copies;
    KeelStatus status = copies_find(&copies, manager, manifest->name, error);
    if (status == KEEL_OK) {
        status = write_zip(&copies, zip->path, &target, error);
    }
    if (status == KEEL_OK) {
        manager_say(manager, "installed %s %s as %s", manifest->name, manifest->version,
                    target.bytes);
        remove_replaced(&copies, target.bytes);
        status = say_outlook(manager, manifest, target.bytes, error);
    }
    copies_free(&copies);
    keel_buffer_free(&target);
    return status;
}

static KeelStatus check_zip(const ModManager *manager, Inspection *zip, KeelError *error)
{
    if (zip->problem_count == 0) {
        const char *name = zip->manifest.name;
        if (keel_files_folder(zip->files)) {
            return keel_fail(error, KEEL_INVALID,
                             "%s is a folder; zip it with 'keel pack', or run it with --mod",
                             zip->path);
        }
        if (strcmp(name, manager->game.name) == 0 || strcmp(name, "keel") == 0) {
            return keel_fail(error, KEEL_REFUSED, "%s is %s itself, by its name, and not a mod",
                             zip->path, name);
        }
        inspection_check_files(zip, manager->line);
    }
    if (zip->problem_count > 0) {
        return keel_fail(error, KEEL_INVALID, "%s was not installed", zip->path);
    }
    return KEEL_OK;
}

KeelStatus manager_install(ModManager *manager, const char *path, KeelError *error)
{
    Inspection zip;
    inspection_open(&zip, manager->host, path);
    KeelStatus status = check_zip(manager, &zip, error);
    if (status == KEEL_OK) {
        status = put_in_place(manager, &zip, error);
    }
    inspection_close(&zip);
    return status;
}

static KeelStatus fail_not_installed(ModManager *manager, const char *name, KeelError *error)
{
    const Mod *mod = NULL;
    KeelStatus status = manager_find(manager, name, &mod, error);
    if (status != KEEL_OK) {
        return status;
    }
    return keel_fail(error, KEEL_REFUSED, "%s is not in the user folder; 'disable %s' turns it off",
                     mod->path, name);
}

static KeelStatus remove_copies(const Copies *copies, KeelError *error)
{
    for (size_t i = 0; i < copies->found.count; i++) {
        if (copies->found.items[i].kind == KEEL_PATH_FOLDER) {
            return keel_fail(error, KEEL_REFUSED,
                             "%s is a folder, which may hold someone's work; move or delete it "
                             "yourself, or turn it off with 'disable %s'",
                             copies->found.items[i].path, copies->name);
        }
    }
    const KeelFileSystem *disk = &copies->manager->quiet.files;
    for (size_t i = 0; i < copies->found.count; i++) {
        const Copy *copy = &copies->found.items[i];
        KeelStatus status = disk->remove(disk->context, copy->path, error);
        if (status != KEEL_OK) {
            return status;
        }
        manager_say(copies->manager, "removed %s%s",
                    copy->kind == KEEL_PATH_LINK ? "the link " : "", copy->path);
    }
    return KEEL_OK;
}

KeelStatus manager_remove(ModManager *manager, const char *name, KeelError *error)
{
    Copies copies;
    KeelStatus status = copies_find(&copies, manager, name, error);
    if (status == KEEL_OK) {
        status = copies.found.count > 0 ? remove_copies(&copies, error)
                                        : fail_not_installed(manager, name, error);
    }
    copies_free(&copies);
    if (status == KEEL_OK) {
        status = manager_say_effects(manager, name, error);
    }
    const Mod *other = status == KEEL_OK ? catalog_find(&manager->catalog, name) : NULL;
    if (other) {
        manager_say(manager, "%s is used instead", other->path);
    }
    return status;
}
