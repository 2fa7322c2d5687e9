#include "core/packages/archive.h"
#include "core/packages/files_private.h"
#include "core/packages/path.h"

#include <stdio.h>
#include <string.h>

#define EMBEDDED_ROOT "built-in"

void keel_files_warn_once(const KeelFiles *files, KeelFile *file, const char *format, ...)
{
    if (file->has_warned || !files->output.log) {
        return;
    }
    file->has_warned = true;
    char text[KEEL_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    files->output.log(files->output.context, KEEL_LOG_WARNING, NULL, text, strlen(text));
}

KeelStatus keel_files_scan(KeelFiles *files, KeelFile *folder, KeelError *error)
{
    KeelError problem;
    KeelStatus status = keel_index_read_folder(&files->index, folder, &problem);
    if (status == KEEL_IO_ERROR && folder->parent) {
        keel_files_warn_once(files, folder, "%s; its files are left out", problem.message);
        return KEEL_OK;
    }
    return status == KEEL_OK ? status : keel_fail(error, status, "%s", problem.message);
}

static KeelStatus check_name(KeelFiles *files, KeelFile *file, KeelError *error)
{
    if (file->state == KEEL_FILE_REFUSED) {
        return keel_fail(error, KEEL_REFUSED, "%s", file->detail);
    }
    if (file->state == KEEL_FILE_UNUSABLE) {
        keel_files_warn_once(files, file, "%s, and is left out", file->detail);
    }
    const KeelFile *twin = keel_index_twin(&files->index, file);
    if (!twin) {
        return KEEL_OK;
    }
    int order = strcmp(file->path, twin->path);
    return keel_fail(error, KEEL_REFUSED,
                     "%s: the names '%s' and '%s' differ only in %s, so they are one name on "
                     "other systems; rename one of them",
                     files->index.root->location, (order < 0 ? file : twin)->path,
                     (order < 0 ? twin : file)->path,
                     order == 0 ? "how their accents are stored" : "letter case");
}

// Reads and checks everything below a folder. It never enters a hidden one, such as .git.
static KeelStatus check_folder(KeelFiles *files, KeelFile *folder, KeelError *error)
{
    KeelStatus status = folder->is_read ? KEEL_OK : keel_files_scan(files, folder, error);
    for (KeelFile *child = folder->first_child; child && status == KEEL_OK;
         child = child->next_sibling) {
        if (child->state == KEEL_FILE_ABSENT || keel_path_is_hidden(child->name)) {
            continue;
        }
        status = check_name(files, child, error);
        if (status == KEEL_OK && child->state == KEEL_FILE_FOLDER) {
            status = check_folder(files, child, error);
        }
    }
    return status;
}

static KeelStatus look_for_manifest(KeelFiles *files, KeelFile *folder, bool *is_there,
                                    KeelError *error)
{
    KeelFile *manifest = NULL;
    KeelStatus status = keel_files_scan(files, folder, error);
    if (status == KEEL_OK) {
        status = keel_index_find(&files->index, folder, KEEL_MANIFEST_FILE, &manifest, error);
    }
    *is_there = manifest != NULL;
    return status;
}

// The folder's one subfolder, or NULL. Hidden ones count only if there is no other kind.
static KeelFile *only_subfolder(const KeelFile *folder)
{
    KeelFile *last[2] = {NULL, NULL};
    size_t counts[2] = {0, 0};
    for (KeelFile *child = folder->first_child; child; child = child->next_sibling) {
        if (child->state == KEEL_FILE_FOLDER && strcmp(child->name, "__MACOSX") != 0) {
            bool is_hidden = keel_path_is_hidden(child->name);
            last[is_hidden] = child;
            counts[is_hidden]++;
        }
    }
    bool use_hidden = counts[false] == 0;
    return counts[use_hidden] == 1 ? last[use_hidden] : NULL;
}

static KeelStatus move_root(KeelIndex *index, const KeelFile *folder, KeelError *error)
{
    char *location = keel_copy_text(index->memory, folder->location);
    if (!location) {
        return keel_fail_memory(error);
    }
    keel_index_close(index);
    KeelStatus status = keel_index_open(index, location, error);
    keel_free(location);
    return status;
}

// Finds the manifest at the top or in a wrapping folder, and checks the names from there on.
// A folder without one may be anything, even a whole disk, so it is not gone through.
static KeelStatus check_package(KeelFiles *files, KeelError *error)
{
    KeelIndex *index = &files->index;
    bool has_manifest = false;
    KeelStatus status = look_for_manifest(files, index->root, &has_manifest, error);
    KeelFile *wrapper = status == KEEL_OK && !has_manifest ? only_subfolder(index->root) : NULL;
    if (wrapper) {
        status = look_for_manifest(files, wrapper, &has_manifest, error);
    }
    if (status == KEEL_OK && wrapper && has_manifest) {
        status = move_root(index, wrapper, error);
    }
    return status == KEEL_OK && has_manifest ? check_folder(files, index->root, error) : status;
}

static KeelStatus inspect_through_links(const KeelIndex *index, const char *path,
                                        KeelPathInfo *info, KeelError *error)
{
    const KeelFileSystem *system = &index->system;
    KeelBuffer real = {.memory = index->memory};
    KeelStatus status = system->resolve(system->context, path, &real, error);
    if (status == KEEL_OK) {
        status = system->inspect(system->context, real.bytes, info, error);
    }
    keel_buffer_free(&real);
    return status;
}

static KeelStatus mount_archive(KeelFiles *files, const char *path, KeelError *error)
{
    KeelIndex *index = &files->index;
    KeelStatus status = index->system.open_archive(index->system.context, index->memory, path,
                                                   KEEL_ENTRY_LIMIT, &files->archive, error);
    if (status == KEEL_OK) {
        status = keel_archive_make_tree(index->memory, path, files->archive, &files->tree, error);
    }
    index->system = keel_tree_file_system(files->tree);
    return status;
}

static KeelStatus open_package(KeelFiles *files, const char *path, KeelError *error)
{
    KeelPathInfo info = {0};
    KeelStatus status = inspect_through_links(&files->index, path, &info, error);
    if (status == KEEL_OK && info.kind != KEEL_PATH_FOLDER) {
        status = mount_archive(files, path, error);
    }
    if (status == KEEL_OK) {
        status = keel_index_open(&files->index, path, error);
    }
    return status == KEEL_OK ? check_package(files, error) : status;
}

static KeelStatus read_embedded(void *context, size_t number, size_t limit, KeelBuffer *out,
                                KeelError *error)
{
    (void)limit;
    const KeelEmbeddedFile *file = &((const KeelFiles *)context)->embedded[number];
    keel_buffer_append(out, file->bytes, file->size);
    return out->failed ? keel_fail_memory(error) : KEEL_OK;
}

static KeelStatus open_embedded(KeelFiles *files, size_t count, KeelError *error)
{
    KeelTreeReader reader = {files, read_embedded};
    files->tree = keel_tree_new(files->index.memory, EMBEDDED_ROOT, reader);
    files->index.system = keel_tree_file_system(files->tree);
    KeelStatus status = files->tree ? KEEL_OK : keel_fail_memory(error);
    for (size_t i = 0; i < count && status == KEEL_OK; i++) {
        KeelPathInfo info = {.kind = KEEL_PATH_FILE, .size = files->embedded[i].size};
        status = keel_tree_add(files->tree, files->embedded[i].path, info, i, error);
    }
    return status == KEEL_OK ? keel_index_open(&files->index, EMBEDDED_ROOT, error) : status;
}

static KeelFiles *new_files(const KeelPlatform *platform, KeelMemory *memory)
{
    KeelFiles *files = keel_allocate(memory, sizeof *files);
    if (!files) {
        return NULL;
    }
    atomic_init(&files->references, 1);
    files->index.memory = memory;
    if (platform) {
        files->output = platform->output;
        files->index.system = platform->files;
    }
    return files;
}

static KeelStatus hand_over(KeelStatus status, KeelFiles *opened, KeelFiles **files)
{
    if (status == KEEL_OK) {
        *files = opened;
    } else {
        keel_files_release(opened);
    }
    return status;
}

KeelStatus keel_files_open(const KeelPlatform *platform, KeelMemory *memory, const char *path,
                           KeelFiles **files, KeelError *error)
{
    KeelFiles *opened = new_files(platform, memory);
    if (!opened) {
        return keel_fail_memory(error);
    }
    return hand_over(open_package(opened, path, error), opened, files);
}

static KeelStatus open_zipped_folder(KeelFiles *files, const char *location, KeelError *error)
{
    KeelPathInfo info = {0};
    KeelStatus status = inspect_through_links(&files->index, location, &info, error);
    if (status == KEEL_OK && info.kind != KEEL_PATH_FOLDER) {
        return keel_fail(error, KEEL_REFUSED, "%s is a zip within a zip; put it there as a folder",
                         location);
    }
    if (status == KEEL_OK) {
        status = keel_index_open(&files->index, location, error);
    }
    return status == KEEL_OK ? check_package(files, error) : status;
}

KeelStatus keel_files_open_within(const KeelPlatform *platform, KeelMemory *memory,
                                  KeelFiles *outer, const char *location, KeelFiles **files,
                                  KeelError *error)
{
    if (!outer->tree) {
        return keel_files_open(platform, memory, location, files, error);
    }
    KeelFiles *opened = new_files(platform, memory);
    if (!opened) {
        return keel_fail_memory(error);
    }
    keel_files_retain(outer);
    opened->outer = outer;
    opened->tree = outer->tree;
    opened->index.system = outer->index.system;
    return hand_over(open_zipped_folder(opened, location, error), opened, files);
}

KeelStatus keel_files_open_loose(const KeelPlatform *platform, KeelMemory *memory,
                                 const char *folder, KeelFiles **files, KeelError *error)
{
    KeelFiles *opened = new_files(platform, memory);
    if (!opened) {
        return keel_fail_memory(error);
    }
    opened->is_loose = true;
    opened->index.lets_links_leave = true;
    KeelStatus status = keel_index_open(&opened->index, *folder ? folder : ".", error);
    return hand_over(status, opened, files);
}

KeelStatus keel_files_open_embedded(KeelMemory *memory, const KeelEmbeddedFile *embedded,
                                    size_t count, KeelFiles **files, KeelError *error)
{
    KeelFiles *opened = new_files(NULL, memory);
    if (!opened) {
        return keel_fail_memory(error);
    }
    opened->embedded = embedded;
    return hand_over(open_embedded(opened, count, error), opened, files);
}

void keel_files_retain(KeelFiles *files)
{
    atomic_fetch_add(&files->references, 1);
}

void keel_files_release(KeelFiles *files)
{
    if (!files || atomic_fetch_sub(&files->references, 1) > 1) {
        return;
    }
    keel_index_close(&files->index);
    if (files->outer) {
        keel_files_release(files->outer);
    } else {
        keel_tree_free(files->tree);
    }
    if (files->archive) {
        files->archive->close(files->archive);
    }
    keel_free(files);
}

const char *keel_files_folder(const KeelFiles *files)
{
    return files->tree ? NULL : files->index.root->location;
}

const KeelFileSystem *keel_files_system(const KeelFiles *files)
{
    return &files->index.system;
}

KeelStatus keel_files_find_top_folder(KeelFiles *files, const char *name, const char **location)
{
    KeelFile *child = NULL;
    KeelStatus status = keel_index_find(&files->index, files->index.root, name, &child, NULL);
    bool is_found = status == KEEL_OK && child && child->state == KEEL_FILE_FOLDER;
    *location = is_found ? child->location : NULL;
    return status;
}

bool keel_files_are_loose(const KeelFiles *files)
{
    return files->is_loose;
}

// A folder that has never been read is left for whoever needs it.
static KeelStatus refresh_folder(KeelFiles *files, KeelFile *folder, KeelError *error)
{
    KeelStatus status = folder->is_read ? keel_files_scan(files, folder, error) : KEEL_OK;
    for (KeelFile *child = folder->first_child; child && status == KEEL_OK;
         child = child->next_sibling) {
        if (child->state == KEEL_FILE_FOLDER) {
            status = refresh_folder(files, child, error);
        }
    }
    return status;
}

KeelStatus keel_files_refresh(KeelFiles *files, KeelError *error)
{
    return files->tree ? KEEL_OK : refresh_folder(files, files->index.root, error);
}

static void visit_used(const KeelFile *folder, KeelVisitFolder *visit, void *context)
{
    visit(context, folder->location);
    for (const KeelFile *child = folder->first_child; child; child = child->next_sibling) {
        if (child->state == KEEL_FILE_FOLDER && (child->is_read || child->first_child)) {
            visit_used(child, visit, context);
        }
    }
}

void keel_files_visit_used_folders(const KeelFiles *files, KeelVisitFolder *visit, void *context)
{
    visit_used(files->index.root, visit, context);
}

const char *keel_file_path(const KeelFile *file)
{
    return file->path;
}

const char *keel_file_location(const KeelFile *file)
{
    return file->location;
}

uint64_t keel_file_size(const KeelFile *file)
{
    return atomic_load_explicit(&file->size, memory_order_relaxed);
}

KeelStatus keel_files_read(KeelFiles *files, const KeelFile *file, size_t limit, KeelBuffer *out,
                           KeelError *error)
{
    const KeelFileSystem *system = &files->index.system;
    size_t allowed = limit < KEEL_FILE_LIMIT ? limit : KEEL_FILE_LIMIT;
    return system->read(system->context, file->location, allowed, out, error);
}
