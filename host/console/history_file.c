#include "host/console/history_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIZE_LIMIT = 256 << 20 };

// Where the newest `count` statements start.
static size_t start_of_newest(const KeelBuffer *stored, size_t count)
{
    for (size_t end = stored->size; end > 0; end--) {
        if (stored->bytes[end - 1] == '\0' && count-- == 0) {
            return end;
        }
    }
    return 0;
}

// Trimming replaces the file under any other prompt, so it waits until there is much to trim.
static KeelStatus read_and_trim(const KeelFileSystem *files, const char *path, KeelBuffer *stored,
                                KeelError *error)
{
    KeelStatus status = files->read(files->context, path, SIZE_LIMIT, stored, error);
    if (status == KEEL_NOT_FOUND) {
        return files->replace(files->context, path, "", 0, error);
    }
    if (status != KEEL_OK || start_of_newest(stored, (size_t)2 * HISTORY_LIMIT) == 0) {
        return status;
    }
    size_t start = start_of_newest(stored, HISTORY_LIMIT);
    return files->replace(files->context, path, stored->bytes + start, stored->size - start, error);
}

static int open_privately(const char *path, KeelError *error)
{
    int descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (descriptor < 0) {
        keel_error_set(error, "%s: %s", path, strerror(errno));
    } else {
        fchmod(descriptor, S_IRUSR | S_IWUSR);
    }
    return descriptor;
}

int history_file_open(Host *host, KeelBuffer *stored, KeelError *error)
{
    if (!host->data_folder) {
        keel_error_set(error, "there is no home folder; set XDG_DATA_HOME");
        return -1;
    }
    KeelBuffer path = {.memory = host->memory};
    // No game has this name, so it is no game's user folder.
    keel_buffer_format(&path, "%s/.history", host->data_folder);
    KeelStatus status = path.failed
                            ? keel_fail_memory(error)
                            : read_and_trim(&host->platform.files, path.bytes, stored, error);
    int descriptor = status == KEEL_OK ? open_privately(path.bytes, error) : -1;
    keel_buffer_free(&path);
    return descriptor;
}

void history_file_add(int descriptor, const char *statement)
{
    // A full disk is no reason not to run the statement.
    ssize_t written = write(descriptor, statement, strlen(statement) + 1);
    (void)written;
}
