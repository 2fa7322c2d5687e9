// Counting each state's CPU time. A reading costs as much as a short call, so where calls come
// thick and fast the meter rests until the next alarm, and whoever runs then pays for the gap.
#pragma once

#include "bindings/vm/vm.h"

// Charges the time since the last reading to the calls in progress. It comes before every change
// of the running state.
void meter_read(VmGroup *group);

// For the alarm, with the thread's CPU time.
void meter_catch_up(VmGroup *group, double cpu_seconds);
