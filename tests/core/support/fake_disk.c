#include "tests/core/support/fake_disk.h"

#include "core/base/array.h"
#include "tests/core/support/test.h"

#include <stdio.h>

enum { PATH_SIZE = 2048, LINKS_FOLLOWED = 40 };

typedef struct Item {
    char *path;
    KeelPathInfo info;
    char *bytes; // or a link's target
    bool is_forbidden;
} Item;

struct FakeDisk {
    KeelPlatform platform;
    KeelMemory *memory;
    KEEL_ARRAY(Item) items;
    KeelBuffer log;
    KeelBuffer listed;
};

static Item *item_at(const FakeDisk *disk, const char *path, size_t size)
{
    for (size_t i = 0; i < disk->items.count; i++) {
        Item *item = &disk->items.items[i];
        if (strncmp(item->path, path, size) == 0 && item->path[size] == '\0') {
            return item;
        }
    }
    return NULL;
}

static Item *put(FakeDisk *disk, const char *path, KeelPathInfo info)
{
    for (size_t size = 0;;) {
        size += 1 + strcspn(path + size + 1, "/");
        if (!item_at(disk, path, size)) {
            Item folder = {keel_copy_bytes(disk->memory, path, size),
                           .info.kind = KEEL_PATH_FOLDER};
            assert_true(keel_array_push(disk->memory, &disk->items, folder));
        }
        if (path[size] == '\0') {
            Item *item = item_at(disk, path, size);
            item->info = info;
            return item;
        }
    }
}

static void put_bytes(FakeDisk *disk, const char *path, KeelPathKind kind, const void *bytes,
                      size_t size)
{
    Item *item = put(disk, path, (KeelPathInfo){.kind = kind, .size = size});
    keel_free(item->bytes);
    item->bytes = keel_copy_bytes(disk->memory, bytes, size);
}

// What follows `folder/` in the path, or NULL if it is not below the folder.
static const char *below(const char *folder, const char *path)
{
    size_t size = strlen(folder);
    return strncmp(path, folder, size) == 0 && path[size] == '/' ? path + size + 1 : NULL;
}

static KeelStatus find(const FakeDisk *disk, const char *path, const Item **item, KeelError *error)
{
    char real[PATH_SIZE] = "";
    for (const char *name = path; *name != '\0';) {
        int size = 1 + (int)strcspn(name + 1, "/");
        size_t used = strlen(real);
        (void)snprintf(real + used, sizeof real - used, "%.*s", size, name);
        name += size;
        *item = item_at(disk, real, strlen(real));
        for (int i = 0; *item && (*item)->info.kind == KEEL_PATH_LINK; i++) {
            if (i == LINKS_FOLLOWED) {
                return keel_fail(error, KEEL_REFUSED, "cannot read %s: too many links", path);
            }
            (void)snprintf(real, sizeof real, "%s", (*item)->bytes);
            *item = item_at(disk, real, strlen(real));
        }
    }
    return *item ? KEEL_OK : keel_fail(error, KEEL_NOT_FOUND, "cannot read %s: no such file", path);
}

static KeelStatus find_allowed(const FakeDisk *disk, const char *path, const Item **item,
                               KeelError *error)
{
    KeelStatus status = find(disk, path, item, error);
    if (status == KEEL_OK && (*item)->is_forbidden) {
        return keel_fail(error, KEEL_IO_ERROR, "cannot use %s: permission denied", path);
    }
    return status;
}

static KeelStatus read_file(void *context, const char *path, size_t limit, KeelBuffer *out,
                            KeelError *error)
{
    const Item *item = NULL;
    KeelStatus status = find_allowed(context, path, &item, error);
    if (status != KEEL_OK) {
        return status;
    }
    if (item->info.size > limit) {
        return keel_fail_size(error, path, limit);
    }
    if (!item->bytes) {
        return keel_fail(error, KEEL_REFUSED, "cannot read %s: it is not a regular file", path);
    }
    keel_buffer_append(out, item->bytes, item->info.size);
    return out->failed ? keel_fail_memory(error) : KEEL_OK;
}

static KeelStatus replace(void *context, const char *path, const void *bytes, size_t size,
                          KeelError *error)
{
    const Item *item = NULL;
    KeelStatus status = find_allowed(context, path, &item, error);
    if (status != KEEL_OK && status != KEEL_NOT_FOUND) {
        return status;
    }
    put_bytes(context, item ? item->path : path, KEEL_PATH_FILE, bytes, size);
    return KEEL_OK;
}

