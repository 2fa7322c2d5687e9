#include "bindings/runtime/timers.h"

#include "bindings/runtime/handles.h"
#include "bindings/runtime/runner.h"
#include "bindings/runtime/tracing.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/interrupt.h"
#include "bindings/vm/report.h"

enum { CALLBACK_SLOT };

static KeelWheel *wheel_of(const Timed *timed)
{
    return &timed->entry.package->runtime->timers[timed->timeline];
}

static bool set_deadline(Timed *timed, KeelTicks deadline)
{
    KeelMemory *memory = timed->entry.package->runtime->memory;
    return keel_wheel_set(memory, wheel_of(timed), &timed->timer, deadline);
}

void timer_cancel(Timed *timed)
{
    keel_wheel_cancel(wheel_of(timed), &timed->timer);
}

bool timer_set(Entry *task, KeelTimeline timeline, double seconds)
{
    Timed *timed = (Timed *)task;
    timer_cancel(timed);
    timed->timeline = timeline;
    return set_deadline(timed,
                        keel_clock_deadline(&task->package->runtime->clock, timeline, seconds));
}

static void release_repeater(Entry *entry)
{
    timer_cancel((Timed *)entry);
}

const EntryKind repeater_kind = {
    .name = "timer",
    .class = &handle_class,
    .size = sizeof(Repeater),
    .release = release_repeater,
};

// Out of memory, it ends the timer and raises.
static void set_next_beat(lua_State *L, Repeater *repeater)
{
    Timed *timed = &repeater->timed;
    timer_cancel(timed);
    KeelTicks now = timed->entry.package->runtime->clock.now[timed->timeline];
    if (!set_deadline(timed, keel_rhythm_next(&repeater->rhythm, now))) {
        registry_release(&timed->entry);
        check_memory(L, false);
    }
}

static void locate_callback(lua_State *L, Repeater *repeater, int argument)
{
    repeater->address = shelf_address(&vm_of(L)->shelf, repeater->timed.entry.slots[CALLBACK_SLOT]);
    repeater->objects[0] = lua_topointer(L, argument);
    for (int i = 1; i < (int)KEEL_COUNT(repeater->objects); i++) {
        const void *upvalue = lua_upvalueid(L, argument, i);
        repeater->objects[i] = upvalue ? upvalue : repeater->objects[0];
    }
}

void timer_repeat(lua_State *L, KeelTimeline timeline, double seconds, int argument)
{
    Repeater *repeater = registry_add(L, &repeater_kind);
    entry_keep(L, &repeater->timed.entry, CALLBACK_SLOT, argument);
    locate_callback(L, repeater, argument);
    repeater->timed.timeline = timeline;
    repeater->rhythm = keel_rhythm_make(&runtime_of(L)->clock, timeline, seconds);
    set_next_beat(L, repeater);
}

static Timed *timed_of(KeelTimer *timer)
{
    return timer ? KEEL_CONTAINER(timer, Timed, timer) : NULL;
}

static Timed *next_due(KeelWheel *wheel)
{
    return timed_of(keel_wheel_next(wheel));
}

static bool is_repeater_of(const Timed *timed, const Package *package)
{
    return timed && timed->entry.kind == &repeater_kind && timed->entry.package == package;
}

// From its first byte to its last.
static void prefetch_bytes(const void *start, size_t size)
{
    enum { CACHE_LINE = 64 };
    for (size_t offset = 0; offset < size - 1; offset += CACHE_LINE) {
        __builtin_prefetch((const char *)start + offset);
    }
    __builtin_prefetch((const char *)start + size - 1);
}

// Among many timers, each one's struct, function and upvalues are far apart in memory, and waiting
// for them in turn takes longer than running them. So they are asked for some timers ahead: first
// the struct, and then what that points at.
static void prefetch_ahead(const KeelWheel *wheel)
{
    enum { STRUCT_DISTANCE = 16, CALLBACK_DISTANCE = 8, SMALL_OBJECT_SIZE = 48 };
    const Timed *later = timed_of(keel_wheel_ahead(wheel, STRUCT_DISTANCE));
    if (later) { // perhaps a task, but a prefetch reads nothing
        prefetch_bytes(&later->entry.kind, sizeof(Repeater) - offsetof(Entry, kind));
    }
    const Timed *soon = timed_of(keel_wheel_ahead(wheel, CALLBACK_DISTANCE));
    if (soon && soon->entry.kind == &repeater_kind) {
        const Repeater *repeater = (const Repeater *)soon;
        __builtin_prefetch(repeater->address.place);
        __builtin_prefetch(repeater->address.page);
#pragma GCC unroll 3
        for (size_t i = 0; i < KEEL_COUNT(repeater->objects); i++) {
            prefetch_bytes(repeater->objects[i], SMALL_OBJECT_SIZE);
        }
    }
}

// Runs a package's due timers one after another within one resume, which costs more than any of
// them. It ends at the first that waits, raises or belongs to another package.
__attribute__((flatten)) static int run_beats(lua_State *L)
{
    KeelWheel *wheel = lua_touserdata(L, 1);
    lua_pop(L, 1);
    lua_pushcfunction(L, report_trace);
    Package *package = package_of_vm(vm_of(L));
    const Runtime *runtime = package->runtime;
    RunningTask *running = runtime->tasks.running;
    while (running->task == 0 && !interrupt_is_unwinding(&package->vm)) {
        Timed *timed = next_due(wheel);
        if (!is_repeater_of(timed, package)) {
            break;
        }
        prefetch_ahead(wheel);
        set_next_beat(L, (Repeater *)timed);
        running->timer = timed->entry.id;
        entry_push(L, &timed->entry, CALLBACK_SLOT);
        TRACED(runtime, running->span = trace_begin_entry(&timed->entry, NULL), runner_call(L));
    }
    return 0;
}

static void start_beats(lua_State *L, void *wheel)
{
    RunningTask running = {.thread = runner_push(L, run_beats)};
    lua_pushlightuserdata(running.thread, wheel);
    runner_resume(L, &running, 1);
    // A callback that waited or raised has left its span open.
    const Runtime *runtime = package_of_vm(vm_of(L))->runtime;
    if (is_tracing(runtime)) {
        trace_end_task(runtime, running.span, running.task);
    }
}

static void run_wheel(Runtime *runtime, KeelWheel *wheel)
{
    for (Timed *timed = next_due(wheel); timed; timed = next_due(wheel)) {
        KeelHandle id = timed->entry.id;
        uint64_t deadlines_set = wheel->sequence;
        if (timed->entry.kind == &task_kind) {
            task_run(&timed->entry);
            continue;
        }
        vm_call(&timed->entry.package->vm, start_beats, wheel);
        // One that could not even start would stay at the head of the queue for ever.
        if (wheel->sequence == deadlines_set) {
            registry_release(registry_find(runtime, id, &repeater_kind));
        }
    }
}

void timers_run(Runtime *runtime)
{
    for (int timeline = 0; timeline < KEEL_TIMELINE_COUNT; timeline++) {
        KeelWheel *wheel = &runtime->timers[timeline];
        keel_wheel_advance(runtime->memory, wheel, runtime->clock.now[timeline]);
        run_wheel(runtime, wheel);
    }
}

bool timers_are_pending(const Runtime *runtime)
{
    for (int timeline = 0; timeline < KEEL_TIMELINE_COUNT; timeline++) {
        if (runtime->timers[timeline].count > 0 &&
            keel_clock_is_moving(&runtime->clock, (KeelTimeline)timeline)) {
            return true;
        }
    }
    return false;
}
