// Writing a file so that it is never seen half written: the bytes go to a new file beside it, which
// reaches the disk and then takes its name. The helpers return an errno, or 0.
#include "core/base/handle.h"
#include "core/base/text.h"
#include "host/platform/disk_private.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { LINKS_FOLLOWED = 40, LONGEST_WRITE_SECONDS = 3600, COPY_BLOCK = 1 << 14 };

// The dot hides a temporary file from packages. The writer's process id follows.
#define TEMPORARY_START ".keel-"
#define TEMPORARY_END ".tmp"

typedef struct Path {
    char text[PATH_MAX];
} Path;

// Puts `name` in place of the path's last name, or of all of it if `name` is absolute.
static int set_last_name(Path *path, const char *name)
{
    const char *slash = strrchr(path->text, '/');
    size_t kept = slash && name[0] != '/' ? (size_t)(slash + 1 - path->text) : 0;
    size_t size = strlen(name) + 1;
    if (kept + size > sizeof path->text) {
        return ENAMETOOLONG;
    }
    memcpy(path->text + kept, name, size);
    return 0;
}

// Unlike realpath, this also follows a link to a file that does not exist yet.
static int follow_links(Path *path)
{
    for (int i = 0; i < LINKS_FOLLOWED; i++) {
        Path target;
        ssize_t size = readlink(path->text, target.text, sizeof target.text - 1);
        if (size < 0) {
            return errno == EINVAL || errno == ENOENT ? 0 : errno;
        }
        target.text[size] = '\0';
        int failure = set_last_name(path, target.text);
        if (failure != 0) {
            return failure;
        }
    }
    return ELOOP;
}

