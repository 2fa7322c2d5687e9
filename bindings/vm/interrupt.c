#include "bindings/vm/interrupt.h"

#include "bindings/vm/place.h"
#include "bindings/vm/report.h"
#include "bindings/vm/sampler.h"

#include <stdlib.h>

static void describe(KeelBuffer *text, const VmCall *target)
{
    if (target->interrupt != INTERRUPT_LIMIT) {
        keel_buffer_append_text(text, INTERRUPT_MESSAGE);
        return;
    }
    keel_buffer_format(text,
                       "stopped at the limit of %g s of CPU time in one frame; look for an endless "
                       "loop, or spread long work over frames with task.wait()",
                       target->vm->budget);
}

static void deliver(VmCall *target, const char *text)
{
    if (target->vm->group->claim_interrupt(target, text)) {
        target->is_runaway = false;
    } else if (target->interrupt != INTERRUPT_LIMIT) {
        vm_log(target->vm, KEEL_LOG_WARNING, "%s", text);
    } else if (target->error) {
        keel_error_set(target->error, "%s", text);
        target->error = NULL;
    } else {
        report_text(target->vm, text);
    }
}

static void report_interrupt(VmCall *target, Place place, const char *traceback)
{
    KeelBuffer text = {.memory = target->vm->memory};
    if (traceback) {
        keel_buffer_format(&text, "%s:%d: ", place.source, place.line);
    }
    describe(&text, target);
    if (traceback) {
        report_append_traceback(&text, traceback);
    }
    target->is_unreported = false;
    deliver(target, text.failed ? INTERRUPT_MESSAGE : text.bytes);
    keel_buffer_free(&text);
}

void interrupt_report_unplaced(VmCall *call)
{
    if (call->is_unreported) {
        report_interrupt(call, (Place){0}, NULL);
    }
}

// A user wants to see the innermost line. A limit shows the loop, not whatever that had called.
static void report_from(lua_State *L, VmCall *innermost)
{
    for (VmCall *call = innermost; call; call = call->outer) {
        if (call->is_unreported && (call == innermost || call->interrupt != INTERRUPT_LIMIT)) {
            luaL_traceback(L, L, NULL, 0);
            report_interrupt(call, place_of_caller(L), lua_tostring(L, -1));
            lua_pop(L, 1);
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
    luaL_checkstack(L, LUA_MINSTACK, NULL);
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
    if (interrupt_is_unwinding(vm)) {
        interrupt_arm(call);
        if (event->event == LUA_HOOKCOUNT) {
            report_from(L, call);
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
    if (is_urgent || call->samples > 0) {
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
