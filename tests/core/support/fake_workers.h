// Workers without threads: the test says when each job starts and when it ends.
#pragma once

#include "core/base/workers.h"

// Zeroed is idle. It must not move while in use.
typedef struct FakeWorkers {
    KeelList queued; // in the order in which they came
    KeelList running;
} FakeWorkers;

KeelWorkers fake_workers_open(FakeWorkers *workers);

// Starts the job that a real worker would take next. NULL if none is queued.
KeelJob *fake_workers_start(FakeWorkers *workers);

// Runs the oldest started job to its end. NULL if none has started.
KeelJob *fake_workers_finish(FakeWorkers *workers);
