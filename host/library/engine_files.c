// The engine's own files as the platform's file system. They have no links and no zips.
#include "host/library/embedding.h"

static KeelStatus translate(KeelResult result, const char *path, KeelError *error)
{
    switch (result) {
    case KEEL_SUCCESS:
        return KEEL_OK;
    case KEEL_ERROR_MEMORY:
        return keel_fail(error, KEEL_NO_MEMORY, "%s: not enough memory", path);
    case KEEL_ERROR_NOT_FOUND:
        return keel_fail(error, KEEL_NOT_FOUND, "%s: no such file or folder", path);
    case KEEL_ERROR_REFUSED:
        return keel_fail(error, KEEL_REFUSED, "%s: the engine does not allow that", path);
    default:
        return keel_fail(error, KEEL_IO_ERROR, "%s: the engine's files failed", path);
    }
}

static KeelStatus inspect(void *context, const char *path, KeelPathInfo *info, KeelError *error)
{
    const KeelRuntime *runtime = context;
    KeelFileFacts facts = {0};
    KeelResult result = runtime->engine.inspect_file(runtime->context, path, &facts);
    *info = (KeelPathInfo){
        .kind = facts.is_folder ? KEEL_PATH_FOLDER : KEEL_PATH_FILE,
        .size = facts.size,
        .modified_at = facts.modified_at,
    };
    return translate(result, path, error);
}

static KeelStatus read_file(void *context, const char *path, size_t limit, KeelBuffer *out,
                            KeelError *error)
{
    const KeelRuntime *runtime = context;
    KeelPathInfo info;
    KeelStatus status = inspect(context, path, &info, error);
    if (status != KEEL_OK) {
        return status;
    }
    if (info.kind != KEEL_PATH_FILE) {
        return keel_fail(error, KEEL_INVALID, "%s is a folder, not a file", path);
    }
    if (info.size > limit) {
        return keel_fail_size(error, path, limit);
    }
    size_t start = out->size;
    char *room = keel_buffer_extend(out, info.size);
    KeelResult result = room ? runtime->engine.read_file(runtime->context, path, room, info.size)
                             : KEEL_ERROR_MEMORY;
    if (result != KEEL_SUCCESS) {
        keel_buffer_truncate(out, start);
    }
    return translate(result, path, error);
}

static KeelStatus replace(void *context, const char *path, const void *bytes, size_t size,
                          KeelError *error)
{
    const KeelRuntime *runtime = context;
    KeelResult result = runtime->engine.write_file
                            ? runtime->engine.write_file(runtime->context, path, bytes, size)
                            : KEEL_ERROR_REFUSED;
    return translate(result, path, error);
}

static KeelStatus replace_keeping(void *context, const char *path, const char *kept_path,
                                  const void *bytes, size_t size, KeelError *error)
{
    KeelBuffer old = {.memory = ((const KeelRuntime *)context)->host.memory};
    KeelStatus reading = read_file(context, path, SIZE_MAX, &old, error);
    KeelStatus status = reading;
    if (reading == KEEL_OK || reading == KEEL_NOT_FOUND) {
        status = replace(context, path, bytes, size, error);
    }
    if (status == KEEL_OK && reading == KEEL_OK) {
        // The new contents are stored, and the worst that can follow is an older backup.
        (void)replace(context, kept_path, keel_buffer_text(&old), old.size, NULL);
    }
    keel_buffer_free(&old);
    return status;
}

static KeelStatus remove_file(void *context, const char *path, KeelError *error)
{
    const KeelRuntime *runtime = context;
    KeelResult result = runtime->engine.remove_file
                            ? runtime->engine.remove_file(runtime->context, path)
                            : KEEL_ERROR_REFUSED;
    return translate(result, path, error);
}

// The names are gathered first, so that the engine is never called from inside itself.
static bool gather_name(void *visitor, const char *name)
{
    KeelBuffer *names = visitor;
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0) {
        keel_buffer_append(names, name, strlen(name) + 1);
    }
    return !names->failed;
}

static KeelStatus visit_name(KeelRuntime *runtime, const char *folder, const char *name,
                             KeelFolderVisitor visitor, KeelError *error)
{
    KeelBuffer path = {.memory = runtime->host.memory};
    KeelPathInfo info;
    keel_buffer_format(&path, "%s/%s", folder, name);
    KeelStatus status =
        path.failed ? keel_fail_memory(error) : inspect(runtime, path.bytes, &info, error);
    keel_buffer_free(&path);
    if (status == KEEL_OK) {
        return visitor.visit(visitor.context, name, info, error);
    }
    return status == KEEL_NOT_FOUND ? KEEL_OK : status;
}

static KeelStatus list(void *context, const char *path, KeelFolderVisitor visitor, KeelError *error)
{
    KeelRuntime *runtime = context;
    KeelBuffer names = {.memory = runtime->host.memory};
    KeelResult result = runtime->engine.list_folder(runtime->context, path, gather_name, &names);
    KeelStatus status = translate(names.failed ? KEEL_ERROR_MEMORY : result, path, error);
    for (size_t at = 0; status == KEEL_OK && at < names.size; at += strlen(names.bytes + at) + 1) {
        status = visit_name(runtime, path, names.bytes + at, visitor, error);
    }
    keel_buffer_free(&names);
    return status;
}

// Only the engine knows what its paths mean, so they keep their spelling, but for a final slash.
static KeelStatus resolve(void *context, const char *path, KeelBuffer *out, KeelError *error)
{
    size_t start = out->size;
    size_t size = strlen(path);
    while (size > 1 && path[size - 1] == '/') {
        size--;
    }
    keel_buffer_append(out, path, size);
    if (out->failed) {
        return keel_fail_memory(error);
    }
    KeelPathInfo info;
    KeelStatus status = inspect(context, keel_buffer_text(out) + start, &info, error);
    if (status != KEEL_OK) {
        keel_buffer_truncate(out, start);
    }
    return status;
}

static KeelStatus open_archive(void *context, KeelMemory *memory, const char *path,
                               size_t entry_limit, KeelArchive **archive, KeelError *error)
{
    (void)context;
    (void)memory;
    (void)entry_limit;
    (void)archive;
    return keel_fail(error, KEEL_REFUSED,
                     "%s: a zip among the engine's files does not open; offer it as a folder",
                     path);
}

KeelFileSystem engine_file_system(KeelRuntime *runtime)
{
    return (KeelFileSystem){
        .context = runtime,
        .read = read_file,
        .replace = replace,
        .replace_keeping = replace_keeping,
        .remove = remove_file,
        .inspect = inspect,
        .list = list,
        .resolve = resolve,
        .open_archive = open_archive,
    };
}
