// Holding each state to its budget of CPU time for a frame. A call into another state is paid for
// by the state that the host called, unless that one call breaks a budget alone.
#pragma once

#include "bindings/vm/vm.h"

// Charges CPU time to the calls in progress, and interrupts the one that is to blame for a spent
// budget. For the alarm.
void budget_charge(VmGroup *group, double seconds);