static KeelStatus inspect(void *context, const char *path, KeelPathInfo *info, KeelError *error)
{
    const Item *item = item_at(context, path, strlen(path));
    if (!item) {
        return keel_fail(error, KEEL_NOT_FOUND, "cannot read %s: no such file", path);
    }
    *info = item->info;
    return KEEL_OK;
}

static KeelStatus list(void *context, const char *path, KeelFolderVisitor visitor, KeelError *error)
{
    FakeDisk *disk = context;
    keel_buffer_format(&disk->listed, "%s\n", path);
    const Item *folder = NULL;
    KeelStatus status = find_allowed(disk, path, &folder, error);
    for (size_t i = 0; i < disk->items.count && status == KEEL_OK; i++) {
        const Item *item = &disk->items.items[i];
        const char *name = below(folder->path, item->path);
        if (name && !strchr(name, '/')) {
            status = visitor.visit(visitor.context, name, item->info, error);
        }
    }
    return status;
}

static KeelStatus resolve(void *context, const char *path, KeelBuffer *out, KeelError *error)
{
    const Item *item = NULL;
    KeelStatus status = find(context, path, &item, error);
    if (status != KEEL_OK) {
        return status;
    }
    keel_buffer_append_text(out, item->path);
    return out->failed ? keel_fail_memory(error) : KEEL_OK;
}

static KeelStatus open_archive(void *context, KeelMemory *memory, const char *path,
                               size_t entry_limit, KeelArchive **archive, KeelError *error)
{
    (void)context;
    (void)memory;
    (void)entry_limit;
    (void)archive;
    return keel_fail(error, KEEL_DAMAGED, "%s is not a zip", path);
}

static void log_entry(void *context, KeelLogLevel level, const char *package, const char *text,
                      size_t size)
{
    (void)level;
    (void)package;
    keel_buffer_format(&((FakeDisk *)context)->log, "%.*s\n", (int)size, text);
}

FakeDisk *fake_disk_new(void)
{
    KeelMemory *memory = keel_memory_open(keel_system_allocator);
    FakeDisk *disk = keel_allocate(memory, sizeof *disk);
    *disk = (FakeDisk){
        .platform.allocator = keel_system_allocator,
        .platform.output = {.context = disk, .log = log_entry},
        .platform.files = {.context = disk,
                           .read = read_file,
                           .replace = replace,
                           .inspect = inspect,
                           .list = list,
                           .resolve = resolve,
                           .open_archive = open_archive},
        .memory = memory,
        .log.memory = memory,
        .listed.memory = memory,
    };
    return disk;
}

void fake_disk_free(FakeDisk *disk)
{
    fake_disk_remove(disk, "");
    keel_array_free(&disk->items);
    keel_buffer_free(&disk->log);
    keel_buffer_free(&disk->listed);
    keel_memory_close(disk->memory);
    keel_free(disk);
}

const KeelPlatform *fake_disk_platform(FakeDisk *disk)
{
    return &disk->platform;
}

void fake_disk_write(FakeDisk *disk, const char *path, const char *text)
{
    put_bytes(disk, path, KEEL_PATH_FILE, text, strlen(text));
}

void fake_disk_add(FakeDisk *disk, const char *path, KeelPathInfo info)
{
    fake_disk_remove(disk, path);
    put(disk, path, info);
}

void fake_disk_link(FakeDisk *disk, const char *path, const char *target)
{
    put_bytes(disk, path, KEEL_PATH_LINK, target, strlen(target));
}

void fake_disk_remove(FakeDisk *disk, const char *path)
{
    for (size_t i = disk->items.count; i-- > 0;) {
        Item *item = &disk->items.items[i];
        if (strcmp(item->path, path) == 0 || below(path, item->path)) {
            keel_free(item->path);
            keel_free(item->bytes);
            keel_array_remove(&disk->items, i);
        }
    }
}

void fake_disk_forbid(FakeDisk *disk, const char *path)
{
    item_at(disk, path, strlen(path))->is_forbidden = true;
}

const char *fake_disk_text(const FakeDisk *disk, const char *path)
{
    const Item *item = NULL;
    return find(disk, path, &item, NULL) == KEEL_OK ? item->bytes : NULL;
}

const char *fake_disk_log(const FakeDisk *disk)
{
    return keel_buffer_text(&disk->log);
}

const char *fake_disk_listed(const FakeDisk *disk)
{
    return keel_buffer_text(&disk->listed);
}
