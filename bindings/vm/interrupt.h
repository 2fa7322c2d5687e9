// Making a script give up control. Any hook slows Lua down by half, so none is set until it is
// needed. Then it raises at every instruction, which no pcall outlasts.
#pragma once

#include "bindings/vm/vm.h"

typedef enum Interrupt {
    INTERRUPT_NONE,
    INTERRUPT_QUIETLY, // the script asked for it, or its package has stopped
} Interrupt;

// Unwinds every call into the state that is in progress.
void interrupt_begin(Vm *vm, Interrupt reason);

// The last such call has returned.
void interrupt_end(Vm *vm);

// Hooks belong to a coroutine, so whoever passes control to another says so here.
void interrupt_follow(Vm *vm, lua_State *thread);
