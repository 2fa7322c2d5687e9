// Counting each state's CPU time. A reading costs as much as a short call, so where calls come
// thick and fast the meter rests until the next alarm, and whoever runs then pays for the gap.
#pragma once

#include "bindings/vm/vm.h"

// Charges the time since the last reading to the calls in progress. It comes before every change
// of the running state.
void meter_read(VmGroup *group);

// For after a script has read a CPU clock. Linux may switch threads at such a reading, but looks at
// CPU timers only on its own ticks, so on a busy machine a thread that keeps reading misses them.
// The alarm would then charge many frames' time to one call.
void meter_ring_if_late(const VmGroup *group);

// For the alarm, with the thread's CPU time.
void meter_catch_up(VmGroup *group, double cpu_seconds);
