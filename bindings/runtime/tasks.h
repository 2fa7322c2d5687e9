// Tasks: functions that may wait. Each is an awaitable entry, and runs on a coroutine.
#pragma once

#include "bindings/runtime/registry.h"

// An entry that can wait for a time: a task, or a repeating timer.
typedef struct Timed {
    Entry entry;
    KeelTimer timer;
    KeelTimeline timeline;
} Timed;

typedef struct Task {
    Timed timed;
    KeelLink in_queue;
    const char *waits_for; // good while it waits; NULL before its first wait
    lua_CFunction resume;
    KeelList paused_zones; // see tracing.h
    const char *top_file;  // the file whose top level it is, if any
    bool is_running;       // it, or something that it called, is on the C stack
} Task;

extern const EntryKind task_kind;

// Replaces a function and its arguments, on top of the stack, by the handle of a task that has
// not run yet, and returns the task. Give it a timer or a list to wait in, or run it.
Entry *task_new(lua_State *L, int argument_count);

// Runs the task until it waits or ends, from any state or none. Its error is reported, not raised.
void task_run(Entry *entry);

// task_new, then task_run.
void task_spawn(lua_State *L, int argument_count);

// Raises unless a task is running on `L` and can wait there. Returns that task.
Entry *task_check_can_wait(lua_State *L);

// `return task_wait_in(...)` suspends the running task until tasks_wake is called on the list.
// Then `resume` runs in place of the binding, on the same stack, and gives its results; it may
// look again and wait again. `what` is for listings, and lasts as long as the wait: "a message".
// The list must not move, and must be woken before it goes.
int task_wait_in(lua_State *L, KeelList *waiters, const char *what, lua_CFunction resume);

// The same with no list: only task_run or the task's timer ends the wait.
int task_suspend(lua_State *L, const char *what, lua_CFunction resume);

// Makes the list's tasks ready, in the order in which they came. They run at the end of this
// phase of the frame, or, outside a frame, at the start of the next.
void tasks_wake(Runtime *runtime, KeelList *waiters);
void tasks_run_ready(Runtime *runtime);

// Makes the task run in this frame's deferred phase, or, once that has begun, in the next one's.
void task_defer(Entry *task);
void tasks_run_deferred(Runtime *runtime);

// The coroutine of a task that has waited, or NULL.
lua_State *task_thread(const Task *task);
