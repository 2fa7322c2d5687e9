// The platform of an embedded runtime: this machine's, with what the engine supplies in its place.
#include "bindings/screens/canvas.h"
#include "host/library/embedding.h"

// Scripts may be half way through anything, so the engine must not run more of them meanwhile.
// Gives what to hand to leave_platform.
static bool enter_platform(KeelRuntime *runtime)
{
    bool is_outermost = is_own_thread(runtime) && !runtime->is_in_platform;
    if (is_outermost) {
        runtime->is_in_platform = true;
    }
    return is_outermost;
}

static void leave_platform(KeelRuntime *runtime, bool is_outermost)
{
    if (is_outermost) {
        runtime->is_in_platform = false;
    }
}

static void print(void *context, const char *text, size_t size)
{
    KeelRuntime *runtime = context;
    if (runtime->engine.print) {
        bool is_outermost = enter_platform(runtime);
        runtime->engine.print(runtime->context, text, size);
        leave_platform(runtime, is_outermost);
    }
}

static void log_entry(void *context, KeelLogLevel level, const char *package, const char *text,
                      size_t size)
{
    static const KeelSeverity SEVERITIES[] = {
        [KEEL_LOG_DEBUG] = KEEL_SEVERITY_DEBUG,
        [KEEL_LOG_INFO] = KEEL_SEVERITY_INFO,
        [KEEL_LOG_WARNING] = KEEL_SEVERITY_WARNING,
        [KEEL_LOG_ERROR] = KEEL_SEVERITY_ERROR,
    };
    KeelRuntime *runtime = context;
    if (runtime->engine.log) {
        bool is_outermost = enter_platform(runtime);
        runtime->engine.log(runtime->context, SEVERITIES[level], package, text, size);
        leave_platform(runtime, is_outermost);
    }
}

// The loading screen is in the draw list, and each change is a message.
static void ignore_progress(void *context, const char *text, double fraction)
{
    (void)context;
    (void)text;
    (void)fraction;
}

static KeelRuntime *runtime_of_screen(void *loader)
{
    return KEEL_CONTAINER(loader, KeelRuntime, host.screen);
}

static KeelStatus open_window(void *context, const char *title, int width, int height,
                              KeelError *error)
{
    KeelRuntime *runtime = runtime_of_screen(context);
    if (!runtime->view.is_set) {
        runtime->view.size = (KeelScreenSize){width, height, 1};
    }
    canvas_of(runtime->core)->size = runtime->view.size;
    bool is_outermost = enter_platform(runtime);
    bool is_open = runtime->engine.open_window &&
                   runtime->engine.open_window(runtime->context, title, width, height);
    leave_platform(runtime, is_outermost);
    return is_open ? KEEL_OK : keel_fail(error, KEEL_REFUSED, "the engine opens no window for it");
}

static KeelScreenSize window_size(void *context)
{
    return runtime_of_screen(context)->view.size;
}

bool engine_platform_open(KeelRuntime *runtime, const KeelOptions *options)
{
    const KeelPlatformTable *engine = &runtime->engine;
    KeelPlatform *platform = &runtime->platform;
    if (!host_open_machine(&runtime->host, platform->allocator)) {
        return false;
    }
    *platform = runtime->host.platform;
    platform->output = (KeelOutput){runtime, print, log_entry, ignore_progress};
    platform->screen.open_window = open_window;
    platform->screen.window_size = window_size;
    if (options->refuses_signals) {
        platform->watchdog = (KeelWatchdog){0};
    }
    platform->context = runtime->context; // the machine's own functions ignore it
    if (engine->now) {
        platform->now = engine->now;
    }
    if (engine->fill_random) {
        platform->fill_random = engine->fill_random;
    }
    if (engine->start_job) {
        platform->workers = engine_workers(runtime);
    }
    if (engine->read_file) {
        platform->files = engine_file_system(runtime);
    }
    return true;
}
