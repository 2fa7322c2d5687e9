// Breaks in on a thread that runs scripts, as a signal does. Zeroed is "there is none": then
// nothing limits, interrupts or samples a script, and CPU times are real times.
#pragma once

#include "core/base/memory.h"

#include <stdbool.h>

typedef struct KeelAlarm KeelAlarm;

// Runs on the alarm's thread, between any two instructions, but never inside itself.
typedef void KeelAlarmHandler(void *context, bool is_sample);

typedef struct KeelWatchdog {
    // Calls `handler` for about every 10 ms of CPU time that the calling thread uses, until that
    // thread closes the alarm. A thread may have several. NULL on failure.
    KeelAlarm *(*open)(KeelMemory *memory, KeelAlarmHandler *handler, void *context);
    void (*close)(KeelAlarm *alarm);

    // Has the handler called soon. From any thread.
    void (*ring)(KeelAlarm *alarm);

    // While on, also calls the handler every millisecond, with `is_sample`. False on failure.
    bool (*set_sampling)(KeelAlarm *alarm, bool is_on);

    // The handler calls these two, and the platform's `now`.
    double (*cpu_seconds)(void); // used by the calling thread
    bool (*stop_is_asked)(void); // whether the user wants the process to end

    double frame_limit; // seconds of CPU time that a package may use in one frame; 0 means 10
} KeelWatchdog;
