// Making a script give up control. Any hook slows Lua down by half, so none is set until it is
// needed. Then it raises at every instruction, which no pcall outlasts.
#pragma once

#include "bindings/vm/vm.h"

typedef enum Interrupt {
    INTERRUPT_NONE,
    INTERRUPT_QUIETLY, // the script asked for it, or its package has stopped
    INTERRUPT_ASKED,   // the user did
    INTERRUPT_LIMIT,   // a budget is spent
    INTERRUPT_AVERAGE, // too much of it was, frame after frame
    INTERRUPT_MEMORY,
} Interrupt;

// The results of an interrupted task, and the error of an interrupted vm_try, are this text.
#define INTERRUPT_MESSAGE "interrupted"

// Unwinds every call into the state that is in progress, and says nothing.
void interrupt_begin(Vm *vm, Interrupt reason);

// Unwinds `target` and the calls inside it, and reports where it was. Calls that begin meanwhile,
// such as the listeners of a hold that the unwinding releases, run as usual. Safe in the alarm.
void interrupt_call(VmCall *target, Interrupt reason);

// Unwinds the innermost call into a contained state, and has the state stopped unless the report is
// claimed. Other states that it has called finish their work first. Safe in the alarm.
void interrupt_contained(Vm *vm, Interrupt reason);

// Does that if the state was refused memory, of which no error value is proof.
void interrupt_heed_refusal(Vm *vm);

// Whether the innermost call, which is into `vm`, is being unwound.
static inline bool interrupt_is_unwinding(const Vm *vm)
{
    const VmCall *call = vm->group->call;
    return vm->interrupt != INTERRUPT_NONE || (call && call->interrupt != INTERRUPT_NONE);
}

// Does what the hook would: says where the script was, and raises past its message handlers.
_Noreturn void interrupt_raise(lua_State *L);

// For a C function that may run long, as no hook fires inside one. `vm->interrupt` alone does not
// tell. It costs three loads, and may raise.
static inline void interrupt_poll(lua_State *L)
{
    if (interrupt_is_unwinding(vm_of(L))) {
        interrupt_raise(L);
    }
}

// Sets the hook on the coroutine that runs the innermost call, if that call is being unwound, has
// samples that wait for their line, or is due for a check of its memory. Safe in the alarm.
void interrupt_arm(const VmCall *call);

// Hooks belong to a coroutine, so whoever passes control to another says so here.
static inline void interrupt_follow(Vm *vm, lua_State *thread)
{
    vm->running = thread;
    if (interrupt_is_unwinding(vm) || vm->heap.refused_size > 0) {
        interrupt_arm(vm->group->call);
    }
}

// For the end of a call that was interrupted, and ran no more Lua that could say where.
void interrupt_report_unplaced(VmCall *call);
