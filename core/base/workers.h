// The platform's worker threads. Runtimes may share them, so each user keeps a group of its own
// and gets back only its own jobs. The calls for one group all come from one thread.
#pragma once

#include "core/base/heap.h"
#include "core/base/list.h"

#include <stdbool.h>

// Zeroed is empty. Only the platform touches it, and it stays in place while it has jobs.
typedef struct KeelJobGroup {
    KeelList finished;
    size_t unfinished;
} KeelJobGroup;

// From `submit` until it is withdrawn or collected, a job is the platform's and may not move.
typedef struct KeelJob {
    void (*run)(struct KeelJob *job); // called once, on any thread
    int64_t priority;                 // the highest starts first, then the earliest submitted
    unsigned worker;                  // the thread that ran it, from 1; 0 for the submitter's

    KeelLink link; // for the lists below
    KeelHeapNode place;
    KeelJobGroup *group;
} KeelJob;

typedef struct KeelWorkers {
    void *context;

    // Takes every job out of `jobs`. It cannot fail: without threads, it runs them itself.
    void (*submit)(void *context, KeelJobGroup *group, KeelList *jobs);

    // Takes back a job that has not started. If this is false, the job has yet to be collected.
    bool (*withdraw)(void *context, KeelJob *job);

    // Moves the group's finished jobs to `finished`.
    void (*collect)(void *context, KeelJobGroup *group, KeelList *finished);

    // Blocks until all of the group's jobs have finished. For tests, and for the end of a run.
    void (*wait)(void *context, KeelJobGroup *group);
} KeelWorkers;
