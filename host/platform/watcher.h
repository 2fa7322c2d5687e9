// Tells when files may have changed, once a burst of changes is over. It watches folders, since a
// watch on a file goes silent after a save by rename, and it never says which file it was.
#pragma once

#include "core/base/list.h"
#include "core/base/map.h"
#include "core/base/platform.h"

#include <uv.h>

typedef struct Watcher Watcher;

typedef struct WatcherHooks {
    // Names all that is to be watched, through the watcher_add calls. The rest is dropped.
    void (*survey)(Watcher *watcher);

    // Follows a survey, so that it covers what was written to a folder before its watch began.
    void (*changed)(Watcher *watcher, bool is_script_touched);
} WatcherHooks;

// Must not move once open, and must last until its loop has run after the close.
struct Watcher {
    const KeelPlatform *platform;
    KeelMemory *memory;
    WatcherHooks hooks;
    KeelList watches;
    KeelMap watches_by_key;
    int last_failure; // libuv's code, so that it is reported once

    uv_timer_t timer;
    uint64_t burst_began_at; // by the loop's clock
    bool is_script_touched;
    char *emptied; // the path of a file that its writer may be about to fill, or NULL
};

// Makes the first survey. What changed before that is covered by a first call of `changed`.
void watcher_open(Watcher *watcher, uv_loop_t *loop, const KeelPlatform *platform,
                  KeelMemory *memory, WatcherHooks hooks);
void watcher_close(Watcher *watcher);

// Acts as if a file had changed.
void watcher_wake(Watcher *watcher);

// For the survey: a folder with all below it, a folder alone, and one path that need not exist.
void watcher_add_tree(Watcher *watcher, const char *path);
void watcher_add_folder(Watcher *watcher, const char *path);
void watcher_add_file(Watcher *watcher, const char *path);
