// A runtime's watchdog: the limits on CPU time and memory, interrupting a task, what each package
// has used, and the sampler. Calls come from the runtime's thread unless they say otherwise.
#pragma once

#include "bindings/runtime/package.h"
#include "bindings/vm/sampler.h"

// Interrupts the task, and whatever it has called, if it is running right now. Otherwise it does
// nothing. From any thread, for as long as the runtime lives.
void watchdog_interrupt_task(Runtime *runtime, KeelHandle task);

// Takes the news that a task was interrupted, by watchdog_interrupt_task or by the limit. That is
// then neither logged nor counted as an error. The task ends: its results are nil, "interrupted".
typedef struct TaskWatch {
    KeelLink link;
    KeelHandle task;
    bool is_interrupted;
    KeelError report; // "file:line: interrupted" or the limit's message, and a traceback
} TaskWatch;

// The watch is the caller's, and stays put until watchdog_unwatch_task. That is harmless on a
// zeroed one, and must come before the runtime is destroyed.
void watchdog_watch_task(Runtime *runtime, TaskWatch *watch, KeelHandle task);
void watchdog_unwatch_task(TaskWatch *watch);

typedef struct PackageUsage {
    double own_seconds;     // CPU time in its own scripts and in the C functions that they call
    double charged_seconds; // CPU time in the calls that began with it, other packages' included
    size_t bytes;           // its Lua state, and what the core holds on its behalf
} PackageUsage;

// Since the package was loaded, up to this moment. Above about 60 calls a millisecond, the times
// are estimated from a look every 10 ms.
PackageUsage watchdog_usage(Package *package);

// One sample is about a millisecond of real time.
typedef struct Samples {
    SampledLine *const *lines; // the most sampled first
    size_t line_count;
    uint64_t outside; // no script was running: Keel's own work, and sleep
    uint64_t total;
} Samples;

// Forgets the last results. Fails if the sampler is on already, or the platform has none.
KeelStatus watchdog_start_sampling(Runtime *runtime, KeelError *error);

// The results last until the next start, or the runtime's end.
Samples watchdog_stop_sampling(Runtime *runtime);

// For the runtime itself. Closing is harmless on a watchdog that did not open.
KeelStatus watchdog_open(Runtime *runtime);
void watchdog_close(Runtime *runtime);

// Puts a package whose state has opened under the limits of its role.
void watchdog_limit(Package *package);

// The bytes of assets that one mod may keep in memory.
size_t watchdog_asset_limit(const Runtime *runtime);

// Gives every package its whole budget again.
void watchdog_begin_frame(Runtime *runtime);

// Releases a listener or timer that spent a budget by itself, and would do so in every frame.
void watchdog_retire(Runtime *runtime, KeelHandle callback);
