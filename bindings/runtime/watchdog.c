#include "bindings/runtime/watchdog.h"

#include "bindings/runtime/registry.h"
#include "bindings/vm/budget.h"
#include "bindings/vm/heap.h"
#include "bindings/vm/interrupt.h"
#include "bindings/vm/meter.h"

enum { DEFAULT_FRAME_LIMIT = 10, DEFAULT_MOD_FRAME_LIMIT = 1, DEFAULT_MOD_MEMORY = 256 << 20 };

// A mod's other limits, as multiples of those two.
enum { LOADING_MULTIPLE = 10, ASSETS_MULTIPLE = 8 };
static const double AVERAGE_SHARE = 0.25;

// A script that goes on for this long after a request to stop is taken to be stuck.
static const double STOP_GRACE_SECONDS = 0.2;

typedef struct Watchdog {
    KeelAlarm *alarm;
    _Atomic KeelHandle unwanted_task;
    KeelList watches;
    Sampler sampler;
    volatile sig_atomic_t is_winding_up; // as the user asked, so on_quit may take its time

    double spent_since_stop; // the alarm's own
} Watchdog;

static const KeelWatchdog *platform_of(const Runtime *runtime)
{
    return &runtime->platform->watchdog;
}

static void take_sample(Runtime *runtime)
{
    VmCall *call = runtime->vms.call;
    if (call) {
        call->samples++;
    } else {
        runtime->watchdog->sampler.outside++;
    }
}

static void interrupt_unwanted_task(Runtime *runtime)
{
    KeelHandle task = atomic_exchange(&runtime->watchdog->unwanted_task, 0);
    for (VmCall *call = runtime->vms.call; task != 0 && call; call = call->outer) {
        if (call->task == task) {
            interrupt_call(call, INTERRUPT_ASKED);
        }
    }
}

static void heed_stop(Runtime *runtime, double seconds)
{
    Watchdog *watchdog = runtime->watchdog;
    VmCall *call = runtime->vms.call;
    if (!call || watchdog->is_winding_up || !platform_of(runtime)->stop_is_asked()) {
        return;
    }
    while (call->outer) {
        call = call->outer;
    }
    watchdog->spent_since_stop += seconds;
    if (watchdog->spent_since_stop >= STOP_GRACE_SECONDS && call->vm->budget > 0) {
        watchdog->spent_since_stop = 0;
        interrupt_call(call, INTERRUPT_ASKED);
    }
}

static void set_mod_budget(Package *mod)
{
    double asked = mod->runtime->options.cpu_limit;
    double limit = asked > 0 ? asked : DEFAULT_MOD_FRAME_LIMIT;
    mod->vm.budget = mod->has_loaded ? limit : limit * LOADING_MULTIPLE;
    mod->vm.average_budget = mod->has_loaded ? limit * AVERAGE_SHARE : 0;
}

static void set_mod_budgets(const Runtime *runtime)
{
    for (VmCall *call = runtime->vms.call; call; call = call->outer) {
        if (call->vm->is_contained) {
            set_mod_budget(package_of_vm(call->vm));
        }
    }
}

// This and the five above run in a signal handler.
static void answer_alarm(void *context, bool is_sample)
{
    Runtime *runtime = context;
    double now = platform_of(runtime)->cpu_seconds();
    double seconds = now - atomic_exchange(&runtime->vms.meter.alarm_came_at, now);
    if (is_sample) {
        take_sample(runtime);
    }
    interrupt_unwanted_task(runtime);
    heed_stop(runtime, seconds);
    meter_catch_up(&runtime->vms, now);
    set_mod_budgets(runtime);
    budget_charge(&runtime->vms, seconds);
    interrupt_arm(runtime->vms.call);
}

static TaskWatch *find_watch(const Watchdog *watchdog, KeelHandle task)
{
    for (KeelLink *link = watchdog->watches.first; link; link = link->next) {
        TaskWatch *watch = KEEL_CONTAINER(link, TaskWatch, link);
        if (watch->task == task) {
            return watch;
        }
    }
    return NULL;
}

// A watched task answers for whatever it calls.
static bool claim_interrupt(VmCall *target, const char *report)
{
    const Watchdog *watchdog = package_of_vm(target->vm)->runtime->watchdog;
    for (VmCall *call = target; call; call = call->outer) {
        TaskWatch *watch = find_watch(watchdog, call->task);
        if (!watch) {
            continue;
        }
        if (call != target) {
            for (VmCall *inner = target; inner != call->outer; inner = inner->outer) {
                inner->interrupt = target->interrupt;
            }
        }
        watch->is_interrupted = true;
        keel_error_set(&watch->report, "%s", report);
        return true;
    }
    return false;
}

