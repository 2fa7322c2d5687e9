// A game's life between keel_create and keel_destroy.
#include "bindings/mods/startup.h"
#include "bindings/runtime/reload.h"
#include "bindings/runtime/watchdog.h"
#include "host/library/embedding.h"

static KeelResult open_console(KeelRuntime *runtime)
{
    KeelError error;
    console_server_set_game(runtime->console, runtime->core->game->manifest.name);
    KeelStatus status = console_server_listen(runtime->console, runtime->console_path, &error);
    return call_result(status, &error);
}

static KeelResult load(KeelRuntime *runtime, const char *path)
{
    Runtime *core = runtime->core;
    if (!runtime_load_game(core, path)) {
        return call_fail(KEEL_ERROR_SCRIPT, "%s did not load: %s", path,
                         core->load_failure ? core->load_failure : "the log says why");
    }
    watchdog_limit(core->builtin); // it had no budget while there was no game
    if (runtime->console) {
        RETURN_IF_FAILED(open_console(runtime));
    }
    (void)mods_load_all(core, runtime->mods);
    runtime->is_loaded = true;
    return KEEL_SUCCESS;
}

KeelResult keel_load(KeelRuntime *runtime, const char *path)
{
    RETURN_IF_FAILED(call_check_outside(runtime, __func__));
    if (!path) {
        return call_missing(__func__, "path");
    }
    if (runtime->has_tried_loading || runtime->core->is_ended) {
        return call_fail(KEEL_ERROR_REFUSED, "keel_load: a runtime loads one game; create another");
    }
    runtime->has_tried_loading = true;
    locale_t locale = use_decimal_point();
    engine_holds_apply(runtime);
    KeelResult result = load(runtime, path);
    uselocale(locale);
    return result;
}

KeelResult keel_step(KeelRuntime *runtime)
{
    RETURN_IF_FAILED(call_check_playing(runtime, __func__));
    locale_t locale = use_decimal_point();
    engine_holds_apply(runtime);
    runtime_start(runtime->core);
    if (!runtime->core->is_quitting) {
        runtime_step(runtime->core);
    }
    uselocale(locale);
    return KEEL_SUCCESS;
}

KeelResult keel_use_idle_time(KeelRuntime *runtime, double seconds)
{
    RETURN_IF_FAILED(call_check_playing(runtime, __func__));
    if (seconds > 0) {
        runtime_use_idle_time(runtime->core, seconds);
    }
    return KEEL_SUCCESS;
}

KeelResult keel_finish_work(KeelRuntime *runtime)
{
    RETURN_IF_FAILED(call_check_playing(runtime, __func__));
    runtime_finish_work(runtime->core);
    return KEEL_SUCCESS;
}

KeelResult keel_reload(KeelRuntime *runtime)
{
    RETURN_IF_FAILED(call_check_playing(runtime, __func__));
    locale_t locale = use_decimal_point();
    ReloadResult result = runtime_reload(runtime->core, (ReloadRequest){0});
    uselocale(locale);
    if (result.failed > 0) {
        return call_fail(KEEL_ERROR_SCRIPT, "a script did not reload; the log says why");
    }
    return KEEL_SUCCESS;
}

KeelResult keel_end(KeelRuntime *runtime, int *status)
{
    RETURN_IF_FAILED(call_check_outside(runtime, __func__));
    locale_t locale = use_decimal_point();
    int ended_with = runtime_end(runtime->core);
    uselocale(locale);
    if (status) {
        *status = ended_with;
    }
    return KEEL_SUCCESS;
}

bool keel_is_quitting(const KeelRuntime *runtime)
{
    return !runtime || !runtime->core || runtime->core->is_quitting;
}

bool keel_is_busy(const KeelRuntime *runtime)
{
    return !keel_is_quitting(runtime) && runtime->is_loaded &&
           (!runtime->core->is_started || runtime_is_busy(runtime->core));
}

double keel_game_time(const KeelRuntime *runtime)
{
    if (!runtime || !runtime->core) {
        return 0;
    }
    const KeelClock *clock = &runtime->core->clock;
    return keel_clock_seconds(clock, clock->now[KEEL_GAME]);
}

void *keel_context(const KeelRuntime *runtime)
{
    return runtime ? runtime->context : NULL;
}

const char *keel_console_socket(const KeelRuntime *runtime)
{
    return runtime && runtime->console ? console_server_path(runtime->console) : NULL;
}
