// Steps a runtime at its fixed rate. Between frames it sleeps in a libuv loop, which anything else
// that waits for the outside world may join.
#pragma once

#include "bindings/runtime/runtime.h"
#include "host/platform/output.h"

#include <uv.h>

// Zero is the default.
typedef struct Pace {
    bool is_fast;     // never sleep
    bool is_watching; // reload files that change, and so never run out of things to wait for
    bool has_frame_limit;
    int64_t frame_limit;
} Pace;

// Must not move once open.
typedef struct FrameLoop {
    uv_loop_t events;
    uv_timer_t frame_timer;
    uv_async_t waker;

    // Frame N is due N steps after the origin, so that lateness does not add up.
    double origin;
    double polled_at;
    double shown_at;
    int64_t shown_frame;
} FrameLoop;

KeelStatus frame_loop_open(FrameLoop *loop, KeelError *error);
void frame_loop_close(FrameLoop *loop);

// Returns when the runtime quits, a signal asks to stop, or the frame limit is reached. Without a
// limit, it also returns when the runtime has nothing left to wait for.
void frame_loop_run(FrameLoop *loop, Runtime *runtime, Output *output, Pace pace);
