// The coroutines that tasks and timers run on. Most never wait, so each package reuses one
// coroutine until something does wait on it, and only then makes another.
#pragma once

#include "bindings/runtime/tasks.h"

// One resumption in progress. It lives on the C stack.
typedef struct RunningTask {
    lua_State *thread;
    KeelHandle task;  // 0 for a timer's callback, which becomes a task only if it waits
    KeelHandle timer; // that timer
    uint64_t span;    // its span, while there is a trace
    bool is_cancelled;
    struct RunningTask *outer;
} RunningTask;

// Pushes an idle coroutine, with `body` on its stack.
lua_State *runner_push(lua_State *L, lua_CFunction body);

// Resumes `running->thread`, which is on top of the stack, until it waits or ends.
void runner_resume(lua_State *L, RunningTask *running, int argument_count);

// In a body, which has report_trace at index 1: calls the function that follows, with the rest as
// its arguments, and completes the running task, if any. Returns only if there was no wait or
// error; otherwise the body ends when the function does.
void runner_call(lua_State *L);

// Closes the variables of the suspended coroutine on top of the stack.
void runner_close(lua_State *L);
