// The platform's worker threads.
#pragma once

typedef struct KeelWorkers {
    void *context;
} KeelWorkers;
