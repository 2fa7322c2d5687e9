// Counting each state's CPU time.
#pragma once

#include "bindings/vm/vm.h"

// Charges the time since the last reading to the calls in progress. It comes before every change
// of the running state.
void meter_read(VmGroup *group);
