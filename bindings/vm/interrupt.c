#include "bindings/vm/interrupt.h"

static void unwind(lua_State *L, lua_Debug *where)
{
    (void)where;
    if (vm_of(L)->interrupt == INTERRUPT_NONE) {
        lua_sethook(L, NULL, 0, 0); // left over from an interrupt that has ended
        return;
    }
    lua_pushliteral(L, "interrupted");
    lua_error(L);
}

void interrupt_follow(Vm *vm, lua_State *thread)
{
    vm->running = thread;
    if (vm->interrupt != INTERRUPT_NONE) {
        lua_sethook(thread, unwind, LUA_MASKCOUNT, 1);
    }
}

void interrupt_begin(Vm *vm, Interrupt reason)
{
    if (vm->depth > 0) {
        vm->interrupt = (sig_atomic_t)reason;
        lua_sethook(vm->running, unwind, LUA_MASKCOUNT, 1);
    }
}

void interrupt_end(Vm *vm)
{
    vm->interrupt = INTERRUPT_NONE;
}
