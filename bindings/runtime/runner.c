#include "bindings/runtime/runner.h"

#include "bindings/runtime/handles.h"
#include "bindings/runtime/watchdog.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/coroutines.h"
#include "bindings/vm/interrupt.h"
#include "bindings/vm/report.h"

enum { HANDLER = 1 };

// Its address is the Lua registry's key for the idle coroutine, which is false while in use.
static const char idle_key;

lua_State *runner_push(lua_State *L, lua_CFunction body)
{
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &idle_key) != LUA_TTHREAD) {
        lua_pop(L, 1);
        coroutine_new_for_task(L);
    }
    lua_pushboolean(L, false);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &idle_key);
    lua_State *thread = lua_tothread(L, -1);
    lua_pushcfunction(thread, body);
    return thread;
}

// An interrupt's error value says nothing to whoever waits for the task.
static void note_interrupt(lua_State *L)
{
    Runtime *runtime = package_of_vm(vm_of(L))->runtime;
    if (runtime->vms.call->is_runaway) {
        watchdog_retire(runtime, runtime->tasks.running->timer);
    }
    lua_pop(L, 1);
    lua_pushliteral(L, INTERRUPT_MESSAGE);
}

static int finish(lua_State *L, int status, lua_KContext unused)
{
    (void)unused;
    bool succeeded = status == LUA_OK || status == LUA_YIELD;
    if (!succeeded) {
        report_error(L, status);
    }
    if (!succeeded && interrupt_is_unwinding(vm_of(L))) {
        note_interrupt(L);
    }
    Runtime *runtime = package_of_vm(vm_of(L))->runtime;
    KeelHandle id = runtime->tasks.running->task;
    Entry *task = id != 0 ? registry_find(runtime, id, &task_kind) : NULL;
    if (task) {
        if (!succeeded) {
            lua_pushnil(L);
            lua_insert(L, -2);
        }
        handle_complete(L, task, lua_gettop(L) - HANDLER);
    }
    lua_settop(L, HANDLER);
    return 0;
}

// The call is protected inside the coroutine, rather than by the resume, so that an error closes
// the function's variables and leaves the coroutine fit for the next one.
void runner_call(lua_State *L)
{
    int argument_count = lua_gettop(L) - HANDLER - 1;
    finish(L, lua_pcallk(L, argument_count, LUA_MULTRET, HANDLER, 0, finish), 0);
}

void runner_close(lua_State *L)
{
    lua_State *thread = lua_tothread(L, -1);
    int status = coroutine_close(L, thread);
    if (status != LUA_OK) {
        // No message handler has seen it; see coroutine_yield.
        lua_pushcfunction(L, report_describe);
        lua_xmove(thread, L, 1);
        (void)lua_pcall(L, 1, 1, 0);
        report_error(L, status);
        lua_pop(L, 1);
    }
}

void runner_resume(lua_State *L, RunningTask *running, int argument_count)
{
    Runtime *runtime = package_of_vm(vm_of(L))->runtime;
    running->outer = runtime->tasks.running;
    runtime->tasks.running = running;
    runtime->vms.call->task = running->task;
    int result_count = 0;
    int status = coroutine_resume(L, running->thread, argument_count, &result_count);
    runtime->tasks.running = running->outer;

    Task *task = registry_find(runtime, running->task, &task_kind);
    if (task && status == LUA_YIELD && !running->is_cancelled) {
        task->is_running = false;
        return;
    }
    registry_release((Entry *)task);
    if (status == LUA_OK) {
        lua_pushvalue(L, -1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &idle_key);
    } else if (status == LUA_YIELD) {
        runner_close(L);
    } else {
        report_error(running->thread, status);
    }
}