// A descriptor, or -1.
static int open_folder_of(const Path *path)
{
    Path folder = *path;
    bool fits = set_last_name(&folder, ".") == 0;
    return fits ? open(folder.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
}

// Makes a new name last through a power cut. Not every file system can, and the name is there
// either way, so this does not fail.
static void sync_folder_of(const Path *path)
{
    int descriptor = open_folder_of(path);
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

static int make_folders_above(const Path *path)
{
    Path folder = *path;
    for (char *slash = strchr(folder.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(folder.text, 0777) == 0) {
            sync_folder_of(&folder);
        } else if (errno != EEXIST) {
            return errno;
        }
        *slash = '/';
    }
    return 0;
}

// Whether this is a temporary file whose writer was killed. Its id may be another's by now.
static bool is_left_behind(DIR *folder, const char *name)
{
    if (!keel_text_starts_with(name, TEMPORARY_START) ||
        !keel_text_ends_with(name, TEMPORARY_END)) {
        return false;
    }
    long writer = strtol(name + strlen(TEMPORARY_START), NULL, 10);
    struct stat facts;
    if (writer <= 0 || writer > INT_MAX ||
        fstatat(dirfd(folder), name, &facts, AT_SYMLINK_NOFOLLOW) != 0) {
        return false;
    }
    return (kill((pid_t)writer, 0) != 0 && errno == ESRCH) ||
           time(NULL) - facts.st_ctime > LONGEST_WRITE_SECONDS;
}

static void sweep_folder_of(const Path *path)
{
    // Not opendir: ThreadSanitizer would not see that its descriptor is a new one.
    int descriptor = open_folder_of(path);
    if (descriptor < 0) {
        return;
    }
    DIR *folder = fdopendir(descriptor);
    if (!folder) {
        close(descriptor);
        return;
    }
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        if (is_left_behind(folder, entry->d_name)) {
            unlinkat(dirfd(folder), entry->d_name, 0);
        }
    }
    closedir(folder);
}

static int set_temporary_name(Path *path)
{
    char name[64];
    (void)snprintf(name, sizeof name, TEMPORARY_START "%ld-%" PRIu64 TEMPORARY_END, (long)getpid(),
                   keel_handle_generate());
    return set_last_name(path, name);
}

// A name may be taken by what a killed process left behind.
static int create_beside(Path *path, mode_t mode, int *descriptor)
{
    int failure = EEXIST;
    while (failure == EEXIST) {
        failure = set_temporary_name(path);
        if (failure == 0) {
            *descriptor = open(path->text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
            failure = *descriptor < 0 ? errno : 0;
        }
    }
    return failure;
}

// As far as it is allowed: only root may give a file away, and some disks have no modes.
static void copy_access(int descriptor, const struct stat *old)
{
    bool has_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
                     fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    fchmod(descriptor, old->st_mode & (has_group ? 07777 : 0777));
}

static int write_all(int descriptor, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(descriptor, bytes + done, size - done);
        if (count < 0 && errno != EINTR) {
            return errno;
        }
        done += count > 0 ? (size_t)count : 0;
    }
    return 0;
}

// Closes a file whose writing ended with `failure`.
static int sync_and_close(int descriptor, int failure)
{
    if (failure == 0 && fsync(descriptor) != 0) {
        failure = errno;
    }
    return close(descriptor) != 0 && failure == 0 ? errno : failure;
}

static int copy_beside(const Path *path, const struct stat *facts, Path *copy)
{
    int source = open(path->text, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (source < 0) {
        return errno;
    }
    int descriptor = -1;
    int failure = create_beside(copy, facts->st_mode & 0777, &descriptor);
    char block[COPY_BLOCK];
    for (off_t done = 0; failure == 0 && done < facts->st_size; done += COPY_BLOCK) {
        int64_t count = disk_read_at(source, block, sizeof block, (uint64_t)done);
        failure = count < 0 ? errno : write_all(descriptor, block, (size_t)count);
    }
    close(source);
    return descriptor < 0 ? failure : sync_and_close(descriptor, failure);
}

// A rename would leave `path` missing for a moment, so the file gets a second name, or, on a disk
// without hard links, a copy.
static int keep_as(const Path *path, const struct stat *facts, const char *kept_path)
{
    Path temporary = {""};
    int failure = set_last_name(&temporary, kept_path);
    if (failure == 0) {
        failure = set_temporary_name(&temporary);
    }
    if (failure != 0) {
        return failure;
    }
    if (link(path->text, temporary.text) != 0) {
        failure = copy_beside(path, facts, &temporary);
    }
    if (failure == 0 && rename(temporary.text, kept_path) != 0) {
        failure = errno;
    }
    unlink(temporary.text); // a rename between two names of one file leaves both
    return failure;
}

// `old` is NULL if there is no file yet, and `kept_path` if it is not to be kept.
static int write_and_rename(const Path *path, const struct stat *old, const char *kept_path,
                            const void *bytes, size_t size)
{
    Path temporary = *path;
    int descriptor = -1;
    int failure = create_beside(&temporary, old ? 0600 : 0666, &descriptor);
    if (failure != 0) {
        return failure;
    }
    if (old) {
        copy_access(descriptor, old);
    }
    failure = sync_and_close(descriptor, write_all(descriptor, bytes, size));
    if (failure == 0 && old && kept_path) {
        failure = keep_as(path, old, kept_path);
    }
    if (failure == 0 && rename(temporary.text, path->text) != 0) {
        failure = errno;
    }
    if (failure != 0) {
        unlink(temporary.text);
        return failure;
    }
    sync_folder_of(path);
    return 0;
}

KeelStatus disk_replace_keeping(void *context, const char *path, const char *kept_path,
                                const void *bytes, size_t size, KeelError *error)
{
    (void)context;
    Path target = {""};
    int failure = *path ? set_last_name(&target, path) : ENOENT;
    if (failure == 0) {
        failure = follow_links(&target);
    }
    struct stat old;
    bool exists = failure == 0 && stat(target.text, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        return keel_fail(error, KEEL_REFUSED, "cannot write %s: it is not a regular file", path);
    }
    // A rename would get past a file that someone has made read-only.
    if (exists && access(target.text, W_OK) != 0) {
        failure = errno;
    }
    if (failure == 0 && !exists) {
        failure = make_folders_above(&target);
    }
    if (failure == 0) {
        sweep_folder_of(&target);
        failure = write_and_rename(&target, exists ? &old : NULL, kept_path, bytes, size);
    }
    return failure == 0 ? KEEL_OK : disk_fail(failure, "write", path, error);
}

KeelStatus disk_replace(void *context, const char *path, const void *bytes, size_t size,
                        KeelError *error)
{
    return disk_replace_keeping(context, path, NULL, bytes, size, error);
}

KeelStatus disk_remove(void *context, const char *path, KeelError *error)
{
    (void)context;
    Path target = {""};
    int failure = set_last_name(&target, path);
    if (failure == 0 && unlink(path) != 0) {
        failure = errno;
    }
    if (failure != 0) {
        return disk_fail(failure, "remove", path, error);
    }
    sync_folder_of(&target);
    return KEEL_OK;
}
