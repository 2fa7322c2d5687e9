#include "bindings/vm/budget.h"

#include "bindings/vm/interrupt.h"

// How often the alarm rings when it is on time.
static const double ALARM_SECONDS = 0.01;

static bool has_used(const VmCall *call, const Vm *owner, double share)
{
    return owner->budget > 0 && call->spent >= owner->budget * share;
}

// An inner call that has used half a budget alone, its own or a caller's, may use all of its own.
static bool is_suspect(const VmCall *call)
{
    for (const VmCall *owner = call; owner; owner = owner->outer) {
        if (has_used(call, owner->vm, 0.5)) {
            return true;
        }
    }
    return false;
}

static bool is_over_average(const Vm *vm)
{
    double seconds = 0;
    for (int i = 0; i < VM_AVERAGED_FRAMES; i++) {
        if (vm->group->frame - vm->recent[i].frame < VM_AVERAGED_FRAMES) {
            seconds += vm->recent[i].seconds;
        }
    }
    return vm->average_budget > 0 && seconds >= vm->average_budget * VM_AVERAGED_FRAMES;
}

static VmCall *find_true_caller(const VmCall *call)
{
    while (call->is_passed_on && !call->outer->is_asked && call->outer->outer) {
        call = call->outer;
    }
    return call->outer;
}

// The call whose state's average the time counts against. A mod answers for its own listeners and
// hooks, but another mod must not get it stopped by setting off short ones without end.
static VmCall *find_debtor(VmCall *call)
{
    if (!call->outer) {
        return call;
    }
    VmCall *debtor = find_debtor(find_true_caller(call));
    if (call->is_asked || call->vm->average_budget == 0) {
        return debtor;
    }
    bool is_long = call->spent >= call->vm->average_budget / 2;
    return is_long || !debtor->vm->is_contained ? call : debtor;
}

static VmCall *find_culprit(VmCall *innermost, Interrupt *reason)
{
    VmCall *debtor = find_debtor(innermost);
    if (debtor->outer && is_over_average(debtor->vm)) {
        *reason = INTERRUPT_AVERAGE;
        return debtor;
    }
    *reason = INTERRUPT_LIMIT;
    VmCall *call = innermost;
    for (; call->outer; call = call->outer) {
        if (is_suspect(call)) {
            return has_used(call, call->vm, 1) ? call : NULL;
        }
    }
    const Vm *payer = call->vm;
    if (payer->budget > 0 && payer->spent >= payer->budget) {
        return call;
    }
    *reason = INTERRUPT_AVERAGE;
    return is_over_average(payer) ? call : NULL;
}

static void charge_payer(VmGroup *group, double seconds)
{
    Vm *payer = group->meter.payer;
    payer->spent = seconds + (payer->spent_in_frame == group->frame ? payer->spent : 0);
    payer->spent_in_frame = group->frame;
}

static void charge_average(Vm *vm, double seconds)
{
    unsigned frame = vm->group->frame;
    if (vm->average_budget > 0) {
        VmFrameTime *time = &vm->recent[frame % VM_AVERAGED_FRAMES];
        double total = seconds + (time->frame == frame ? time->seconds : 0);
        time->seconds = total > 0 ? total : 0; // a refund may cover what another state paid
        time->frame = frame;
    }
}

static void charge_from(VmCall *innermost, double seconds)
{
    charge_payer(innermost->vm->group, seconds);
    charge_average(find_debtor(innermost)->vm, seconds);
    for (VmCall *call = innermost; call; call = call->outer) {
        call->spent += seconds;
    }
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

static void interrupt_culprit(VmCall *culprit, Interrupt reason)
{
    charge_from(culprit, -culprit->spent);
    if (culprit->vm->is_contained) {
        interrupt_contained(culprit->vm, reason);
        return;
    }
    culprit->vm->group->meter.payer->spent = 0; // the frame's other callbacks still get their turn
    interrupt_call(spare_callers(culprit), reason);
}

void budget_charge(VmGroup *group, double seconds)
{
    // On a busy machine the alarm is late. What may belong to earlier frames counts only on
    // average.
    bool spans_frames = group->charged_frame != group->frame;
    double earlier = spans_frames && seconds > ALARM_SECONDS ? seconds - ALARM_SECONDS : 0;
    group->charged_frame = group->frame;
    // One that is slow to unwind, as from a long C function, must not get its callers blamed.
    if (!group->call || group->call->interrupt != INTERRUPT_NONE || group->call->is_unbilled) {
        return;
    }
    charge_from(group->call, seconds - earlier);
    charge_average(find_debtor(group->call)->vm, earlier);
    Interrupt reason = INTERRUPT_NONE;
    VmCall *culprit = find_culprit(group->call, &reason);
    if (culprit) {
        culprit->is_runaway = !culprit->vm->is_contained && has_used(culprit, culprit->vm, 0.5);
        interrupt_culprit(culprit, reason);
    }
}

void budget_refund(const VmCall *call)
{
    VmCall *caller = call->outer;
    if (caller && caller->vm != call->vm && caller->vm->is_contained && !caller->was_spared &&
        has_used(call, caller->vm, 1)) {
        caller->was_spared = true;
        charge_from(caller, -call->spent);
    }
}

void budget_forgive(Vm *vm)
{
    vm->spent = 0;
    for (int i = 0; i < VM_AVERAGED_FRAMES; i++) {
        vm->recent[i].seconds = 0;
    }
}
