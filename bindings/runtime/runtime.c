#include "bindings/runtime/runtime.h"

#include "bindings/runtime/callbacks.h"
#include "bindings/runtime/calls.h"
#include "bindings/runtime/loader.h"
#include "bindings/runtime/timers.h"
#include "bindings/runtime/tracing.h"
#include "bindings/runtime/watchdog.h"
#include "bindings/vm/collector.h"
#include "core/base/log.h"

#include <assert.h>

enum { DEFAULT_RATE = 60 };

// For the trace.
static const char *const PHASE_NAMES[PHASE_COUNT] = {
    [PHASE_INPUT] = "input",       [PHASE_LOADS] = "loads",       [PHASE_TIMERS] = "timers",
    [PHASE_TICK] = "tick",         [PHASE_DEFERRED] = "deferred", [PHASE_CONSOLE] = "console",
    [PHASE_OUTPUT] = "output",     [PHASE_AFTER] = "after",       [PHASE_COMPONENTS] = "components",
    [PHASE_MOVEMENT] = "movement", [PHASE_OVERLAPS] = "overlaps",
};

// Calls one of a Module's hooks in every module that has it.
#define CALL_MODULES(runtime, hook)                                                                \
    for (size_t i = 0; (runtime)->options.modules[i]; i++) {                                       \
        if ((runtime)->options.modules[i]->hook) {                                                 \
            (runtime)->options.modules[i]->hook((runtime), (runtime)->module_states[i]);           \
        }                                                                                          \
    }

static void note_error(Vm *vm, const char *text)
{
    const Package *package = package_of_vm(vm);
    Runtime *runtime = package->runtime;
    runtime->game_failed |= text && package->role != PACKAGE_MOD && !call_excuses(runtime, text);
    if (text && package->role == PACKAGE_GAME && !runtime->is_started) {
        loader_note_failure(runtime, text);
    }
    if (text && package->load_error) {
        int first_line = (int)strcspn(text, "\n");
        keel_error_set(package->load_error, "its init.lua failed: %.*s", first_line, text);
    }
    if (text && runtime->options.on_error) {
        runtime->options.on_error(runtime->options.host, vm->name, text);
    } else if (text) {
        vm_log(vm, KEEL_LOG_ERROR, "%s", text);
    }
}

// One block: the table of pointers, then each state.
static void **allocate_module_states(KeelMemory *memory, const Module *const *modules)
{
    const size_t unit = sizeof(max_align_t);
    size_t count = 0;
    size_t units = 0;
    for (; modules[count]; count++) {
        units += modules[count]->state_size / unit + 1;
    }
    size_t table_units = count * sizeof(void *) / unit + 1;
    max_align_t *block = keel_allocate(memory, (table_units + units) * unit);
    void **states = (void **)block;
    for (size_t i = 0, at = table_units; block && i < count; i++) {
        states[i] = block + at;
        at += modules[i]->state_size / unit + 1;
    }
    return states;
}

KeelStatus runtime_create(const RuntimeOptions *options, Runtime **created)
{
    KeelMemory *memory = keel_memory_open(options->platform->allocator);
    Runtime *runtime = memory ? keel_allocate(memory, sizeof *runtime) : NULL;
    if (!runtime) {
        keel_memory_close(memory);
        return KEEL_NO_MEMORY;
    }
    runtime->options = *options;
    runtime->platform = options->platform;
    runtime->trace = options->platform->trace;
    runtime->memory = memory;
    runtime->vms = (VmGroup){.platform = options->platform, .on_error = note_error};
    runtime->vms.pool.source = options->platform->allocator;
    runtime->clock = keel_clock_make(options->rate > 0 ? options->rate : DEFAULT_RATE);
    runtime->created_at = keel_now(options->platform);
    runtime->module_states = allocate_module_states(memory, options->modules);
    KeelStatus status = runtime->module_states ? loader_add_builtin(runtime) : KEEL_NO_MEMORY;
    if (status == KEEL_OK) {
        status = watchdog_open(runtime);
    }
    if (status != KEEL_OK) {
        runtime_destroy(runtime);
        return status;
    }
    CALL_MODULES(runtime, create)
    *created = runtime;
    return KEEL_OK;
}

void runtime_start(Runtime *runtime)
{
    if (runtime->is_started || runtime->is_quitting) {
        runtime->is_started = true;
        return;
    }
    watchdog_begin_frame(runtime);
    // A lone script has no init.lua: it defines things as it begins, so it goes first.
    loader_start_lone_script(runtime);
    runtime->is_started = true;
    CALL_MODULES(runtime, start)
    if (!runtime->is_quitting) {
        callbacks_spawn(runtime, &runtime->on_start);
    }
    if (!runtime->is_quitting) {
        CALL_MODULES(runtime, after_start)
    }
}

static void run_phase(Runtime *runtime, Phase phase)
{
    if (phase == PHASE_TIMERS) {
        timers_run(runtime);
    } else if (phase == PHASE_DEFERRED) {
        tasks_run_deferred(runtime);
    }
    CALL_MODULES(runtime, step[phase])
    tasks_run_ready(runtime);
}

static void run_phases(Runtime *runtime, Phase first, Phase last)
{
    if (first == 0) {
        tasks_run_ready(runtime);
    }
    for (Phase phase = first; phase <= last; phase++) {
        run_phase(runtime, phase);
    }
}

