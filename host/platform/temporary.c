#include "host/platform/temporary.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OPEN_FOLDER_LIMIT = 16 };

KeelStatus temporary_folder_make(KeelMemory *memory, char **path, KeelError *error)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    char name[PATH_MAX];
    (void)snprintf(name, sizeof name, "%s/keel-XXXXXX", parent);
    if (!mkdtemp(name)) {
        return keel_fail(error, KEEL_IO_ERROR,
                         "cannot make a folder in %s: %s; set TMPDIR to another place", parent,
                         strerror(errno));
    }
    *path = keel_copy_text(memory, name);
    if (!*path) {
        rmdir(name);
        return keel_fail_memory(error);
    }
    return KEEL_OK;
}

static int remove_below_root(const char *path, const struct stat *status, int kind,
                             struct FTW *walk)
{
    (void)status;
    (void)kind;
    if (walk->level > 0) {
        (void)remove(path);
    }
    return 0;
}

void temporary_folder_empty(const char *path)
{
    nftw(path, remove_below_root, OPEN_FOLDER_LIMIT, FTW_DEPTH | FTW_PHYS);
}

void temporary_folder_remove(char *path)
{
    if (path) {
        temporary_folder_empty(path);
        rmdir(path);
        keel_free(path);
    }
}
