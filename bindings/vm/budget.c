#include "bindings/vm/budget.h"

#include "bindings/vm/interrupt.h"

static bool has_used(const VmCall *call, double share)
{
    return call->vm->budget > 0 && call->spent >= call->vm->budget * share;
}

// While an inner call has used half a budget alone, it is the suspect, and may use the rest.
static VmCall *find_culprit(VmCall *innermost)
{
    VmCall *call = innermost;
    for (; call->outer; call = call->outer) {
        if (has_used(call, 0.5)) {
            return has_used(call, 1) ? call : NULL;
        }
    }
    const Vm *payer = call->vm;
    return payer->budget > 0 && payer->spent >= payer->budget ? call : NULL;
}

// A caller is spared once. Else a loop around a call that never ends would never end either.
static VmCall *spare_callers(VmCall *culprit)
{
    for (VmCall *call = culprit->outer; call; call = call->outer) {
        if (call->was_spared) {
            culprit = call;
        }
        call->was_spared = true;
        call->spent = 0;
    }
    return culprit;
}

void budget_charge(VmGroup *group, double seconds)
{
    // One that is slow to unwind, as from a long C function, must not get its callers blamed.
    if (!group->call || group->call->interrupt != INTERRUPT_NONE) {
        return;
    }
    Vm *payer = group->meter.payer;
    for (VmCall *call = group->call; call; call = call->outer) {
        call->spent += seconds;
    }
    payer->spent = seconds + (payer->spent_in_frame == group->frame ? payer->spent : 0);
    payer->spent_in_frame = group->frame;
    VmCall *culprit = find_culprit(group->call);
    if (!culprit) {
        return;
    }
    culprit->is_runaway = has_used(culprit, 0.5);
    culprit->spent = 0;
    payer->spent = 0; // the frame's other callbacks still get their turn
    interrupt_call(spare_callers(culprit), INTERRUPT_LIMIT);
}
