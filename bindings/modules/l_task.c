#include "bindings/modules/modules.h"
#include "bindings/runtime/handles.h"
#include "bindings/runtime/timers.h"
#include "bindings/vm/arguments.h"

/// Tasks are functions that may wait. Times are game time, except in `task.real`.
/// @module task

/// Runs a function as a task, now, up to its first wait.
/// @param action function
/// @param ... any its arguments
/// @return keel.Awaitable task whose `wait` gives the function's results
static int l_task_spawn(lua_State *L)
{
    check_function(L, 1);
    task_spawn(L, lua_gettop(L) - 1);
    return 1;
}

/// Runs a function as a task later in this frame, or, from a deferred task, in the next frame.
/// @param action function
/// @param ... any its arguments
/// @return keel.Awaitable task
static int l_task_defer(lua_State *L)
{
    check_function(L, 1);
    task_defer(task_new(L, lua_gettop(L) - 1));
    return 1;
}

static int delay(lua_State *L, KeelTimeline timeline)
{
    double seconds = check_non_negative(L, 1);
    check_function(L, 2);
    Entry *task = task_new(L, lua_gettop(L) - 2);
    if (!timer_set(task, timeline, seconds)) {
        registry_release(task);
        check_memory(L, false);
    }
    return 1;
}

static int every(lua_State *L, KeelTimeline timeline)
{
    double seconds = check_positive(L, 1);
    check_function(L, 2);
    timer_repeat(L, timeline, seconds, 2);
    return 1;
}

// The stack holds the timeline to measure on, and its time when the wait began.
static int push_time_passed(lua_State *L)
{
    const KeelClock *clock = &runtime_of(L)->clock;
    KeelTicks passed = clock->now[lua_tointeger(L, 1)] - lua_tointeger(L, 2);
    lua_pushnumber(L, keel_clock_seconds(clock, passed));
    return 1;
}

static int wait(lua_State *L, KeelTimeline timeline)
{
    bool is_one_frame = lua_isnoneornil(L, 1);
    double seconds = is_one_frame ? 0 : check_non_negative(L, 1);
    Entry *task = task_check_can_wait(L);
    check_memory(L, timer_set(task, is_one_frame ? KEEL_UNSCALED : timeline, seconds));
    lua_settop(L, 0);
    lua_pushinteger(L, timeline);
    lua_pushinteger(L, runtime_of(L)->clock.now[timeline]);
    return task_suspend(L, is_one_frame ? "the next frame" : "time", push_time_passed);
}

/// Runs a function as a task after some time, and no sooner than the next frame.
/// @param seconds number
/// @param action function
/// @param ... any its arguments
/// @return keel.Awaitable task
static int l_task_delay(lua_State *L)
{
    return delay(L, KEEL_GAME);
}

/// Runs a function as a task again and again, without drift, until the timer is released.
/// @param seconds number the period, above 0
/// @param action fun()
/// @return keel.Handle timer
static int l_task_every(lua_State *L)
{
    return every(L, KEEL_GAME);
}

/// Suspends the running task. With no argument it waits one frame, even in a pause.
/// @param seconds? number
/// @return number passed the game time that went by
static int l_task_wait(lua_State *L)
{
    return wait(L, KEEL_GAME);
}

/// Ends a task or timer, as its `release` does. A waiting task's `<close>` variables are closed;
/// a running one goes on up to its next wait.
/// @function task.cancel
/// @param task keel.Handle

/// Like `task.delay`, in time that is neither scaled nor paused.
/// @function task.real.delay
/// @param seconds number
/// @param action function
/// @param ... any its arguments
/// @return keel.Awaitable task
static int l_task_real_delay(lua_State *L)
{
    return delay(L, KEEL_UNSCALED);
}

/// Like `task.every`, in time that is neither scaled nor paused.
/// @function task.real.every
/// @param seconds number the period, above 0
/// @param action fun()
/// @return keel.Handle timer
static int l_task_real_every(lua_State *L)
{
    return every(L, KEEL_UNSCALED);
}

/// Like `task.wait`, in time that is neither scaled nor paused.
/// @function task.real.wait
/// @param seconds? number
/// @return number passed
static int l_task_real_wait(lua_State *L)
{
    return wait(L, KEEL_UNSCALED);
}

static int open_task(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"spawn", l_task_spawn},
        {"defer", l_task_defer},
        {"delay", l_task_delay},
        {"every", l_task_every},
        {"wait", l_task_wait},
        {"cancel", l_handle_release},
        {NULL, NULL},
    };
    static const luaL_Reg real_functions[] = {
        {"delay", l_task_real_delay},
        {"every", l_task_real_every},
        {"wait", l_task_real_wait},
        {NULL, NULL},
    };
    class_declare(L, &awaitable_class);
    luaL_newlib(L, functions);
    luaL_newlib(L, real_functions);
    lua_setfield(L, -2, "real");
    return 1;
}

const Module task_module = {.name = "task", .open = open_task};
