// A game that did not load has no package to watch, and perhaps no folder yet, so this polls.
#include "host/cli/recovery.h"

#include "core/base/hash.h"
#include "core/packages/path.h"

#include <fts.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

// A lone script may lie in a folder as large as a home, so only the top of that is looked at.
enum { POLL_MILLISECONDS = 100, LONE_SCRIPT_DEPTH = 2, PACKAGE_DEPTH = 16 };

typedef struct SavePoll {
    uv_timer_t timer;
    Runtime *runtime;
    LoadFailure *failure;
    const char *path;
    uint64_t tried;
    uint64_t seen;
} SavePoll;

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

uint64_t recovery_fingerprint(const char *path)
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

// Two looks must agree, so that a file is not loaded half saved.
static void look_for_save(uv_timer_t *timer)
{
    SavePoll *poll = KEEL_CONTAINER(timer, SavePoll, timer);
    uint64_t fingerprint = recovery_fingerprint(poll->path);
    if (fingerprint != poll->tried && fingerprint == poll->seen) {
        poll->failure->wants_retry = true;
        runtime_quit(poll->runtime, 0);
    }
    poll->seen = fingerprint;
}

void recovery_wait(Host *host, Runtime *runtime, Pace pace, LoadFailure *failure, const char *path,
                   uint64_t fingerprint)
{
    FrameLoop loop;
    KeelError error;
    if (frame_loop_open(&loop, &error) != KEEL_OK) {
        output_error(&host->output, "%s", error.message);
        return;
    }
    SavePoll poll = {.runtime = runtime, .failure = failure, .path = path};
    poll.tried = fingerprint;
    poll.seen = fingerprint;
    uv_timer_init(&loop.events, &poll.timer);
    if (failure->is_watched) {
        uv_timer_start(&poll.timer, look_for_save, POLL_MILLISECONDS, POLL_MILLISECONDS);
    }
    pace.is_fast = pace.is_fast && pace.has_frame_limit; // or it would spin while a person reads
    frame_loop_run(&loop, runtime, &host->output, pace);
    uv_close((uv_handle_t *)&poll.timer, NULL);
    frame_loop_close(&loop);
}
