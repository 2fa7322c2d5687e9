#include "core/packages/index.h"

#include "core/base/text.h"
#include "core/packages/path.h"

#include <string.h>

// Appends the path, the key and the location of a child, each with its NUL.
static void spell_child(KeelBuffer *texts, const KeelFile *folder, const char *name)
{
    const char *slash = folder->parent ? "/" : "";
    size_t size = strlen(name);
    keel_buffer_append_text(texts, folder->path);
    keel_buffer_append_text(texts, slash);
    keel_text_compose(texts, name, size);
    keel_buffer_append_byte(texts, '\0');
    keel_buffer_append_text(texts, folder->key);
    keel_buffer_append_text(texts, slash);
    keel_text_fold(texts, name, size);
    keel_buffer_append_byte(texts, '\0');
    keel_buffer_append_text(texts, folder->location);
    keel_path_append(texts, name, size);
}

static const char *next_text(const char *text)
{
    return text + strlen(text) + 1;
}

static KeelFile *first_with_key(const KeelIndex *index, const char *key)
{
    return keel_map_get(&index->by_key, key, strlen(key));
}

static KeelFile *add_file(KeelIndex *index, KeelFile *folder, const KeelBuffer *texts)
{
    KeelFile *file =
        texts->failed ? NULL : keel_allocate(index->memory, sizeof *file + texts->size + 1);
    if (!file) {
        return NULL;
    }
    file->path = memcpy(file + 1, texts->bytes, texts->size);
    file->key = next_text(file->path);
    file->location = next_text(file->key);
    KeelFile *alike = first_with_key(index, file->key);
    if (alike) {
        file->next_alike = alike->next_alike;
        alike->next_alike = file;
    } else if (!keel_map_put(index->memory, &index->by_key, file->key, strlen(file->key), file)) {
        keel_free(file);
        return NULL;
    }
    if (folder) {
        file->name = strrchr(file->location, '/') + 1;
        file->parent = folder;
        file->next_sibling = folder->first_child;
        folder->first_child = file;
    }
    return file;
}

// The child of exactly that name, which is added if it is new. NULL when out of memory.
static KeelFile *get_child(KeelIndex *index, KeelFile *folder, const char *name)
{
    KeelBuffer texts = {.memory = index->memory};
    spell_child(&texts, folder, name);
    KeelFile *child = texts.failed ? NULL : first_with_key(index, next_text(texts.bytes));
    while (child && (child->parent != folder || strcmp(child->name, name) != 0)) {
        child = child->next_alike;
    }
    if (!child) {
        child = add_file(index, folder, &texts);
    }
    keel_buffer_free(&texts);
    return child;
}

static size_t *counter_of(KeelIndex *index, KeelFileState state)
{
    return state == KEEL_FILE_FOLDER ? &index->folder_count : &index->file_count;
}

// Takes over the detail. A folder that has gone, or is another one now, loses its children.
static void set_state(KeelIndex *index, KeelFile *file, KeelFileState state, char *detail)
{
    bool was_folder = file->state == KEEL_FILE_FOLDER;
    if (was_folder && (state != KEEL_FILE_FOLDER || strcmp(detail, file->detail) != 0)) {
        file->is_read = false;
        for (KeelFile *child = file->first_child; child; child = child->next_sibling) {
            set_state(index, child, KEEL_FILE_ABSENT, NULL);
        }
    }
    if (file->parent) {
        *counter_of(index, file->state) -= file->state != KEEL_FILE_ABSENT;
        *counter_of(index, state) += state != KEEL_FILE_ABSENT;
    }
    keel_free(file->detail);
    file->detail = detail;
    file->state = state;
}

static bool is_inside(const KeelIndex *index, const char *real)
{
    const char *root = index->root->detail;
    size_t size = strcmp(root, "/") == 0 ? 0 : strlen(root);
    return strncmp(real, root, size) == 0 && (real[size] == '/' || real[size] == '\0');
}

static bool is_above(const KeelFile *file, const char *real)
{
    for (const KeelFile *folder = file->parent; folder; folder = folder->parent) {
        if (strcmp(folder->detail, real) == 0) {
            return true;
        }
    }
    return false;
}

