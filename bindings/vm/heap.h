// Counting a state's memory, and holding it to a limit together with its account. Garbage counts
// until it is collected, which an allocator cannot do. So passing the limit only calls for a check,
// and what is refused lies half a limit further on.
#pragma once

#include "bindings/vm/vm.h"

// The state's lua_Alloc.
void *heap_resize(void *context, void *block, size_t old_size, size_t new_size);

// As lua_checkstack, but it tells KEEL_NO_MEMORY from KEEL_TOO_LARGE, which is a stack at its
// limit.
KeelStatus heap_grow_stack(lua_State *L, int count);

// 0 lifts the limit. Either way, refusals so far are forgotten.
void heap_set_limit(Vm *vm, size_t bytes);

// Whether the state or its account was denied memory for the limit's sake.
bool heap_was_refused(const Vm *vm);

// Whether heap_check has anything to find out. Safe in the alarm.
bool heap_is_due(const Vm *vm);

// Collects the garbage, and says whether what is left is within the limit.
bool heap_check(lua_State *L);
