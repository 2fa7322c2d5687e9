#include "host/cli/frame_loop.h"

#include "bindings/input/events.h"
#include "bindings/screens/canvas.h"
#include "host/platform/signals.h"

#include <math.h>
#include <stdlib.h>

enum { CATCH_UP_STEPS = 5 };

// A poll costs more than an empty frame, so frames that do not sleep share one.
static const double POLL_SECONDS = 0.001;

// Of the time until the next frame. The rest is a margin, since a step of the collector can
// overrun.
static const double IDLE_SHARE = 0.5;

// Output and events wait for it, however low the rate of frames.
static const double LONGEST_IDLE_WORK = 0.008;

static void stop_for_timer(uv_timer_t *timer)
{
    uv_stop(timer->loop);
}

static void stop_for_waker(uv_async_t *waker)
{
    uv_stop(waker->loop);
}

KeelStatus frame_loop_open(FrameLoop *loop, KeelError *error)
{
    *loop = (FrameLoop){0};
    int result = uv_loop_init(&loop->events);
    if (result == 0) {
        result = uv_async_init(&loop->events, &loop->waker, stop_for_waker);
        if (result != 0) {
            uv_loop_close(&loop->events);
        }
    }
    if (result != 0) {
        return keel_fail(error, KEEL_IO_ERROR, "cannot start the frame loop: %s",
                         uv_strerror(result));
    }
    uv_timer_init(&loop->events, &loop->frame_timer);
    signals_set_waker(&loop->waker);
    return KEEL_OK;
}

void frame_loop_close(FrameLoop *loop)
{
    signals_set_waker(NULL);
    uv_close((uv_handle_t *)&loop->waker, NULL);
    uv_close((uv_handle_t *)&loop->frame_timer, NULL);
    uv_run(&loop->events, UV_RUN_DEFAULT);
    uv_loop_close(&loop->events);
}

static void sleep_for(FrameLoop *loop, double seconds)
{
    uv_update_time(&loop->events);
    uv_timer_start(&loop->frame_timer, stop_for_timer, (uint64_t)ceil(seconds * 1000), 0);
    uv_run(&loop->events, UV_RUN_DEFAULT);
    uv_timer_stop(&loop->frame_timer);
}

static void poll_events(FrameLoop *loop, double now)
{
    if (now - loop->polled_at >= POLL_SECONDS) {
        loop->polled_at = now;
        uv_run(&loop->events, UV_RUN_NOWAIT);
    }
}

// Below 0 when the frame is late. Time beyond what may be caught up is given up for good.
static double time_until_next_frame(FrameLoop *loop, const KeelClock *clock, double now)
{
    double remaining = loop->origin + (double)(clock->frame + 1) / clock->rate - now;
    double most_lateness = (CATCH_UP_STEPS - 1) / clock->rate;
    if (-remaining > most_lateness) {
        loop->origin += -remaining - most_lateness;
    }
    return remaining;
}

static bool is_over(const Runtime *runtime, Pace pace)
{
    if (runtime->is_quitting || signals_stop_is_asked()) {
        return true;
    }
    if (pace.has_frame_limit) {
        return runtime->clock.frame >= pace.frame_limit;
    }
    return !pace.is_watching && !runtime_is_busy(runtime);
}

// Once the steps have caught up, or have tried for as long as they may. A run that never sleeps is
// shown at the rate of one that does.
static bool is_time_to_show(FrameLoop *loop, const Runtime *runtime, Pace pace)
{
    if (!canvas_of(runtime)->has_window) {
        return false;
    }
    double now = keel_now(runtime->platform);
    if (pace.is_fast) {
        return now - loop->shown_at >= 1 / runtime->clock.rate;
    }
    return runtime->clock.frame - loop->shown_frame >= CATCH_UP_STEPS ||
           time_until_next_frame(loop, &runtime->clock, now) > 0;
}

// What the queue has no room for waits in the window for the next step.
static void take_input(Runtime *runtime)
{
    const KeelScreen *screen = &runtime->platform->screen;
    KeelInput *input = &input_of(runtime)->core;
    KeelEvent event;
    bool wants_to_close = false;
    while (input->count < KEEL_EVENT_LIMIT / 2 &&
           screen->poll(screen->context, &event, &wants_to_close)) {
        (void)keel_input_push(input, event); // a key that has no name in Keel is left out
    }
    if (wants_to_close) {
        runtime_quit(runtime, EXIT_SUCCESS);
    }
}

static void step(FrameLoop *loop, Runtime *runtime, Pace pace)
{
    if (canvas_of(runtime)->has_window) {
        take_input(runtime);
    }
    runtime_step(runtime);
    if (is_time_to_show(loop, runtime, pace)) {
        canvas_present(runtime);
        loop->shown_frame = runtime->clock.frame;
        loop->shown_at = keel_now(runtime->platform);
    }
    if (!pace.is_fast) {
        double idle = time_until_next_frame(loop, &runtime->clock, keel_now(runtime->platform));
        runtime_use_idle_time(runtime, fmin(idle * IDLE_SHARE, LONGEST_IDLE_WORK));
    }
}

void frame_loop_run(FrameLoop *loop, Runtime *runtime, Output *output, Pace pace)
{
    const KeelClock *clock = &runtime->clock;
    loop->origin = keel_now(runtime->platform) - (double)clock->frame / clock->rate;
    while (!is_over(runtime, pace)) {
        output_flush(output);
        double now = keel_now(runtime->platform);
        double remaining = pace.is_fast ? 0 : time_until_next_frame(loop, clock, now);
        if (remaining > 0) {
            sleep_for(loop, remaining);
            loop->polled_at = now + remaining;
        } else {
            poll_events(loop, now);
            step(loop, runtime, pace);
        }
    }
}