// Turns `real` and `info` from the link's own into its target's.
static KeelStatus follow_link(KeelIndex *index, const KeelFile *link, KeelBuffer *real,
                              KeelPathInfo *info, KeelError *problem)
{
    const KeelFileSystem *system = &index->system;
    KeelBuffer target = {.memory = index->memory};
    KeelStatus status = system->resolve(system->context, real->bytes, &target, problem);
    keel_buffer_free(real);
    *real = target;
    if (status == KEEL_NOT_FOUND) {
        return keel_fail(problem, status, "%s is a link that leads nowhere", link->location);
    }
    if (status == KEEL_REFUSED || (status == KEEL_OK && is_above(link, real->bytes))) {
        return keel_fail(problem, KEEL_REFUSED,
                         "%s is a link that leads round in a circle; remove it", link->location);
    }
    if (status != KEEL_OK) {
        return status;
    }
    if (!index->lets_links_leave && !is_inside(index, real->bytes)) {
        return keel_fail(problem, KEEL_REFUSED,
                         "%s is a link that leads out of the package; put a copy in its place",
                         link->location);
    }
    return system->inspect(system->context, real->bytes, info, problem);
}

// Applies the rules for one name. KEEL_REFUSED makes it refused, and another failure unusable.
static KeelStatus examine(KeelIndex *index, const KeelFile *file, KeelBuffer *real,
                          KeelPathInfo *info, KeelError *problem)
{
    if (strlen(file->path) > KEEL_PATH_LIMIT) {
        return keel_fail(problem, KEEL_REFUSED, "%.200s... is a path of more than %d bytes",
                         file->location, KEEL_PATH_LIMIT);
    }
    if (strchr(file->name, '\\')) {
        return keel_fail(problem, KEEL_INVALID, "%s has a backslash in its name", file->location);
    }
    if (info->kind != KEEL_PATH_FILE) {
        keel_buffer_append_text(real, file->parent->detail);
        keel_path_append(real, file->name, strlen(file->name));
    }
    KeelStatus status = real->failed ? KEEL_NO_MEMORY : KEEL_OK;
    if (status == KEEL_OK && info->kind == KEEL_PATH_LINK) {
        status = follow_link(index, file, real, info, problem);
    }
    if (status != KEEL_OK || info->kind == KEEL_PATH_FOLDER) {
        return status;
    }
    if (info->kind != KEEL_PATH_FILE) {
        return keel_fail(problem, KEEL_INVALID, "%s is neither a file nor a folder",
                         file->location);
    }
    if (info->size > KEEL_FILE_LIMIT) {
        return keel_fail(problem, KEEL_REFUSED, "%s is larger than the limit of %d GiB for a file",
                         file->location, KEEL_FILE_LIMIT >> 30);
    }
    return KEEL_OK;
}

// False when out of memory.
static bool update(KeelIndex *index, KeelFile *file, KeelPathInfo info)
{
    KeelError problem;
    KeelBuffer real = {.memory = index->memory};
    KeelStatus status = examine(index, file, &real, &info, &problem);
    if (status == KEEL_OK && info.kind == KEEL_PATH_FOLDER) {
        set_state(index, file, KEEL_FILE_FOLDER, real.bytes);
        return true;
    }
    keel_buffer_free(&real);
    if (status == KEEL_OK) {
        atomic_store_explicit(&file->size, info.size, memory_order_relaxed);
        set_state(index, file, KEEL_FILE_PLAIN, NULL);
        return true;
    }
    char *text = status == KEEL_NO_MEMORY ? NULL : keel_copy_text(index->memory, problem.message);
    if (text) {
        set_state(index, file, status == KEEL_REFUSED ? KEEL_FILE_REFUSED : KEEL_FILE_UNUSABLE,
                  text);
    }
    return text != NULL;
}

static KeelStatus note_child(KeelIndex *index, KeelFile *folder, const char *name,
                             KeelPathInfo info, KeelFile **child, KeelError *error)
{
    *child = get_child(index, folder, name);
    return *child && update(index, *child, info) ? KEEL_OK : keel_fail_memory(error);
}

KeelStatus keel_index_open(KeelIndex *index, const char *folder, KeelError *error)
{
    KeelBuffer texts = {.memory = index->memory};
    keel_buffer_format(&texts, "%c%c%s", '\0', '\0', folder);
    index->root = add_file(index, NULL, &texts);
    keel_buffer_free(&texts);
    if (!index->root) {
        return keel_fail_memory(error);
    }
    KeelBuffer real = {.memory = index->memory};
    KeelStatus status = index->system.resolve(index->system.context, folder, &real, error);
    set_state(index, index->root, KEEL_FILE_FOLDER, real.bytes);
    return status;
}

