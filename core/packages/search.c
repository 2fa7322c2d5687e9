// Finding a package's files, by path and by glob.
#include "core/base/glob.h"
#include "core/base/text.h"
#include "core/packages/files_private.h"
#include "core/packages/path.h"

#include <stdlib.h>
#include <string.h>

// Comparing names is slow enough to show when a bundle misses many files in a large folder.
enum { SUGGESTIONS_CONSIDERED = 256 };

static KeelStatus fail_absent(const KeelFiles *files, const char *path, const char *remark,
                              KeelError *error)
{
    return keel_fail(error, KEEL_NOT_FOUND, "there is no file '%s' in %s%s", path,
                     files->index.root->location, remark);
}

static KeelStatus fail_with_suggestion(const KeelFiles *files, const char *path,
                                       const KeelFile *folder, const char *name, KeelError *error)
{
    KeelNearest nearest = {.wanted = name};
    const KeelFile *child = error ? folder->first_child : NULL;
    for (size_t i = 0; child && i < SUGGESTIONS_CONSIDERED; i++, child = child->next_sibling) {
        if (child->state != KEEL_FILE_ABSENT && !keel_path_is_hidden(child->name)) {
            keel_nearest_offer(&nearest, keel_index_last_name(child));
        }
    }
    // The nearest of only some of the names would mislead.
    return fail_absent(files, path, child ? "" : keel_nearest_hint(&nearest), error);
}

// A package trusts what it has read, and asks the disk only about a name that it does not know.
static KeelStatus find_package_child(KeelIndex *index, KeelFile *folder, const char *name,
                                     KeelFile **child, KeelError *error)
{
    KeelStatus status = folder->is_read ? KEEL_OK : keel_index_read_folder(index, folder, error);
    if (status == KEEL_OK) {
        status = keel_index_find(index, folder, name, child, error);
    }
    return status == KEEL_OK && !*child ? keel_index_probe(index, folder, name, child, error)
                                        : status;
}

// A lone script's folder is always asked, and is read only for a name that may be misspelt.
static KeelStatus find_loose_child(KeelIndex *index, KeelFile *folder, const char *name,
                                   KeelFile **child, KeelError *error)
{
    KeelStatus status = keel_index_probe(index, folder, name, child, error);
    if (status != KEEL_OK || *child) {
        return status;
    }
    status = keel_index_find(index, folder, name, child, error);
    if (status == KEEL_OK && (*child || !folder->is_read)) {
        status = keel_index_read_folder(index, folder, error);
    }
    if (status == KEEL_IO_ERROR || status == KEEL_TOO_LARGE) {
        *child = NULL; // only the exact name can be found in such a folder, and it is not there
        return KEEL_OK;
    }
    return status == KEEL_OK ? keel_index_find(index, folder, name, child, error) : status;
}

// Moves `*file` from a folder to its child. `path` is the whole one, for messages.
static KeelStatus descend(KeelFiles *files, const char *path, const char *name, KeelFile **file,
                          KeelError *error)
{
    KeelFile *folder = *file;
    if (folder->state != KEEL_FILE_FOLDER) {
        return fail_absent(files, path, "", error);
    }
    if (!files->is_loose && keel_path_is_hidden(name)) {
        return fail_absent(files, path, "; hidden files are no part of a package", error);
    }
    KeelFile *child = NULL;
    KeelStatus status = files->is_loose
                            ? find_loose_child(&files->index, folder, name, &child, error)
                            : find_package_child(&files->index, folder, name, &child, error);
    if (status != KEEL_OK) {
        return status;
    }
    if (!child) {
        return fail_with_suggestion(files, path, folder, name, error);
    }
    if (child->state == KEEL_FILE_UNUSABLE || child->state == KEEL_FILE_REFUSED) {
        return keel_fail(error, KEEL_REFUSED, "%s", child->detail);
    }
    *file = child;
    return KEEL_OK;
}

// Cuts `names` at its slashes.
static KeelStatus walk(KeelFiles *files, const char *path, char *names, KeelFile **file,
                       KeelError *error)
{
    *file = files->index.root;
    KeelStatus status = KEEL_OK;
    while (status == KEEL_OK && names && *names != '\0') {
        char *slash = strchr(names, '/');
        if (slash) {
            *slash = '\0';
        }
        status = descend(files, path, names, file, error);
        names = slash ? slash + 1 : NULL;
    }
    if (status == KEEL_OK && (*file)->state == KEEL_FILE_FOLDER) {
        return fail_absent(files, path, "; that is a folder", error);
    }
    return status;
}

