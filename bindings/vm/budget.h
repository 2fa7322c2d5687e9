// Holding each state to its budget of CPU time for a frame. A call into another state is paid for
// by the state that the host called, unless that one call breaks a budget alone. A mod's average
// over recent frames also takes in its listeners and hooks, which nobody asked for.
#pragma once

#include "bindings/vm/vm.h"

// Charges CPU time to the calls in progress, and interrupts the one that is to blame for a spent
// budget. For the alarm.
void budget_charge(VmGroup *group, double seconds);

// For a call that has ended. If it alone took a contained caller's whole budget, the caller does
// not pay for it, the first time.
void budget_refund(const VmCall *call);

// Forgets what the state has spent, in this frame and in those before.
void budget_forgive(Vm *vm);
