#include "host/console/socket_file.h"

#include "core/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

enum { LOCK_MILLISECONDS = 200 };

static KeelStatus make_address(const char *path, struct sockaddr_un *address, KeelError *error)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    size_t size = strlen(path);
    if (size == 0) {
        return keel_fail(error, KEEL_INVALID, "the socket's path is empty; give a file name");
    }
    if (size >= sizeof address->sun_path) {
        return keel_fail(error, KEEL_TOO_LARGE,
                         "the socket's path is too long (%zu bytes, and the limit is %zu); use a "
                         "shorter or a relative one than %s",
                         size, sizeof address->sun_path - 1, path);
    }
    memcpy(address->sun_path, path, size);
    return KEEL_OK;
}

// Gives 0 or an errno.
static int connect_to(const struct sockaddr_un *address, int flags, int *descriptor)
{
    *descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
    if (*descriptor < 0) {
        return errno;
    }
    if (connect(*descriptor, (const struct sockaddr *)address, sizeof *address) == 0) {
        return 0;
    }
    int cause = errno;
    close(*descriptor);
    *descriptor = -1;
    return cause;
}

// Gives 0 if something listens there, ECONNREFUSED for a stale socket, or another errno.
static int probe(const struct sockaddr_un *address)
{
    struct stat status;
    if (lstat(address->sun_path, &status) != 0) {
        return errno;
    }
    if (!S_ISSOCK(status.st_mode)) {
        return ENOTSOCK;
    }
    int descriptor;
    int cause = connect_to(address, SOCK_NONBLOCK, &descriptor);
    if (cause == 0) {
        close(descriptor);
    }
    return cause == EAGAIN ? 0 : cause;
}

// A socket looks stale between its bind and its listen, so those who make or judge one take turns.
// Anybody can lock a shared folder, which is why the wait is short. Closing the folder unlocks it.
static bool lock_folder(int folder)
{
    for (int waited = 0; flock(folder, LOCK_EX | LOCK_NB) != 0; waited++) {
        if (errno != EWOULDBLOCK || waited == LOCK_MILLISECONDS) {
            return false;
        }
        uv_sleep(1);
    }
    return true;
}

KeelStatus console_socket_folder(KeelBuffer *folder, KeelError *error)
{
    size_t start = folder->size;
    const char *runtime = getenv("XDG_RUNTIME_DIR");
    const char *temporary = getenv("TMPDIR");
    // A variable that was inherited through `su` names a folder that is not ours to write in.
    if (runtime && runtime[0] == '/' && access(runtime, W_OK | X_OK) == 0) {
        keel_buffer_format(folder, "%s/keel", runtime);
    } else {
        keel_buffer_format(folder, "%s/keel-%lu", temporary && *temporary ? temporary : "/tmp",
                           (unsigned long)geteuid());
    }
    if (folder->failed) {
        return keel_fail_memory(error);
    }
    const char *path = folder->bytes + start;
    struct stat status;
    if ((mkdir(path, S_IRWXU) != 0 && errno != EEXIST) || lstat(path, &status) != 0) {
        return keel_fail(error, KEEL_IO_ERROR,
                         "cannot make %s for console sockets: %s; set XDG_RUNTIME_DIR to a folder "
                         "of your own",
                         path, strerror(errno));
    }
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
        (status.st_mode & (S_IRWXG | S_IRWXO))) {
        return keel_fail(error, KEEL_REFUSED,
                         "%s is not a folder that only you can open, so it cannot hold console "
                         "sockets; remove it, or set XDG_RUNTIME_DIR to a folder of your own",
                         path);
    }
    return KEEL_OK;
}

