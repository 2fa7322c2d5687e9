#include "bindings/vm/interrupt.h"

#include "bindings/vm/arguments.h"
#include "bindings/vm/budget.h"
#include "bindings/vm/heap.h"
#include "bindings/vm/place.h"
#include "bindings/vm/report.h"
#include "bindings/vm/sampler.h"

#include <stdlib.h>

static void describe(KeelBuffer *text, const VmCall *target)
{
    const Vm *vm = target->vm;
    switch (target->interrupt) {
    case INTERRUPT_LIMIT:
        keel_buffer_format(text,
                           "stopped at the limit of %g s of CPU time %s; look for an endless "
                           "loop, or spread long work over frames with task.wait()",
                           vm->budget,
                           vm->is_contained && vm->average_budget == 0 ? "while loading"
                                                                       : "in one frame");
        break;
    case INTERRUPT_AVERAGE:
        keel_buffer_format(text,
                           "stopped at the limit of %g s of CPU time a frame, on average over %d "
                           "frames; do less in each",
                           vm->average_budget, VM_AVERAGED_FRAMES);
        break;
    case INTERRUPT_MEMORY:
        keel_buffer_format(text,
                           "stopped at the limit of %zu MiB of memory; look for data that only "
                           "grows, or endless recursion",
                           vm->heap.limit >> 20);
        break;
    default:
        keel_buffer_append_text(text, INTERRUPT_MESSAGE);
    }
}

// The report has the advice and the traceback, so the reason is what comes before those.
static void note_breach(Vm *vm, const char *text)
{
    if (vm->is_breached || vm->is_stopped) {
        return;
    }
    vm->is_breached = true;
    vm->breach = keel_copy_bytes(vm->memory, text, strcspn(text, ";\n"));
    interrupt_begin(vm, INTERRUPT_QUIETLY);
    report_text(vm, text);
}

static void deliver(VmCall *target, const char *text)
{
    Vm *vm = target->vm;
    if (vm->group->claim_interrupt(target, text)) {
        target->is_runaway = false;
        budget_forgive(vm);
    } else if (target->interrupt == INTERRUPT_ASKED) {
        vm_log(vm, KEEL_LOG_WARNING, "%s", text);
    } else if (vm->is_contained) {
        note_breach(vm, text);
    } else if (target->error) {
        keel_error_set(target->error, "%s", text);
        target->error = NULL;
    } else {
        report_text(vm, text);
    }
}

// `L` is where the script stands, or NULL if it has gone. The memory limit is lifted meanwhile.
static void report_interrupt(VmCall *target, lua_State *L)
{
    Vm *vm = target->vm;
    VmHeap heap = vm->heap;
    Place place = {heap.refused_source, heap.refused_size > 0 ? heap.refused_line : 0};
    keel_memory_set_limit(vm->memory, 0);
    if (L && place.line == 0) {
        place = place_of_caller(L);
    }
    if (L) {
        vm->heap.limit = 0;
        luaL_traceback(L, L, NULL, 0);
        vm->heap.limit = heap.limit;
    }
    KeelBuffer text = {.memory = vm->memory};
    if (place.line > 0) {
        keel_buffer_format(&text, "%s:%d: ", place.source, place.line);
    }
    describe(&text, target);
    if (L) {
        report_append_traceback(&text, lua_tostring(L, -1));
        lua_pop(L, 1);
    }
    target->is_unreported = false;
    deliver(target, text.failed ? INTERRUPT_MESSAGE : text.bytes);
    keel_buffer_free(&text);
    heap_set_limit(vm, heap.limit);
}

void interrupt_report_unplaced(VmCall *call)
{
    VmCall *outer = call->outer;
    if (!call->is_unreported) {
        return;
    }
    // A mod is stopped as a whole, so its own call that led here can still say where it was.
    if (call->vm->is_contained && outer && outer->vm == call->vm &&
        call->interrupt != INTERRUPT_ASKED && outer->interrupt == INTERRUPT_NONE) {
        outer->is_unreported = true;
        outer->interrupt = call->interrupt;
    } else {
        report_interrupt(call, NULL);
    }
}

// A user wants to see the innermost line. A limit shows the loop, not whatever that had called.
// A task that has not begun, or has just returned, has no line: the one who resumed it will.
static void report_from(lua_State *L, VmCall *innermost)
{
    if (vm_thread_kind(L)->is_task && place_of_caller(L).line == 0) {
        return;
    }
    for (VmCall *call = innermost; call; call = call->outer) {
        if (call->is_unreported && (call == innermost || call->interrupt == INTERRUPT_ASKED)) {
            report_interrupt(call, L);
        }
    }
}

