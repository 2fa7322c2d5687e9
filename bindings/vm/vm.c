#include "bindings/vm/vm.h"

#include "bindings/vm/arguments.h"
#include "bindings/vm/budget.h"
#include "bindings/vm/coroutines.h"
#include "bindings/vm/heap.h"
#include "bindings/vm/interrupt.h"
#include "bindings/vm/meter.h"
#include "bindings/vm/report.h"
#include "bindings/vm/sampler.h"
#include "core/base/log.h"

#include <lualib.h>

enum { C_STACK_LIMIT = 2 << 20 };

// The message handler, the body and its argument.
enum { CALL_SLOTS = 3 };

typedef struct Call {
    VmBody body;
    void *context;
} Call;

static void open_state(lua_State *L, void *context)
{
    Vm *vm = context;
    vm->spare = lua_newthread(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &vm->spare);
    shelf_open(L, &vm->shelf);
    luaL_openlibs(L);
    coroutines_open(L);
}

KeelStatus vm_open(Vm *vm)
{
    vm->script_threads = (VmThreadKind){.vm = vm};
    vm->task_threads = (VmThreadKind){.vm = vm, .is_task = true};
    vm->killed_threads = (VmThreadKind){.vm = vm};
    vm->main = lua_newstate(heap_resize, vm);
    if (!vm->main) {
        return KEEL_NO_MEMORY;
    }
    *(const VmThreadKind **)lua_getextraspace(vm->main) = &vm->script_threads;
    vm->running = vm->main;
    KeelError error;
    if (!report_open(vm) || !vm_try(vm, open_state, vm, &error)) {
        vm_close(vm);
        return KEEL_NO_MEMORY;
    }
    return KEEL_OK;
}

void vm_close(Vm *vm)
{
    heap_set_limit(vm, 0);
    if (vm->main) {
        lua_close(vm->main);
    }
    vm->main = NULL;
    vm->running = NULL;
    vm->spare = NULL;
    vm->shelf = (Shelf){0};
    keel_free(vm->breach);
    vm->breach = NULL;
    report_close(vm);
    keel_map_free_with_values(&vm->sources);
}

bool vm_has_stack(const VmGroup *group)
{
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return !group->current || group->stack_base - here < C_STACK_LIMIT;
}

static int run_body(lua_State *L)
{
    const Call *call = lua_touserdata(L, 1);
    lua_pop(L, 1);
    call->body(L, call->context);
    return 0;
}

// Why the state cannot be entered now, or NULL.
static const char *obstacle(const Vm *vm)
{
    if (vm->is_stopped || !vm->main) {
        return "the package has stopped";
    }
    KeelStatus status =
        vm_has_stack(vm->group) ? heap_grow_stack(vm->running, CALL_SLOTS) : KEEL_TOO_LARGE;
    if (status == KEEL_TOO_LARGE) {
        return "calls are nested too deeply; look for callbacks that set each other off";
    }
    return status == KEEL_OK ? NULL : keel_status_text(status);
}

static void begin_call(VmCall *call)
{
    Vm *vm = call->vm;
    VmGroup *group = vm->group;
    if (group->current != vm) {
        meter_read(group);
    }
    if (!call->outer) {
        group->stack_base = (uintptr_t)__builtin_frame_address(0);
        group->meter.payer = vm;
    }
    vm->depth++;
    group->current = vm;
    atomic_signal_fence(memory_order_seq_cst); // the alarm must find the call complete
    group->call = call;
    if (vm->is_contained) {
        interrupt_arm(call); // its account may have grown meanwhile
    }
}

static void end_call(VmCall *call)
{
    Vm *vm = call->vm;
    VmGroup *group = vm->group;
    Vm *caller = call->outer ? call->outer->vm : NULL;
    group->call = call->outer;
    atomic_signal_fence(memory_order_seq_cst);
    if (call->samples > 0) {
        sampler_place(call, (Place){"?", 0});
    }
    if (caller != vm) {
        meter_read(group);
    }
    if (call->spent > 0) {
        budget_refund(call);
    }
    group->current = caller;
    if (--vm->depth == 0) {
        vm->interrupt = INTERRUPT_NONE;
    }
    if (call->interrupt != INTERRUPT_NONE) {
        interrupt_report_unplaced(call);
        keel_error_set(call->error, INTERRUPT_MESSAGE);
    }
    vm->was_runaway = call->is_runaway;
    interrupt_arm(call->outer);
}

// Without `error`, a failure is reported.
static bool enter(Vm *vm, Call work, KeelError *error)
{
    VmCall call = {.vm = vm, .outer = vm->group->call, .error = error};
    lua_State *L = vm->running;
    int top = lua_gettop(L);
    begin_call(&call);

    lua_pushcfunction(L, error ? report_describe : report_trace);
    lua_pushcfunction(L, run_body);
    lua_pushlightuserdata(L, &work);
    int status = lua_pcall(L, 1, 0, top + 1);
    if (vm->is_contained) {
        interrupt_heed_refusal(vm);
    }
    if (status != LUA_OK && error) {
        bool is_interrupted = interrupt_is_unwinding(vm);
        keel_error_set(call.error, "%s", is_interrupted ? INTERRUPT_MESSAGE : report_message(L));
    } else if (status != LUA_OK) {
        report_error(L, status);
    }

    lua_settop(L, top);
    end_call(&call);
    if (vm->is_breached && !vm->is_stopped) {
        vm->group->on_breach(vm, vm->breach ? vm->breach : "not enough memory");
    }
    return status == LUA_OK && call.interrupt == INTERRUPT_NONE;
}

bool vm_call(Vm *vm, VmBody body, void *context)
{
    const char *reason = obstacle(vm);
    vm->was_runaway = false;
    if (reason && !vm->is_stopped) {
        report_text(vm, reason);
    }
    return !reason && enter(vm, (Call){body, context}, NULL);
}

bool vm_try(Vm *vm, VmBody body, void *context, KeelError *error)
{
    const char *reason = obstacle(vm);
    if (reason) {
        keel_error_set(error, "%s", reason);
    }
    KeelError ignored;
    return !reason && enter(vm, (Call){body, context}, error ? error : &ignored);
}

bool vm_is_finalizing(lua_State *L)
{
    // Since 5.4.4, the collector answers no question while it runs a finalizer.
    return lua_gc(L, LUA_GCISRUNNING) < 0;
}

void vm_refuse_finalizer(lua_State *L)
{
    if (vm_is_finalizing(L)) {
        raise_error(L, "Keel cannot be called from __gc; use a <close> variable instead");
    }
}

void vm_log(const Vm *vm, KeelLogLevel level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    keel_log_list(&vm->group->platform->output, vm->memory, level, vm->name, format, arguments);
    va_end(arguments);
}
