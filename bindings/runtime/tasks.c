#include "bindings/runtime/tasks.h"

#include "bindings/runtime/handles.h"
#include "bindings/runtime/runner.h"
#include "bindings/runtime/timers.h"
#include "bindings/runtime/tracing.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/coroutines.h"
#include "bindings/vm/pack.h"
#include "bindings/vm/report.h"

// A task has its function and arguments until it starts, and a coroutine once it has waited.
// A sleeping coroutine takes ten times the memory.
enum { FUNCTION_SLOT, ARGUMENTS_SLOT, THREAD_SLOT };

static void leave_queues(Task *task)
{
    keel_list_remove(&task->in_queue);
    timer_cancel(&task->timed);
}

static void close_thread(lua_State *L, void *task)
{
    entry_push(L, task, THREAD_SLOT);
    runner_close(L);
}

// A task that is running cannot be unwound from here, so it ends at its next wait.
static void release_task(Entry *entry)
{
    Task *task = (Task *)entry;
    leave_queues(task);
    if (!task->is_running && entry->slots[THREAD_SLOT] != 0) {
        vm_call(&entry->package->vm, close_thread, entry);
    }
    if (is_tracing(entry->package->runtime)) {
        keel_trace_drop(entry->package->runtime->trace, &task->paused_zones);
    }
}

const EntryKind task_kind = {
    .name = "task",
    .class = &awaitable_class,
    .size = sizeof(Task),
    .release = release_task,
};

Entry *task_new(lua_State *L, int argument_count)
{
    int function = lua_gettop(L) - argument_count;
    check_stack(L, LUA_MINSTACK, "too many arguments");
    if (argument_count > 0) {
        pack_values(L, argument_count);
    } else {
        lua_pushnil(L);
    }
    Entry *task = registry_add(L, &task_kind);
    entry_keep(L, task, FUNCTION_SLOT, function);
    entry_keep(L, task, ARGUMENTS_SLOT, function + 1);
    lua_replace(L, function);
    lua_settop(L, function);
    return task;
}

static int start_task(lua_State *L)
{
    Entry *task = lua_touserdata(L, 1);
    lua_pop(L, 1);
    lua_pushcfunction(L, report_trace);
    entry_push(L, task, FUNCTION_SLOT);
    if (entry_push(L, task, ARGUMENTS_SLOT)) {
        unpack_values(L);
    } else {
        lua_pop(L, 1);
    }
    runner_call(L);
    return 0;
}

static void resume_task(lua_State *L, void *context)
{
    Task *task = context;
    Entry *entry = &task->timed.entry;
    RunningTask running = {.task = entry->id};
    bool has_waited = entry_push(L, entry, THREAD_SLOT);
    running.thread = has_waited ? lua_tothread(L, -1) : runner_push(L, start_task);
    if (!has_waited) {
        lua_pushlightuserdata(running.thread, task);
    }
    task->is_running = true;
    runner_resume(L, &running, has_waited ? 0 : 1);
}

static void run_stretch(Entry *entry)
{
    Task *task = (Task *)entry;
    Package *package = entry->package;
    KeelHandle id = entry->id;
    const char *top_file = package->top_file;
    leave_queues(task);
    if (task->top_file) {
        package->top_file = task->top_file;
    }
    if (!vm_call(&package->vm, resume_task, task)) {
        registry_release(registry_find(package->runtime, id, &task_kind));
    }
    package->top_file = top_file;
}

TRACING_ONLY static void run_traced_stretch(Entry *entry)
{
    const Runtime *runtime = entry->package->runtime;
    KeelHandle id = entry->id;
    KeelSpan span = trace_begin_task((Task *)entry);
    run_stretch(entry);
    trace_end_task(runtime, span, id);
}

void task_run(Entry *entry)
{
    if (is_tracing(entry->package->runtime)) {
        run_traced_stretch(entry);
    } else {
        run_stretch(entry);
    }
}

void task_spawn(lua_State *L, int argument_count)
{
    task_run(task_new(L, argument_count));
}

// For a timer's callback that waits, and for a task that was cancelled while it ran.
static Task *adopt_running(lua_State *L, RunningTask *running)
{
    Runtime *runtime = runtime_of(L);
    Entry *timer = running->task == 0 ? registry_find(runtime, running->timer, NULL) : NULL;
    Task *task = registry_add(L, &task_kind);
    lua_pop(L, 1);
    task->is_running = true;
    running->task = task->timed.entry.id;
    running->is_cancelled = timer == NULL;
    if (timer) {
        task->timed.entry.place = timer->place;
        entry_bind(&task->timed.entry, timer);
    }
    return task;
}

Entry *task_check_can_wait(lua_State *L)
{
    Runtime *runtime = runtime_of(L);
    RunningTask *running = runtime->tasks.running;
    if (!running || running->thread != L || !lua_isyieldable(L)) {
        raise_error(L, "cannot wait here: this function is not a task; start one with "
                       "task.spawn(function() ... end) and wait in that");
    }
    Task *task = registry_find(runtime, running->task, &task_kind);
    Entry *entry = &(task ? task : adopt_running(L, running))->timed.entry;
    if (entry->slots[THREAD_SLOT] == 0) {
        lua_pushthread(L);
        entry_keep(L, entry, THREAD_SLOT, -1);
        lua_pop(L, 1);
    }
    return entry;
}

static int continue_binding(lua_State *L, int status, lua_KContext unused)
{
    (void)unused;
    if (status != LUA_YIELD) {
        return lua_error(L);
    }
    Runtime *runtime = runtime_of(L);
    const Task *task = registry_find(runtime, runtime->tasks.running->task, &task_kind);
    return task->resume ? task->resume(L) : 0;
}

int task_suspend(lua_State *L, const char *what, lua_CFunction resume)
{
    Task *task = (Task *)task_check_can_wait(L);
    task->waits_for = what;
    task->resume = resume;
    return coroutine_yield(L, 0, continue_binding);
}

int task_wait_in(lua_State *L, KeelList *waiters, const char *what, lua_CFunction resume)
{
    Task *task = (Task *)task_check_can_wait(L);
    keel_list_append(waiters, &task->in_queue);
    return task_suspend(L, what, resume);
}

static void run_all(KeelList *queue)
{
    while (queue->first) {
        task_run(&KEEL_CONTAINER(queue->first, Task, in_queue)->timed.entry);
    }
}

void tasks_wake(Runtime *runtime, KeelList *waiters)
{
    keel_list_move_all(waiters, &runtime->tasks.ready);
}

void tasks_run_ready(Runtime *runtime)
{
    run_all(&runtime->tasks.ready);
}

void task_defer(Entry *task)
{
    keel_list_append(&task->package->runtime->tasks.deferred, &((Task *)task)->in_queue);
}

void tasks_run_deferred(Runtime *runtime)
{
    KeelList due = {0};
    keel_list_move_all(&runtime->tasks.deferred, &due);
    run_all(&due);
}

lua_State *task_thread(const Task *task)
{
    lua_State *spare = task->timed.entry.package->vm.spare;
    entry_push(spare, &task->timed.entry, THREAD_SLOT);
    lua_State *thread = lua_tothread(spare, -1);
    lua_pop(spare, 1);
    return thread;
}
