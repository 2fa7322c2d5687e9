#include "bindings/vm/meter.h"

// The CPU clock takes a system call, so the real one does the timing. This often at most, the two
// are compared, to take out the time that the thread spent waiting.
static const double COMPARE_SECONDS = 0.001;

// Half as much again as the alarm should take.
static const double LATE_SECONDS = 0.015;

enum { READINGS_PER_COMPARISON = 128 };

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
    meter->readings = 0;
    return waited;
}

static void charge(VmGroup *group, double seconds)
{
    if (group->current && seconds > 0) {
        group->current->own_seconds += seconds;
        group->meter.payer->charged_seconds += seconds;
    }
}

void meter_read(VmGroup *group)
{
    VmMeter *meter = &group->meter;
    if (meter->is_left_to_alarm) {
        return;
    }
    atomic_signal_fence(memory_order_seq_cst);
    const KeelWatchdog *watchdog = &group->platform->watchdog;
    double now = keel_now(group->platform);
    charge(group, now - meter->read_at - take_time_waited(meter, watchdog, now));
    meter->read_at = now;
    if (meter->alarm && ++meter->readings > READINGS_PER_COMPARISON) {
        meter->cpu_seconds = watchdog->cpu_seconds();
        atomic_signal_fence(memory_order_seq_cst);
        meter->is_left_to_alarm = true;
    }
}

void meter_ring_if_late(const VmGroup *group)
{
    const VmMeter *meter = &group->meter;
    const KeelWatchdog *watchdog = &group->platform->watchdog;
    if (meter->alarm && watchdog->cpu_seconds() - meter->alarm_came_at > LATE_SECONDS) {
        watchdog->ring(meter->alarm);
    }
}

void meter_catch_up(VmGroup *group, double cpu_seconds)
{
    VmMeter *meter = &group->meter;
    if (!meter->is_left_to_alarm) {
        return;
    }
    if (group->call) {
        charge(group, cpu_seconds - meter->cpu_seconds);
    }
    meter->read_at = keel_now(group->platform);
    meter->compared_at = meter->read_at;
    meter->cpu_seconds = cpu_seconds;
    meter->readings = 0;
    meter->is_left_to_alarm = false;
}
