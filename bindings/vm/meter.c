#include "bindings/vm/meter.h"

// The CPU clock takes a system call, so the real one does the timing. This often at most, the two
// are compared, to take out the time that the thread spent waiting.
static const double COMPARE_SECONDS = 0.001;

static double take_time_waited(VmMeter *meter, const KeelWatchdog *watchdog, double now)
{
    double passed = now - meter->compared_at;
    if (passed < COMPARE_SECONDS || !watchdog->cpu_seconds) {
        return 0;
    }
    double cpu_seconds = watchdog->cpu_seconds();
    double waited = passed - (cpu_seconds - meter->cpu_seconds);
    meter->compared_at = now;
    meter->cpu_seconds = cpu_seconds;
    return waited;
}

void meter_read(VmGroup *group)
{
    VmMeter *meter = &group->meter;
    double now = group->platform->now();
    double used = now - meter->read_at - take_time_waited(meter, &group->platform->watchdog, now);
    meter->read_at = now;
    if (group->current && used > 0) {
        group->current->own_seconds += used;
        meter->payer->charged_seconds += used;
    }
}