static void pace_collector(Runtime *runtime, Vm *vm)
{
    if (collector_is_needed(vm)) {
        TRACED(runtime, trace_begin(runtime, "collector", vm->name), collector_end_frame(vm));
    }
}

static void pace_collectors(Runtime *runtime)
{
    pace_collector(runtime, &runtime->builtin->vm);
    for (size_t i = 0; i < runtime->packages.count; i++) {
        pace_collector(runtime, &runtime->packages.items[i]->vm);
    }
}

// A loop of its own, because a branch for each phase is 3% of an empty frame.
TRACING_ONLY static void run_traced_frame(Runtime *runtime)
{
    KeelSpan frame = trace_begin_frame(runtime);
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        assert(PHASE_NAMES[phase]);
        TRACED(runtime, trace_begin(runtime, "phase", PHASE_NAMES[phase]),
               run_phases(runtime, phase, phase));
    }
    pace_collectors(runtime);
    keel_trace_end(runtime->trace, frame);
}

void runtime_step(Runtime *runtime)
{
    assert(!runtime->vms.current);
    watchdog_begin_frame(runtime);
    keel_clock_advance(&runtime->clock);
    if (is_tracing(runtime)) {
        run_traced_frame(runtime);
    } else {
        run_phases(runtime, 0, PHASE_COUNT - 1);
        pace_collectors(runtime);
    }
    if (runtime->has_stopped_packages) {
        loader_free_stopped(runtime);
    }
}

void runtime_use_idle_time(Runtime *runtime, double seconds)
{
    assert(!runtime->vms.current);
    double deadline = keel_now(runtime->platform) + seconds;
    collector_use_idle_time(&runtime->builtin->vm, deadline);
    for (size_t i = 0; i < runtime->packages.count; i++) {
        collector_use_idle_time(&runtime->packages.items[i]->vm, deadline);
    }
}

bool runtime_is_busy(const Runtime *runtime)
{
    for (size_t i = 0; runtime->options.modules[i]; i++) {
        const Module *module = runtime->options.modules[i];
        if (module->is_busy && module->is_busy(runtime, runtime->module_states[i])) {
            return true;
        }
    }
    return runtime->tasks.ready.first || runtime->tasks.deferred.first ||
           timers_are_pending(runtime);
}

void runtime_finish_work(Runtime *runtime)
{
    CALL_MODULES(runtime, finish_work)
}

void runtime_refresh_modules(Runtime *runtime)
{
    CALL_MODULES(runtime, refresh)
}

void runtime_quit(Runtime *runtime, int status)
{
    if (runtime->quit_status == 0) {
        runtime->quit_status = status;
    }
    runtime->is_quitting = true;
}

int runtime_end(Runtime *runtime)
{
    if (!runtime->is_ended) {
        runtime->is_ended = true;
        runtime->is_quitting = true;
        watchdog_begin_frame(runtime);
        // A game that was only loaded, as by `keel settings`, must not save its empty world.
        if (runtime->is_started) {
            callbacks_call(runtime, &runtime->on_quit, NULL, NULL);
        }
        CALL_MODULES(runtime, end)
    }
    return runtime->quit_status != 0 ? runtime->quit_status : runtime->game_failed;
}

// None hears of another's end, and none is freed while another may still point at it.
static void free_packages(Runtime *runtime)
{
    Package **packages = runtime->packages.items;
    for (size_t i = 0; i < runtime->packages.count; i++) {
        packages[i]->vm.is_stopped = true;
    }
    if (runtime->builtin) {
        package_stop(runtime->builtin);
    }
    for (size_t i = runtime->packages.count; i > 0; i--) {
        package_stop(packages[i - 1]);
    }
    runtime->game = NULL;
    while (runtime->packages.count > 0) {
        package_free(packages[--runtime->packages.count]);
    }
    package_free(runtime->builtin);
    keel_array_free(&runtime->packages);
}

void runtime_destroy(Runtime *runtime)
{
    if (!runtime) {
        return;
    }
    free_packages(runtime);
    if (runtime->module_states) {
        CALL_MODULES(runtime, destroy)
    }
    for (int timeline = 0; timeline < KEEL_TIMELINE_COUNT; timeline++) {
        keel_wheel_free(&runtime->timers[timeline]);
    }
    watchdog_close(runtime);
    keel_pool_free(&runtime->vms.pool);
    keel_schemas_free(&runtime->schemas);
    keel_channels_free(&runtime->channels);
    keel_array_free(&runtime->dispatch_turns);
    keel_map_free(&runtime->entries);
    keel_free(runtime->module_states);
    keel_free(runtime->user_folder);
    keel_free(runtime->load_failure);
    KeelMemory *memory = runtime->memory;
    keel_free(runtime);
    keel_memory_close(memory);
}

void *runtime_state(const Runtime *runtime, const Module *module)
{
    size_t index = 0;
    while (runtime->options.modules[index] != module) {
        assert(runtime->options.modules[index]);
        index++;
    }
    return runtime->module_states[index];
}

void runtime_log(const Runtime *runtime, KeelLogLevel level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    keel_log_list(&runtime->platform->output, runtime->memory, level, NULL, format, arguments);
    va_end(arguments);
}