// Hooks are off in a message handler that a hook's error sets off, so one could run for ever.
// Lua takes this very string for its own memory error, and for that it calls no handler.
static void raise_past_handlers(lua_State *L)
{
    lua_pushliteral(L, "not enough memory");
    lua_error(L);
}

void interrupt_raise(lua_State *L)
{
    VmCall *call = vm_of(L)->group->call;
    interrupt_arm(call);
    check_stack(L, LUA_MINSTACK, NULL);
    report_from(L, call);
    raise_past_handlers(L);
    abort(); // not reached
}

// The hook has been replaced before this runs, so that an alarm in between is not lost.
static void attend(lua_State *L, const lua_Debug *event)
{
    Vm *vm = vm_of(L);
    VmCall *call = vm->group->call;
    if (!call) {
        return;
    }
    if (call->samples > 0) {
        sampler_place(call, place_of_caller(L));
    }
    if (!interrupt_is_unwinding(vm) && heap_is_due(vm) && !heap_check(L)) {
        interrupt_contained(vm, INTERRUPT_MEMORY);
    }
    if (interrupt_is_unwinding(vm)) {
        interrupt_arm(call);
        report_from(L, call);
        if (event->event == LUA_HOOKCOUNT) {
            raise_past_handlers(L);
        }
    }
}

static void own_hook(lua_State *L, lua_Debug *event)
{
    lua_sethook(L, NULL, 0, 0);
    attend(L, event);
}

// Stands in for a script's own hook, with that one's mask and a count added.
static void shared_hook(lua_State *L, lua_Debug *event)
{
    lua_Hook script_hook = vm_of(L)->script_hook;
    lua_sethook(L, script_hook, lua_gethookmask(L) & ~LUA_MASKCOUNT, 0);
    attend(L, event);
    if (event->event != LUA_HOOKCOUNT && !interrupt_is_unwinding(vm_of(L))) {
        script_hook(L, event);
    }
}

static void set_hook(Vm *vm, bool is_urgent)
{
    lua_State *thread = vm->running;
    lua_Hook hook = lua_gethook(thread);
    int mask = lua_gethookmask(thread);
    if (!hook || hook == own_hook) {
        // The return of a C function still has the line that called it.
        lua_sethook(thread, own_hook, LUA_MASKCOUNT | LUA_MASKRET, 1);
    } else if (is_urgent || !(mask & LUA_MASKCOUNT)) { // a sample would restart a script's count
        vm->script_hook = hook == shared_hook ? vm->script_hook : hook;
        lua_sethook(thread, shared_hook, mask | LUA_MASKCOUNT, 1);
    }
}

void interrupt_arm(const VmCall *call)
{
    if (!call) {
        return;
    }
    bool is_urgent = interrupt_is_unwinding(call->vm);
    if (is_urgent || call->samples > 0 || heap_is_due(call->vm)) {
        set_hook(call->vm, is_urgent);
    }
}

void interrupt_begin(Vm *vm, Interrupt reason)
{
    if (vm->depth > 0) {
        vm->interrupt = (sig_atomic_t)reason;
        set_hook(vm, true);
    }
}

void interrupt_call(VmCall *target, Interrupt reason)
{
    VmCall *innermost = target->vm->group->call;
    target->is_unreported |= target->interrupt == INTERRUPT_NONE;
    for (VmCall *call = innermost; call != target->outer; call = call->outer) {
        if (call->interrupt == INTERRUPT_NONE) {
            call->interrupt = (sig_atomic_t)reason;
        }
    }
    interrupt_arm(innermost);
}

void interrupt_contained(Vm *vm, Interrupt reason)
{
    VmCall *target = vm->group->call;
    while (target->vm != vm) {
        target = target->outer;
    }
    if (target->interrupt == INTERRUPT_NONE) {
        target->is_unreported = true;
        target->interrupt = (sig_atomic_t)reason;
    }
    interrupt_arm(vm->group->call);
}

void interrupt_heed_refusal(Vm *vm)
{
    if (heap_was_refused(vm) && vm->depth > 0) {
        interrupt_contained(vm, INTERRUPT_MEMORY);
    }
}
