#include "host/cli/fingerprint.h"

#include "core/base/hash.h"
#include "core/packages/path.h"

#include <fts.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

// A lone script may lie in a folder as large as a home, so only the top of that is looked at.
enum { LONE_SCRIPT_DEPTH = 2, PACKAGE_DEPTH = 16 };

static uint64_t fingerprint_file(const FTSENT *file)
{
    const char *name = file->fts_name;
    if (!keel_path_has_extension(name, ".lua") && !keel_path_has_extension(name, ".ini") &&
        file->fts_level > 0) {
        return 0;
    }
    const struct stat *status = file->fts_statp;
    uint64_t hash = keel_hash_bytes(file->fts_path, file->fts_pathlen);
    hash = keel_hash_integer(hash + (uint64_t)status->st_size);
    hash = keel_hash_integer(hash + (uint64_t)status->st_mtim.tv_sec);
    return keel_hash_integer(hash + (uint64_t)status->st_mtim.tv_nsec);
}

uint64_t game_fingerprint(const char *path)
{
    char copy[PATH_MAX];
    (void)snprintf(copy, sizeof copy, "%s", path);
    bool is_lone = keel_path_has_extension(path, ".lua");
    char *roots[] = {is_lone ? dirname(copy) : copy, NULL};
    int depth = is_lone ? LONE_SCRIPT_DEPTH : PACKAGE_DEPTH;
    FTS *tree = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (!tree) {
        return 0;
    }
    uint64_t sum = 0;
    for (FTSENT *file; (file = fts_read(tree));) {
        if (file->fts_info == FTS_F) {
            sum += fingerprint_file(file);
        } else if (file->fts_level >= depth || (file->fts_level > 0 && file->fts_name[0] == '.')) {
            fts_set(tree, file, FTS_SKIP);
        }
    }
    fts_close(tree);
    return sum;
}
