#include "bindings/vm/coroutines.h"

#include "bindings/vm/arguments.h"
#include "bindings/vm/heap.h"
#include "bindings/vm/interrupt.h"

#include <lualib.h>

int coroutine_resume(lua_State *L, lua_State *thread, int argument_count, int *result_count)
{
    Vm *vm = vm_of(L);
    interrupt_follow(vm, thread);
    int status = lua_resume(thread, L, argument_count, result_count);
    interrupt_follow(vm, L);
    bool has_failed = status != LUA_OK && status != LUA_YIELD && lua_status(thread) == status;
    if (has_failed && interrupt_is_unwinding(vm) && !vm_thread_kind(thread)->is_task) {
        *(const VmThreadKind **)lua_getextraspace(thread) = &vm->killed_threads;
    }
    return status;
}

int coroutine_close(lua_State *L, lua_State *thread)
{
    Vm *vm = vm_of(L);
    // Lua 5.4.4 does not count closes that nest, so they could overflow the C stack.
    if (!vm_has_stack(vm->group)) {
        raise_error(L, "C stack overflow");
    }
    interrupt_follow(vm, thread);
#if LUA_VERSION_RELEASE_NUM >= 50406
    int status = lua_closethread(thread, L);
#else
    int status = lua_resetthread(thread);
#endif
    interrupt_follow(vm, L);
    return status;
}

lua_State *coroutine_new_for_task(lua_State *L)
{
    lua_State *thread = lua_newthread(L);
    *(const VmThreadKind **)lua_getextraspace(thread) = &vm_of(L)->task_threads;
    return thread;
}

// Hooks stay off in a coroutine that an interrupt has killed, so its __close could run for ever.
static bool was_killed(lua_State *thread)
{
    return vm_thread_kind(thread) == &vm_of(thread)->killed_threads;
}

static lua_State *check_own_coroutine(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTHREAD);
    lua_State *thread = lua_tothread(L, 1);
    if (vm_thread_kind(thread)->is_task) {
        raise_argument(L, 1, "this is a task, which Keel runs; use task.wait and task.cancel");
    }
    return thread;
}

// Otherwise pushes the reason onto `L`.
static bool make_room(lua_State *L, lua_State *thread, int count, const char *overflow)
{
    KeelStatus status = heap_grow_stack(thread, count);
    if (status != KEEL_OK) {
        lua_pushstring(L, status == KEEL_TOO_LARGE ? overflow : keel_status_text(status));
    }
    return status == KEEL_OK;
}

// Resumes with all but the first `kept` values on the stack, and puts the coroutine's results, or
// its error, in their place.
static bool exchange(lua_State *L, lua_State *thread, int kept)
{
    int count = lua_gettop(L) - kept;
    if (!make_room(L, thread, count, "too many arguments to resume")) {
        return false;
    }
    lua_xmove(L, thread, count);
    int status = coroutine_resume(L, thread, count, &count);
    bool succeeded = status == LUA_OK || status == LUA_YIELD;
    if (succeeded && !make_room(L, L, count + 1, "too many results to resume")) {
        lua_pop(thread, count);
        return false;
    }
    lua_xmove(thread, L, succeeded ? count : 1);
    return succeeded;
}

static int resume(lua_State *L)
{
    bool succeeded = exchange(L, check_own_coroutine(L), 1);
    if (!succeeded) {
        lua_insert(L, 2);
        lua_settop(L, 2);
    }
    lua_pushboolean(L, succeeded);
    lua_replace(L, 1);
    return lua_gettop(L);
}

static int call_wrapped(lua_State *L)
{
    lua_State *thread = lua_tothread(L, lua_upvalueindex(1));
    if (exchange(L, thread, 0)) {
        return lua_gettop(L);
    }
    int status = lua_status(thread);
    if (status != LUA_OK && status != LUA_YIELD && !was_killed(thread)) {
        status = coroutine_close(L, thread);
        lua_xmove(thread, L, 1);
    }
    if (status != LUA_ERRMEM && lua_type(L, -1) == LUA_TSTRING) {
        luaL_where(L, 1);
        lua_insert(L, -2);
        lua_concat(L, 2);
    }
    return lua_error(L);
}

static int wrap(lua_State *L)
{
    check_function(L, 1);
    lua_State *thread = lua_newthread(L);
    lua_pushvalue(L, 1);
    lua_xmove(L, thread, 1);
    lua_pushcclosure(L, call_wrapped, 1);
    return 1;
}

static int close_own(lua_State *L)
{
    lua_State *thread = check_own_coroutine(L);
    lua_Debug frame;
    if (thread == L || (lua_status(thread) == LUA_OK && lua_getstack(thread, 0, &frame))) {
        return luaL_error(L, "cannot close a %s coroutine", thread == L ? "running" : "normal");
    }
    if (was_killed(thread)) {
        lua_pushboolean(L, false);
        lua_pushliteral(L, INTERRUPT_MESSAGE);
        return 2;
    }
    bool succeeded = coroutine_close(L, thread) == LUA_OK;
    lua_pushboolean(L, succeeded);
    if (succeeded) {
        return 1;
    }
    lua_xmove(thread, L, 1);
    return 2;
}

static int yield_all(lua_State *L)
{
    return lua_yield(L, lua_gettop(L));
}

int coroutine_yield(lua_State *L, int count, lua_KFunction then)
{
    // Lua 5.4.4 closes a coroutine with the handler of its innermost xpcall still set, though that
    // stack slot is gone. So a coroutine sleeps inside a protected call that has none.
    lua_pushcfunction(L, yield_all);
    lua_insert(L, -count - 1);
    return then(L, lua_pcallk(L, count, LUA_MULTRET, 0, 0, then), 0);
}

static int return_from_yield(lua_State *L, int status, lua_KContext unused)
{
    (void)unused;
    return status == LUA_YIELD ? lua_gettop(L) : lua_error(L);
}

static int yield(lua_State *L)
{
    if (vm_thread_kind(L)->is_task) {
        raise_error(L, "attempt to yield from outside a coroutine; in a task, use task.wait");
    }
    return coroutine_yield(L, lua_gettop(L), return_from_yield);
}

void coroutines_open(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"resume", resume}, {"wrap", wrap}, {"close", close_own}, {"yield", yield}, {NULL, NULL},
    };
    lua_getglobal(L, LUA_COLIBNAME);
    luaL_setfuncs(L, functions, 0);
    lua_pop(L, 1);
}