KeelStatus watchdog_open(Runtime *runtime)
{
    const KeelWatchdog *platform = platform_of(runtime);
    Watchdog *watchdog = keel_allocate(runtime->memory, sizeof *watchdog);
    if (!watchdog) {
        return KEEL_NO_MEMORY;
    }
    runtime->watchdog = watchdog;
    runtime->vms.claim_interrupt = claim_interrupt;
    watchdog->sampler.memory = runtime->memory;
    if (!platform->open) {
        return KEEL_OK;
    }
    runtime->vms.meter.alarm_came_at = platform->cpu_seconds();
    watchdog->alarm = platform->open(runtime->memory, answer_alarm, runtime);
    runtime->vms.meter.alarm = watchdog->alarm;
    if (!watchdog->alarm) {
        runtime_log(runtime, KEEL_LOG_WARNING,
                    "the system gave no timer, so an endless loop will not be stopped");
    }
    return KEEL_OK;
}

void watchdog_close(Runtime *runtime)
{
    Watchdog *watchdog = runtime->watchdog;
    if (!watchdog) {
        return;
    }
    if (watchdog->alarm) {
        platform_of(runtime)->close(watchdog->alarm);
        runtime->vms.meter.alarm = NULL;
    }
    sampler_clear(&watchdog->sampler);
    keel_free(watchdog);
}

static double trusted_budget(const Package *package)
{
    // Without a game, Keel's own scripts are a command such as `keel test`, which is one long
    // frame.
    if (package->role == PACKAGE_BUILTIN && !package->runtime->game) {
        return 0;
    }
    double limit = platform_of(package->runtime)->frame_limit;
    return limit > 0 ? limit : DEFAULT_FRAME_LIMIT;
}

static size_t mod_memory_limit(const Runtime *runtime)
{
    size_t asked = runtime->options.memory_limit;
    return asked > 0 ? asked : DEFAULT_MOD_MEMORY;
}

void watchdog_limit(Package *package)
{
    package->vm.is_contained = package->role == PACKAGE_MOD;
    if (package->vm.is_contained) {
        set_mod_budget(package);
        heap_set_limit(&package->vm, mod_memory_limit(package->runtime));
    } else {
        package->vm.budget = trusted_budget(package);
    }
}

size_t watchdog_asset_limit(const Runtime *runtime)
{
    return mod_memory_limit(runtime) * ASSETS_MULTIPLE;
}

void watchdog_begin_frame(Runtime *runtime)
{
    runtime->vms.frame++;
    if (runtime->is_ended && runtime->watchdog->alarm) {
        runtime->watchdog->is_winding_up = platform_of(runtime)->stop_is_asked();
    }
}

void watchdog_retire(Runtime *runtime, KeelHandle callback)
{
    Entry *entry = registry_find(runtime, callback, NULL);
    if (entry && !runtime->is_ended) {
        vm_log(&entry->package->vm, KEEL_LOG_WARNING,
               "%s:%d: this %s never returned, and has been released", entry->place.source,
               entry->place.line, entry->kind->name);
        registry_release(entry);
    }
}

void watchdog_interrupt_task(Runtime *runtime, KeelHandle task)
{
    Watchdog *watchdog = runtime->watchdog;
    if (watchdog->alarm) {
        watchdog->unwanted_task = task;
        platform_of(runtime)->ring(watchdog->alarm);
    }
}

void watchdog_watch_task(Runtime *runtime, TaskWatch *watch, KeelHandle task)
{
    watch->task = task;
    watch->is_interrupted = false;
    keel_list_append(&runtime->watchdog->watches, &watch->link);
}

void watchdog_unwatch_task(TaskWatch *watch)
{
    keel_list_remove(&watch->link);
}

PackageUsage watchdog_usage(Package *package)
{
    const Vm *vm = &package->vm;
    meter_read(vm->group);
    meter_ring_if_late(vm->group);
    return (PackageUsage){
        .own_seconds = vm->own_seconds,
        .charged_seconds = vm->charged_seconds,
        .bytes = vm->lua_bytes + keel_memory_used(vm->memory),
    };
}

KeelStatus watchdog_start_sampling(Runtime *runtime, KeelError *error)
{
    Watchdog *watchdog = runtime->watchdog;
    if (runtime->vms.sampler) {
        return keel_fail(error, KEEL_REFUSED, "a profile is being taken; wait until it ends");
    }
    if (!watchdog->alarm || !platform_of(runtime)->set_sampling(watchdog->alarm, true)) {
        return keel_fail(error, KEEL_REFUSED, "there is no timer here to take samples with");
    }
    sampler_clear(&watchdog->sampler);
    runtime->vms.sampler = &watchdog->sampler;
    return KEEL_OK;
}

Samples watchdog_stop_sampling(Runtime *runtime)
{
    Sampler *sampler = &runtime->watchdog->sampler;
    if (runtime->vms.sampler) {
        platform_of(runtime)->set_sampling(runtime->watchdog->alarm, false);
        runtime->vms.sampler = NULL;
    }
    sampler_sort(sampler);
    Samples samples = {sampler->lines.items, sampler->lines.count, sampler->outside, 0};
    samples.total = samples.outside;
    for (size_t i = 0; i < samples.line_count; i++) {
        samples.total += samples.lines[i]->count;
    }
    return samples;
}
