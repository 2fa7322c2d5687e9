#include "host/platform/disk.h"

#include "host/platform/disk_private.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

static KeelStatus status_of(int number)
{
    switch (number) {
    case ENOENT:
    case ENOTDIR:
    case ENAMETOOLONG:
        return KEEL_NOT_FOUND;
    case ELOOP:
        return KEEL_REFUSED;
    case ENOMEM:
        return KEEL_NO_MEMORY;
    default:
        return KEEL_IO_ERROR;
    }
}

KeelStatus disk_fail(int number, const char *verb, const char *path, KeelError *error)
{
    // libuv's words are the same in every locale, and may be asked for from any thread.
    char reason[128];
    uv_strerror_r(uv_translate_sys_error(number), reason, sizeof reason);
    return keel_fail(error, status_of(number), "cannot %s %s: %s", verb, path, reason);
}

static KeelStatus check_regular(int result, const struct stat *facts, const char *path,
                                KeelError *error)
{
    if (result != 0) {
        return disk_fail(errno, "read", path, error);
    }
    if (!S_ISREG(facts->st_mode)) {
        return keel_fail(error, KEEL_REFUSED, "cannot read %s: it is %s", path,
                         S_ISDIR(facts->st_mode) ? "a folder" : "not a regular file");
    }
    return KEEL_OK;
}

KeelStatus disk_open_file(const char *path, int *descriptor, uint64_t *size, KeelError *error)
{
    // Looks first, since merely opening a device may act on it, and again at what was opened.
    struct stat facts;
    KeelStatus status = check_regular(stat(path, &facts), &facts, path, error);
    if (status != KEEL_OK) {
        return status;
    }
    int opened = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (opened < 0) {
        return disk_fail(errno, "read", path, error);
    }
    status = check_regular(fstat(opened, &facts), &facts, path, error);
    if (status != KEEL_OK) {
        close(opened);
        return status;
    }
    *descriptor = opened;
    *size = (uint64_t)facts.st_size;
    return KEEL_OK;
}

int64_t disk_read_at(int descriptor, void *bytes, size_t size, uint64_t offset)
{
    size_t done = 0;
    while (done < size) {
        ssize_t count =
            pread(descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (count == 0) {
            break;
        }
        if (count < 0 && errno != EINTR) {
            return -1;
        }
        done += count > 0 ? (size_t)count : 0;
    }
    return (int64_t)done;
}

// The file may have grown or shrunk since its size was taken. Asking for a byte more shows which.
static KeelStatus read_to_end(int descriptor, uint64_t expected, const char *path, size_t limit,
                              KeelBuffer *out, KeelError *error)
{
    size_t start = out->size;
    for (uint64_t total = expected; total <= limit;) {
        size_t done = out->size - start;
        size_t wanted = (size_t)total - done + 1;
        char *room = keel_buffer_extend(out, wanted);
        if (!room) {
            return disk_fail(ENOMEM, "read", path, error);
        }
        int64_t count = disk_read_at(descriptor, room, wanted, done);
        if (count < 0) {
            return disk_fail(errno, "read", path, error);
        }
        if ((size_t)count < wanted) {
            keel_buffer_truncate(out, start + done + (size_t)count);
            return KEEL_OK;
        }
        if (total == limit) {
            break;
        }
        total = total < limit / 2 ? total * 2 + 1 : limit;
    }
    return keel_fail_size(error, path, limit);
}

static KeelStatus read_file(void *context, const char *path, size_t limit, KeelBuffer *out,
                            KeelError *error)
{
    (void)context;
    int descriptor = -1;
    uint64_t size = 0;
    KeelStatus status = disk_open_file(path, &descriptor, &size, error);
    if (status != KEEL_OK) {
        return status;
    }
    size_t start = out->size;
    status = read_to_end(descriptor, size, path, limit, out, error);
    close(descriptor);
    if (status != KEEL_OK) {
        keel_buffer_truncate(out, start);
    }
    return status;
}

static KeelPathInfo info_of(const struct stat *facts)
{
    if (S_ISREG(facts->st_mode)) {
        // The cut keeps a date beyond the year 2242 from overflowing.
        int64_t seconds = facts->st_mtim.tv_sec % (INT64_C(1) << 33);
        return (KeelPathInfo){KEEL_PATH_FILE, (uint64_t)facts->st_size,
                              seconds * 1000000000 + facts->st_mtim.tv_nsec};
    }
    if (S_ISDIR(facts->st_mode)) {
        return (KeelPathInfo){.kind = KEEL_PATH_FOLDER};
    }
    return (KeelPathInfo){.kind = S_ISLNK(facts->st_mode) ? KEEL_PATH_LINK : KEEL_PATH_OTHER};
}

static KeelStatus inspect(void *context, const char *path, KeelPathInfo *info, KeelError *error)
{
    (void)context;
    struct stat facts;
    if (lstat(path, &facts) != 0) {
        return disk_fail(errno, "read", path, error);
    }
    *info = info_of(&facts);
    return KEEL_OK;
}

static KeelStatus visit_name(DIR *folder, const char *path, const char *name,
                             KeelFolderVisitor visitor, KeelError *error)
{
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0) {
        return KEEL_OK;
    }
    struct stat facts;
    if (fstatat(dirfd(folder), name, &facts, AT_SYMLINK_NOFOLLOW) != 0) {
        return errno == ENOENT ? KEEL_OK : disk_fail(errno, "read", path, error);
    }
    return visitor.visit(visitor.context, name, info_of(&facts), error);
}

static KeelStatus list(void *context, const char *path, KeelFolderVisitor visitor, KeelError *error)
{
    (void)context;
    DIR *folder = opendir(path);
    if (!folder) {
        return disk_fail(errno, "read", path, error);
    }
    KeelStatus status = KEEL_OK;
    while (status == KEEL_OK) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry) {
            status = errno == 0 ? KEEL_OK : disk_fail(errno, "read", path, error);
            break;
        }
        status = visit_name(folder, path, entry->d_name, visitor, error);
    }
    closedir(folder);
    return status;
}

static KeelStatus resolve(void *context, const char *path, KeelBuffer *out, KeelError *error)
{
    (void)context;
    char real[PATH_MAX];
    if (!realpath(path, real)) {
        return disk_fail(errno, "open", path, error);
    }
    keel_buffer_append_text(out, real);
    return out->failed ? keel_fail_memory(error) : KEEL_OK;
}

KeelFileSystem host_file_system(void)
{
    return (KeelFileSystem){
        .read = read_file,
        .replace = disk_replace,
        .replace_keeping = disk_replace_keeping,
        .remove = disk_remove,
        .inspect = inspect,
        .list = list,
        .resolve = resolve,
        .open_archive = disk_open_zip,
    };
}
