// One Lua state, and the one way into it.
#pragma once

#include "bindings/vm/shelf.h"
#include "core/base/handle.h"
#include "core/base/map.h"
#include "core/base/platform.h"
#include "core/base/pool.h"

#include <lauxlib.h>
#include <lua.h>
#include <signal.h>
#include <stdatomic.h>

typedef struct Vm Vm;

// One call into a state, on the C stack. The watchdog's alarm reads and writes it at any moment.
typedef struct VmCall {
    Vm *vm;
    struct VmCall *outer;
    KeelError *error;         // wants the message of a failure; NULL if that is to be reported
    volatile KeelHandle task; // the one that it runs, or 0

    volatile sig_atomic_t interrupt; // see interrupt.h
    volatile sig_atomic_t is_unreported;
    atomic_int samples; // see sampler.h

    double spent; // see budget.h
    bool was_spared;
    volatile bool is_asked;     // its caller chose it by name, unlike a listener or a hook
    volatile bool is_passed_on; // by a hook, on behalf of the hook's own caller
    volatile bool is_unbilled;  // Keel's own work, which no budget pays for
    volatile bool is_runaway;   // it spent most of a budget by itself
} VmCall;

// Kept by meter.c.
typedef struct VmMeter {
    Vm *payer; // the state of the outermost call
    double read_at;
    double compared_at;
    double cpu_seconds;
    int readings;                 // since the comparison
    KeelAlarm *alarm;             // NULL for none
    _Atomic double alarm_came_at; // in CPU time
    volatile sig_atomic_t is_left_to_alarm;
} VmMeter;

// Kept by heap.c.
typedef struct VmHeap {
    size_t limit; // 0 is none
    size_t check_at;
    size_t refused_size; // of the block that Lua last went without, or 0
    const char *refused_source;
    int refused_line;
    unsigned failures; // of the platform's allocator
} VmHeap;

// Kept by collector.c.
typedef struct VmCollector {
    bool is_watching;
    bool is_retuned; // a script has chosen how Lua collects
    bool has_own_parameters;
    bool has_cycle_ended; // other than in a slice
    bool is_in_cycle;
    bool is_put_off; // Lua's own pacing
    int put_off_kilobytes;
    size_t live_bytes;       // as the last cycle ended
    size_t seen_bytes;       // as the last frame or slice ended
    size_t cycle_bytes;      // as this cycle began
    double growth;           // bytes a frame, of late
    double allowance;        // bytes of growth until Lua takes this cycle over
    double seconds_per_byte; // what the last cycle cost
    double cycle_seconds;    // what this one has cost so far
    double owed_seconds;     // below 0 after work in idle time
} VmCollector;

enum { VM_AVERAGED_FRAMES = 20 };

typedef struct VmFrameTime {
    unsigned frame;
    double seconds;
} VmFrameTime;

// What the states of one runtime share, because they call each other on one C stack.
typedef struct VmGroup {
    const KeelPlatform *platform;
    Vm *volatile current;    // the innermost state that is running, or NULL
    VmCall *volatile call;   // the call into it
    uintptr_t stack_base;    // where the outermost call began
    volatile unsigned frame; // budgets start afresh when it changes
    unsigned charged_frame;  // as the alarm last rang
    VmMeter meter;
    KeelPool pool;           // for the states' small blocks, if the platform wants that
    struct Sampler *sampler; // NULL while no samples are taken

    // Offered the report of every interrupt. True keeps it from the log.
    bool (*claim_interrupt)(VmCall *target, const char *report);

    // While it is set, it gets the message of each error that nobody caught, in place of a report.
    void (*claim_error)(Vm *vm, const char *message);

    // Must stop a contained state, which has broken a limit. It comes as a call into that ends.
    void (*on_breach)(Vm *vm, const char *reason);

    // Told of every error that nobody caught. `text` is NULL for a repeat, which is only counted.
    void (*on_error)(Vm *vm, const char *text);

    // Whether a KeelReference is of a valid actor or a present player. NULL without a world.
    bool (*is_present)(Vm *vm, uint64_t reference);
} VmGroup;

// Every coroutine points at one of these from its extra space.
typedef struct VmThreadKind {
    Vm *vm;
    bool is_task; // Keel alone may resume, suspend and close it
} VmThreadKind;

struct Vm {
    VmGroup *group;
    const char *name;   // the package's
    KeelMemory *memory; // the account for what the core holds on this state's behalf

    lua_State *main;
    lua_State *volatile running; // the coroutine that runs, or would if the state were entered
    lua_State *spare;            // never runs: its stack serves calls that cannot raise
    Shelf shelf;
    VmThreadKind script_threads;
    VmThreadKind task_threads;
    VmThreadKind killed_threads; // ended by an interrupt
    size_t lua_bytes;
    VmCollector collector;
    int depth; // how many calls into this state are on the C stack

    double budget; // seconds of CPU time for one frame; 0 is no limit
    double spent;  // of that; the alarm's own
    unsigned spent_in_frame;
    bool was_runaway;   // its last call was interrupted as one
    double own_seconds; // see meter.h
    double charged_seconds;
    volatile lua_Hook script_hook; // the one that an interrupt or a sample stands in for

    bool is_contained;     // a broken limit stops it for good
    double average_budget; // seconds a frame, over the recent ones; 0 is no limit
    VmFrameTime recent[VM_AVERAGED_FRAMES];
    VmHeap heap;
    char *breach; // the reason for on_breach, if there was memory for it
    bool is_breached;

    bool is_stopped;                 // it runs no more Lua
    volatile sig_atomic_t interrupt; // see interrupt.h
    KeelMap sources;                 // see place.h
    struct Failures *failures;       // see report.h
};

// Work done inside a state. It starts with an empty stack, and may raise.
typedef void (*VmBody)(lua_State *L, void *context);

// Opens the state, with Lua's standard library, in a Vm whose first three members are set.
// The Vm must not move afterwards.
KeelStatus vm_open(Vm *vm);

// Harmless on a Vm that did not open. No call into it may be on the C stack.
void vm_close(Vm *vm);

// The one way into Lua: runs `body` under protection, pushing of arguments included. An error is
// reported with its package and traceback, and gives false, as does a stopped state.
bool vm_call(Vm *vm, VmBody body, void *context);

// The same, but hands the error's message to the caller and reports nothing.
bool vm_try(Vm *vm, VmBody body, void *context, KeelError *error);

static inline const VmThreadKind *vm_thread_kind(lua_State *L)
{
    return *(const VmThreadKind **)lua_getextraspace(L);
}

static inline Vm *vm_of(lua_State *L)
{
    return vm_thread_kind(L)->vm;
}

// Whether the calls in progress leave room on the C stack for another. Lua's own check is per
// state and per coroutine, so it does not see states that call each other.
bool vm_has_stack(const VmGroup *group);

// Raises inside a script's __gc. Lua runs those in the middle of any allocation, when the core
// may be half way through something, so whatever changes shared state calls this first.
void vm_refuse_finalizer(lua_State *L);
bool vm_is_finalizing(lua_State *L);

void vm_log(const Vm *vm, KeelLogLevel level, const char *format, ...) KEEL_PRINTF(3, 4);