static void free_file(KeelFile *file)
{
    while (file->first_child) {
        KeelFile *child = file->first_child;
        file->first_child = child->next_sibling;
        free_file(child);
    }
    keel_free(file->detail);
    keel_free(file);
}

void keel_index_close(KeelIndex *index)
{
    if (index->root) {
        free_file(index->root);
    }
    keel_map_free(&index->by_key);
    index->root = NULL;
    index->file_count = 0;
    index->folder_count = 0;
}

typedef struct Reading {
    KeelIndex *index;
    KeelFile *folder;
} Reading;

static KeelStatus visit(void *context, const char *name, KeelPathInfo info, KeelError *error)
{
    const Reading *reading = context;
    KeelIndex *index = reading->index;
    KeelFile *child = NULL;
    KeelStatus status = note_child(index, reading->folder, name, info, &child, error);
    if (status != KEEL_OK) {
        return status;
    }
    child->is_seen = true;
    if (*counter_of(index, child->state) > KEEL_ENTRY_LIMIT) {
        return keel_fail(error, KEEL_TOO_LARGE, "%s has more than %d %s", index->root->location,
                         KEEL_ENTRY_LIMIT, child->state == KEEL_FILE_FOLDER ? "folders" : "files");
    }
    return KEEL_OK;
}

KeelStatus keel_index_read_folder(KeelIndex *index, KeelFile *folder, KeelError *error)
{
    for (KeelFile *child = folder->first_child; child; child = child->next_sibling) {
        child->is_seen = false;
    }
    Reading reading = {index, folder};
    KeelStatus status = index->system.list(index->system.context, folder->detail,
                                           (KeelFolderVisitor){&reading, visit}, error);
    if (status != KEEL_OK && status != KEEL_NOT_FOUND) {
        return status;
    }
    for (KeelFile *child = folder->first_child; child; child = child->next_sibling) {
        if (!child->is_seen) {
            set_state(index, child, KEEL_FILE_ABSENT, NULL);
        }
    }
    folder->is_read = true;
    return KEEL_OK;
}

KeelStatus keel_index_probe(KeelIndex *index, KeelFile *folder, const char *name, KeelFile **child,
                            KeelError *error)
{
    KeelBuffer path = {.memory = index->memory};
    keel_buffer_append_text(&path, folder->detail);
    keel_path_append(&path, name, strlen(name));
    KeelPathInfo info = {0};
    KeelStatus status =
        path.failed ? keel_fail_memory(error)
                    : index->system.inspect(index->system.context, path.bytes, &info, error);
    keel_buffer_free(&path);
    *child = NULL;
    if (status != KEEL_OK) {
        return status == KEEL_NOT_FOUND ? KEEL_OK : status;
    }
    return note_child(index, folder, name, info, child, error);
}

KeelStatus keel_index_find(KeelIndex *index, const KeelFile *folder, const char *name,
                           KeelFile **child, KeelError *error)
{
    KeelBuffer texts = {.memory = index->memory};
    spell_child(&texts, folder, name);
    if (texts.failed) {
        keel_buffer_free(&texts);
        return keel_fail_memory(error);
    }
    *child = NULL;
    KeelFile *file = first_with_key(index, next_text(texts.bytes));
    for (; file; file = file->next_alike) {
        if (file->parent != folder || file->state == KEEL_FILE_ABSENT) {
            continue;
        }
        if (strcmp(file->path, texts.bytes) == 0) {
            *child = file;
            break;
        }
        if (!*child || strcmp(file->path, (*child)->path) < 0) {
            *child = file;
        }
    }
    keel_buffer_free(&texts);
    return KEEL_OK;
}

const KeelFile *keel_index_twin(const KeelIndex *index, const KeelFile *file)
{
    const KeelFile *twin = first_with_key(index, file->key);
    while (twin &&
           (twin == file || twin->parent != file->parent || twin->state == KEEL_FILE_ABSENT)) {
        twin = twin->next_alike;
    }
    return twin;
}

const char *keel_index_last_name(const KeelFile *file)
{
    const char *slash = strrchr(file->path, '/');
    return slash ? slash + 1 : file->path;
}
