// Pacing a state's garbage collector. Left alone, Lua does a whole cycle within a few frames. So a
// cycle is begun here before Lua would begin it, and done in slices between frames. Lua's own
// pacing is only put off, never stopped: it takes over from a script that outruns the slices.
#pragma once

#include "bindings/vm/vm.h"

// Lua collects a smaller heap within about a millisecond.
enum { COLLECTOR_LEAST_BYTES = 1 << 20 };

static inline bool collector_is_needed(const Vm *vm)
{
    return vm->lua_bytes >= COLLECTOR_LEAST_BYTES || vm->collector.is_in_cycle;
}

// Makes the global `collectgarbage` tell the pacer what a script has taken into its own hands.
// Not for a mod, which has a version of its own.
void collector_open(lua_State *L);

// Does what the frame's allocations call for, less what was done in idle time. Outside any call.
void collector_end_frame(Vm *vm);

// Goes on with the cycle under way, if any, until `deadline` on the platform's clock.
void collector_use_idle_time(Vm *vm, double deadline);

// Before a script's own step, which would else do nothing while Lua's pacing is put off. Says
// whether a cycle ended.
bool collector_hand_back(lua_State *L);