// No later game has the name of one that crashed, so this is where its socket is cleared away.
static bool is_live(const char *path, bool may_remove)
{
    struct sockaddr_un address;
    if (!keel_text_ends_with(path, ".sock") || make_address(path, &address, NULL) != KEEL_OK) {
        return false;
    }
    int cause = probe(&address);
    if (cause == ECONNREFUSED && may_remove) {
        unlink(path);
    }
    return cause == 0;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static KeelStatus list_folder(KeelMemory *memory, const char *folder, ConsoleSockets *sockets,
                              KeelError *error)
{
    DIR *entries = opendir(folder);
    if (!entries) {
        return keel_fail(error, KEEL_IO_ERROR, "cannot read %s: %s", folder, strerror(errno));
    }
    bool is_locked = lock_folder(dirfd(entries));
    KeelStatus status = KEEL_OK;
    for (struct dirent *entry; status == KEEL_OK && (entry = readdir(entries));) {
        KeelBuffer path = {.memory = memory};
        keel_buffer_format(&path, "%s/%s", folder, entry->d_name);
        if (path.failed || !keel_array_reserve(memory, sockets, sockets->count + 1)) {
            status = keel_fail_memory(error);
        } else if (is_live(path.bytes, is_locked)) {
            sockets->items[sockets->count++] = path.bytes;
            continue;
        }
        keel_buffer_free(&path);
    }
    closedir(entries);
    return status;
}

KeelStatus console_sockets_list(KeelMemory *memory, ConsoleSockets *sockets, KeelError *error)
{
    KeelBuffer folder = {.memory = memory};
    KeelStatus status = console_socket_folder(&folder, error);
    if (status == KEEL_OK) {
        status = list_folder(memory, folder.bytes, sockets, error);
    }
    if (sockets->count > 1) {
        qsort(sockets->items, sockets->count, sizeof *sockets->items, compare_paths);
    }
    keel_buffer_free(&folder);
    return status;
}

void console_sockets_free(ConsoleSockets *sockets)
{
    for (size_t i = 0; i < sockets->count; i++) {
        keel_free(sockets->items[i]);
    }
    keel_array_free(sockets);
}

KeelStatus console_socket_connect(const char *path, int *descriptor, KeelError *error)
{
    struct sockaddr_un address;
    KeelStatus status = make_address(path, &address, error);
    if (status != KEEL_OK) {
        return status;
    }
    int cause = connect_to(&address, 0, descriptor);
    if (cause == ENOENT || cause == ECONNREFUSED) {
        return keel_fail(error, KEEL_NOT_FOUND,
                         "no game is listening on %s; start one with 'keel run --console'", path);
    }
    if (cause != 0) {
        return keel_fail(error, KEEL_IO_ERROR, "cannot attach to %s: %s", path, strerror(cause));
    }
    return KEEL_OK;
}

static KeelStatus fail_to_listen(const char *path, int cause, KeelError *error)
{
    return keel_fail(error, KEEL_IO_ERROR, "cannot listen on %s: %s; give the console another path",
                     path, strerror(cause));
}

static KeelStatus make_way(const struct sockaddr_un *address, KeelError *error)
{
    const char *path = address->sun_path;
    int cause = probe(address);
    switch (cause) {
    case ENOENT:
        return KEEL_OK;
    case ECONNREFUSED:
        return unlink(path) == 0 ? KEEL_OK : fail_to_listen(path, errno, error);
    case 0:
        return keel_fail(error, KEEL_REFUSED,
                         "%s is in use by a running program; give the console another path", path);
    case ENOTSOCK:
        return keel_fail(error, KEEL_REFUSED,
                         "%s exists and is not a socket; give the console another path", path);
    default:
        return fail_to_listen(path, cause, error);
    }
}

// Nobody can connect before the listen, so the mode is right in time whatever the umask is.
static KeelStatus listen_at(SocketFile *file, const struct sockaddr_un *address, KeelError *error)
{
    const char *path = address->sun_path;
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (descriptor < 0) {
        return fail_to_listen(path, errno, error);
    }
    struct stat status;
    bool is_bound = bind(descriptor, (const struct sockaddr *)address, sizeof *address) == 0;
    if (!is_bound || chmod(path, S_IRUSR | S_IWUSR) != 0 || lstat(path, &status) != 0 ||
        listen(descriptor, SOMAXCONN) != 0) {
        int cause = errno;
        if (is_bound) {
            unlink(path);
        }
        close(descriptor);
        return fail_to_listen(path, cause, error);
    }
    *file = (SocketFile){.descriptor = descriptor, .device = status.st_dev, .inode = status.st_ino};
    memcpy(file->path, path, sizeof file->path);
    return KEEL_OK;
}

KeelStatus socket_file_open(SocketFile *file, const char *path, KeelError *error)
{
    struct sockaddr_un address;
    KeelStatus status = make_address(path, &address, error);
    if (status != KEEL_OK) {
        return status;
    }
    struct sockaddr_un scratch = address;
    int folder = open(dirname(scratch.sun_path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        lock_folder(folder);
    }
    status = make_way(&address, error);
    if (status == KEEL_OK) {
        status = listen_at(file, &address, error);
    }
    if (folder >= 0) {
        close(folder);
    }
    return status;
}

void socket_file_close(SocketFile *file)
{
    if (!file->path[0]) {
        return;
    }
    struct stat status;
    if (lstat(file->path, &status) == 0 && status.st_dev == file->device &&
        status.st_ino == file->inode) {
        unlink(file->path);
    }
    close(file->descriptor);
    *file = (SocketFile){0};
}
