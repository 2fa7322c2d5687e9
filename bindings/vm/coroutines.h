// Passing control between coroutines, so that the Vm always knows which one runs.
#pragma once

#include "bindings/vm/vm.h"

// Like lua_resume. On an error, the message is on top of the coroutine's stack. The coroutine has
// room for one more value.
int coroutine_resume(lua_State *L, lua_State *thread, int argument_count, int *result_count);

// Like lua_yieldk. If it cannot yield, `then` gets that error and its status.
int coroutine_yield(lua_State *L, int count, lua_KFunction then);

// Closes a suspended or dead coroutine's variables. Returns a status as coroutine_resume does.
int coroutine_close(lua_State *L, lua_State *thread);

// Pushes a coroutine that scripts can neither resume, suspend nor close.
lua_State *coroutine_new_for_task(lua_State *L);

// Puts versions built on these into the `coroutine` table.
void coroutines_open(lua_State *L);