KeelStatus keel_files_find(KeelFiles *files, const char *path, const KeelFile **file,
                           KeelError *error)
{
    KeelBuffer names = {.memory = files->index.memory};
    KeelBuffer composed = {.memory = files->index.memory};
    KeelFile *found = NULL;
    KeelStatus status = keel_path_clean(path, &names, error);
    if (status == KEEL_OK) {
        keel_text_compose(&composed, keel_buffer_text(&names), names.size);
        status = composed.failed ? keel_fail_memory(error)
                                 : walk(files, path, names.bytes, &found, error);
    }
    if (status == KEEL_OK) {
        *file = found;
        if (strcmp(composed.bytes, found->path) != 0) {
            keel_files_warn_once(files, found, "'%s' is spelt '%s' in %s; letter case should match",
                                 path, found->path, files->index.root->location);
        }
    }
    keel_buffer_free(&names);
    keel_buffer_free(&composed);
    return status;
}

typedef struct Listing {
    KeelFiles *files;
    KeelMemory *memory;
    KeelFileList *list;
    KeelGlob glob; // folded, to match the files' keys
    KeelBuffer scratch;
} Listing;

static KeelStatus list_folder(Listing *listing, KeelFile *folder, KeelError *error);

static KeelStatus list_child(Listing *listing, KeelFile *child, KeelError *error)
{
    if (child->state == KEEL_FILE_PLAIN && keel_glob_matches(&listing->glob, child->key)) {
        return keel_array_push(listing->memory, listing->list, child) ? KEEL_OK
                                                                      : keel_fail_memory(error);
    }
    if (child->state != KEEL_FILE_FOLDER) {
        return KEEL_OK;
    }
    keel_buffer_truncate(&listing->scratch, 0);
    keel_buffer_format(&listing->scratch, "%s/", child->key);
    if (listing->scratch.failed) {
        return keel_fail_memory(error);
    }
    bool may_match = keel_glob_may_start_with(&listing->glob, listing->scratch.bytes);
    return may_match ? list_folder(listing, child, error) : KEEL_OK;
}

static KeelStatus list_folder(Listing *listing, KeelFile *folder, KeelError *error)
{
    bool is_known = folder->is_read && !listing->files->is_loose;
    KeelStatus status = is_known ? KEEL_OK : keel_files_scan(listing->files, folder, error);
    for (KeelFile *child = folder->first_child; child && status == KEEL_OK;
         child = child->next_sibling) {
        if (!keel_path_is_hidden(child->name)) {
            status = list_child(listing, child, error);
        }
    }
    return status;
}

// Parses the glob as it was typed first, so that an error quotes that.
static KeelStatus parse_folded(Listing *listing, const char *glob, KeelError *error)
{
    KeelBuffer clean = {.memory = listing->memory};
    KeelStatus status = keel_glob_parse(glob, &listing->glob, error);
    if (status == KEEL_OK) {
        status = keel_path_clean(glob, &clean, error);
    }
    if (status == KEEL_OK) {
        keel_text_fold(&listing->scratch, keel_buffer_text(&clean), clean.size);
        status = listing->scratch.failed
                     ? keel_fail_memory(error)
                     : keel_glob_parse(listing->scratch.bytes, &listing->glob, error);
    }
    keel_buffer_free(&clean);
    return status;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp((*(const KeelFile *const *)a)->path, (*(const KeelFile *const *)b)->path);
}

KeelStatus keel_files_list(KeelFiles *files, const char *glob, KeelMemory *memory,
                           KeelFileList *list, KeelError *error)
{
    const KeelFile *namesake = NULL;
    KeelStatus status = keel_files_find(files, glob, &namesake, NULL);
    if (status == KEEL_OK && keel_array_push(memory, list, namesake)) {
        return KEEL_OK;
    }
    if (status == KEEL_OK || status == KEEL_NO_MEMORY) {
        return keel_fail_memory(error);
    }
    size_t first = list->count;
    Listing listing = {.files = files, .memory = memory, .list = list, .scratch.memory = memory};
    status = parse_folded(&listing, glob, error);
    if (status == KEEL_OK) {
        status = list_folder(&listing, files->index.root, error);
    }
    keel_buffer_free(&listing.scratch);
    if (status != KEEL_OK) {
        list->count = first;
    } else if (list->count > first) {
        qsort(list->items + first, list->count - first, sizeof(const KeelFile *), compare_paths);
    }
    return status;
}
